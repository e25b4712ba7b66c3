import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import path from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { teams } from './team.fixture.ts';

const { team, running } = teams();
const [PASSWORD, API_KEY] = ['p@ss/wörd 100%', 'a-key-for-temporal'];

/** An authority, and one certificate of it that both servers and the client use. */
function certify(folder) {
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'ignore' });
  const fresh = 'req -x509 -newkey rsa:2048 -nodes -days 2';
  openssl(`${fresh} -subj /CN=authority -keyout ca.key -out ca.pem`);
  const uses = '-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:false';
  openssl(`${fresh} -subj /CN=localhost -CA ca.pem -CAkey ca.key ${uses} -keyout own.key -out own.pem`);
  const { uid, gid } = fs.statSync(folder);
  fs.chownSync(path.join(folder, 'own.key'), uid, gid);
  return { ca: path.join(folder, 'ca.pem'), cert: path.join(folder, 'own.pem'), key: path.join(folder, 'own.key') };
}

/** The development server has neither TLS nor keys, so this stands before it, and insists on both. */
async function frontFor(address, files) {
  const behind = http2.connect(`http://${address}`).on('error', () => {});
  const pems = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, fs.readFileSync(file)]));
  const server = http2.createSecureServer({ ...pems, requestCert: true }).listen(0, '127.0.0.1');
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${API_KEY}`) {
      const denial = { 'content-type': 'application/grpc', 'grpc-status': '16', 'grpc-message': 'wrong key' };
      return stream.respond(denial, { endStream: true });
    }
    const passed = stream.pipe(behind.request({ ...headers, ':scheme': 'http' })).on('error', () => {});
    let trailers = {};
    passed.on('trailers', (given) => (trailers = given));
    passed.on('response', (given) => {
      if (stream.destroyed) return;
      stream.respond(given, 'grpc-status' in given ? { endStream: true } : { waitForTrailers: true });
      passed.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
  });
  await once(server, 'listening');
  onTestFinished(() => {
    behind.destroy();
    server.close();
  });
  return `127.0.0.1:${server.address().port}`;
}

test('both servers are reached over TLS, with a key and a password that no step gets', async () => {
  const { folder, variables } = running.postgres;
  const files = certify(folder);
  const project = await team({ w: 'outputs: [env]\nsteps: [{name: env, script: {command: env}}]' });
  const admin = new pg.Client(variables.POSTGRES);
  await admin.connect();
  await admin.query(`CREATE ROLE guarded LOGIN SUPERUSER PASSWORD '${PASSWORD}'`);
  for (const [name, value] of Object.entries({ ssl: 'on', ssl_cert_file: files.cert, ssl_key_file: files.key })) {
    await admin.query(`ALTER SYSTEM SET ${name} = '${value}'`);
  }
  fs.writeFileSync(path.join(folder, 'data/pg_hba.conf'), 'hostssl all guarded 127.0.0.1/32 scram-sha-256\n');
  await admin.query('SELECT pg_reload_conf()').finally(() => admin.end());

  const cluster = {
    temporal: await frontFor(project.cluster.temporal, files),
    postgres: `${project.cluster.postgres.replace('bench@127.0.0.1', 'guarded@localhost')}?sslmode=verify-full&sslrootcert=${files.ca}`,
    tls: { ...files, server_name: 'localhost' },
  };
  project.write('.heddle/config.yaml', JSON.stringify({ cluster }));
  Object.assign(project.env, { HEDDLE_POSTGRES_PASSWORD: 'wrong', HEDDLE_TEMPORAL_API_KEY: 'wrong' });
  expect((await project.heddle('run', 'w')).error.message).toMatch(/PostgreSQL at .* password authentication failed/);
  Object.assign(project.env, { HEDDLE_POSTGRES_PASSWORD: PASSWORD });
  expect((await project.heddle('run', 'w')).error.message).toMatch(/Temporal at .* wrong key/);
  Object.assign(project.env, { HEDDLE_TEMPORAL_API_KEY: API_KEY });
  const distrusting = { ...cluster, tls: { ...cluster.tls, ca: undefined } };
  project.write('.heddle/config.yaml', JSON.stringify({ cluster: distrusting }));
  expect((await project.heddle('run', 'w')).error.message).toMatch(/Temporal at .* certificate/);
  // A file is found from the project's root, and this process is somewhere else.
  fs.copyFileSync(files.ca, path.join(project.dir, 'ca.pem'));
  project.write('.heddle/config.yaml', JSON.stringify({ cluster }).replace(`=${files.ca}`, '=ca.pem'));
  expect((await project.library.health()).cluster).toEqual({ name: 'heddle' });
  project.write('.heddle/config.yaml', JSON.stringify({ cluster }));
  await project.worker('a');
  const { status, outputs } = await project.heddle('run', 'w');
  expect([status, outputs.env]).toEqual(['succeeded', expect.not.stringMatching(/HEDDLE_(POSTGRES|TEMPORAL)/)]);
});
