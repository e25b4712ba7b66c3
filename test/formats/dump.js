// A state folder as records that fit on a line each: the database's statements and rows, and the git objects of runs.
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';

export function dump(home) {
  const db = new Database(path.join(home, 'heddle.db'), { readonly: true });
  const parts = db.prepare("SELECT type, name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'").all();
  const rowsOf = ({ name }) => db.prepare(`SELECT * FROM ${name}`).raw().all();
  const records = [
    ...['auto_vacuum', 'journal_mode', 'user_version'].map((name) => ({
      sql: `PRAGMA ${name} = ${String(db.pragma(name, { simple: true }))}`,
    })),
    ...parts.map(({ sql }) => ({ sql })),
    ...parts.flatMap((part) => (part.type === 'table' ? rowsOf(part).map((row) => ({ table: part.name, row })) : [])),
  ];
  db.close();
  const objects = fs.readdirSync(home, { recursive: true }).filter((file) => /^runs\/\w+\/objects\/\w\w\/./.test(file));
  return [...records, ...objects.map((file) => ({ file, base64: fs.readFileSync(path.join(home, file), 'base64') }))];
}

export function load(home, records) {
  fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  const db = new Database(path.join(home, 'heddle.db'));
  db.pragma('synchronous = OFF');
  for (const { sql, table, row, file, base64 } of records) {
    if (sql) db.exec(sql);
    if (row) db.prepare(`INSERT INTO ${table} VALUES (${row.map(() => '?').join()})`).run(row);
    if (!file) continue;
    fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
    fs.writeFileSync(path.join(home, file), base64, 'base64');
  }
  db.close();
}
