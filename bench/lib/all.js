// `npm run bench -- [NAME [ARGUMENT…]]` runs one benchmark or all. `--write` puts a whole run into docs/performance.md.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { verdictOf } from './measure.js';
import { writePage } from './page.js';

const folder = fileURLToPath(new URL('..', import.meta.url));
const names = readdirSync(folder).flatMap((file) => /^(.+)\.js$/.exec(file)?.[1] ?? []);
const [first, ...rest] = process.argv.slice(2);
const writes = first === '--write';
const only = writes ? undefined : first;
if ((only && !names.includes(only)) || (writes && rest.length > 0)) {
  console.error(`Give --write alone, or one of: ${names.join(', ')}.`);
  process.exit(2);
}

const rows = [];
const broken = [];
let peers;
for (const name of only ? [only] : names.sort((a, b) => (b === 'peers') - (a === 'peers'))) {
  console.log(`\n${name}`);
  const child = fork(`${folder}${name}.js`, rest);
  child.on('message', (message) => (message.peers ? ({ peers } = message) : rows.push(message)));
  const [exit] = await once(child, 'close');
  if (exit !== 0) broken.push(name);
}

const count = (verdict) => rows.filter((row) => verdictOf(row) === verdict).length;
console.log(`\nTargets: ${count('met')} met, ${count('missed')} missed.`);
if (writes && peers) writePage(peers, rows);
if (broken.length > 0) {
  console.error(`These did not run to their end: ${broken.join(', ')}.`);
  process.exitCode = 1;
}
