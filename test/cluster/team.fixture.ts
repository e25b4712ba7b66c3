import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFailed, onTestFinished } from 'vitest';
import { openProject } from '../../src/index.ts';
import { scratch, until } from '../scratch.ts';
import { servers } from './servers.fixture.ts';

/** A worker bundles Temporal's workflows on its first start, which one of them does for all. */
const bundles = new Map<string, Buffer>();

/**
 * All that a run does to the outside is a request to this server: a model call, or a command's `mark`. It answers a
 * request only once its name is no longer in `barred`.
 */
async function outside() {
  const seen: { name: string; by: string; isOpen: boolean }[] = [];
  const barred = new Set<string>();
  const world = { seen, barred, most: 0, open: 0, url: '', names: () => seen.map(({ name }) => name).sort() };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const isModel = request.url.startsWith('/v1');
    const [name, by] = isModel
      ? [/Utter ([\w-]+)/.exec(body)[1], request.headers.authorization.replace('Bearer key-of-', '')]
      : request.url.slice(1).split('/');
    const call = { name, by, isOpen: true };
    seen.push(call);
    world.most = Math.max(world.most, ++world.open);
    response.on('close', () => ((call.isOpen = false), world.open--));
    while (call.isOpen && (barred.has(name) || barred.has('*'))) await new Promise((next) => setTimeout(next, 20));
    const usage = { prompt_tokens: 10, completion_tokens: 1000 };
    const chunks = [
      { choices: [{ delta: { content: name } }] },
      { choices: [{ delta: {}, finish_reason: 'stop' }], usage },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      isModel ? `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n` : '',
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  world.url = `http://127.0.0.1:${server.address().port}`;
  return world;
}

/** A step whose command tells the outside its name, and then runs `then` in a shell. */
export function mark(name, then = 'true', more = '') {
  return `{name: ${name}, script: {command: sh, args: [mark.sh, ${name}, ${JSON.stringify(then)}]${more}}}`;
}

/** Gives the way to make a project on a cluster of its own. Each model call costs one dollar, and reserves as much. */
export function teams() {
  const { running, database } = servers('postgres', 'temporal');
  async function team(files, { config = '', lease = 30 } = {}) {
    const world = await outside();
    const cluster = {
      temporal: running.temporal.variables.TEMPORAL,
      postgres: await database(),
      name: randomBytes(4).toString('hex'),
      lease_seconds: lease,
    };
    const provider = {
      type: 'openai-compatible',
      base_url: `${world.url}/v1`,
      api_key_env: 'LOCAL_KEY',
      max_output_tokens: 1000,
    };
    const settings = {
      cluster,
      model: 'local/m',
      providers: { local: provider },
      prices: { 'local/m': { input: 0, output: 1000 } },
    };
    const yaml = `${Object.entries(settings)
      .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
      .join('')}${config}`;
    const tell = `node -e 'http.get(process.argv[1], () => process.exit())' "${world.url}/$1/$WORKER"`;
    const project = scratch({ '.heddle/config.yaml': yaml, 'mark.sh': `${tell} && eval "$2"\n`, ...files });
    const library = openProject(project.options);
    onTestFinished(() => library.close());

    /** It has the config and nothing else of the project. */
    async function worker(name, { args = [], env = {} } = {}) {
      const [cwd, home] = ['place', 'state'].map((folder) => path.join(project.top, name, folder));
      for (const folder of [path.join(cwd, '.heddle'), home]) fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(path.join(cwd, '.heddle/config.yaml'), project.read('.heddle/config.yaml'));
      for (const [file, code] of bundles) fs.writeFileSync(path.join(home, file), code);
      const variables = { ...project.env, HEDDLE_HOME: home, WORKER: name, LOCAL_KEY: `key-of-${name}`, ...env };
      const child = spawn('heddle', ['worker', ...args], { cwd, env: variables, stdio: ['ignore', 'ignore', 'pipe'] });
      const made = { name, home, log: '', exited: once(child, 'exit'), signal: (signal) => child.kill(signal) };
      child.stderr.on('data', (chunk) => (made.log += chunk));
      onTestFailed(() => console.error(`${name}:\n${made.log}`));
      onTestFinished(async () => {
        child.kill('SIGKILL');
        await made.exited;
      });
      while (!made.log.includes('Ready')) {
        if (child.exitCode !== null) throw new Error(made.log);
        await new Promise((next) => setTimeout(next, 50));
      }
      for (const file of fs.readdirSync(home).filter((each) => each.startsWith('temporal-'))) {
        bundles.set(file, fs.readFileSync(path.join(home, file)));
      }
      return made;
    }
    return {
      ...project,
      library,
      world,
      cluster,
      worker,
      workers: async (options) =>
        Object.fromEntries(await Promise.all(['a', 'b', 'c'].map(async (name) => [name, await worker(name, options)]))),
      /** The `count`th request with this name, once it has come. */
      async reached(name, count = 1) {
        const found = () => world.seen.filter((call) => call.name === name)[count - 1];
        await until(found);
        return found();
      },
    };
  }
  return { team, running };
}
