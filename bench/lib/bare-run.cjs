// The least that a cold run of three commands has to do, with no workflow, no check and no engine.
const { execFileSync } = require('node:child_process');
const { generateKeyPairSync, sign } = require('node:crypto');
const Database = require('better-sqlite3');

const database = new Database(`${process.env.HOME}/floor.db`);
database.exec(
  'PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; CREATE TABLE rows (text); PRAGMA synchronous = FULL',
);
for (let commit = 0; commit < 4; commit++) database.exec("INSERT INTO rows VALUES ('step')");
execFileSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'sh', '-c', '/bin/true; /bin/true; /bin/true']);
execFileSync('git', ['status', '--porcelain']);
sign(null, Buffer.from('receipt'), generateKeyPairSync('ed25519').privateKey);
database.close();
