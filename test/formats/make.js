// Stores one run of each kind with the current build: node test/formats/make.js test/formats/NAME.ndjson
// Make one for each new format, and keep the older ones as they are.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { dump } from './dump.js';
import { BY, DEFINITIONS, finish, openWorld, RUNS, seen, WORKSPACE } from './runs.js';

// Paths are a part of the hashed events, so the runs happen in a folder that is the same on every machine.
const [TOP, PROJECT, HOME] = ['/srv', '/srv/project', '/srv/state'];
const [target, isInside] = process.argv.slice(2);

function setUp(env) {
  const workflows = Object.entries(RUNS).map(([name, { workflow }]) => [`workflows/${name}.yaml`, workflow]);
  const definitions = [...Object.entries(DEFINITIONS), ...workflows].map(([name, text]) => [`.heddle/${name}`, text]);
  for (const [name, text] of [...Object.entries(WORKSPACE), ...definitions]) {
    fs.mkdirSync(path.dirname(path.join(PROJECT, name)), { recursive: true });
    fs.writeFileSync(path.join(PROJECT, name), text);
  }
  const commit = 'git -c user.name=Test -c user.email=test@example.com commit -qm Start';
  const script = `git init -q && echo .heddle > .git/info/exclude && git add -A && ${commit}`;
  execFileSync('sh', ['-c', script], { cwd: PROJECT, env });
}

async function make() {
  const world = await openWorld();
  const env = { ...world.env, PATH: '/usr/bin:/bin', HOME: TOP, HEDDLE_HOME: HOME };
  setUp(env);
  const { openProject } = await import(new URL('../../dist/lib/index.js', import.meta.url).href);
  const project = openProject({ cwd: PROJECT, env, tools: world.tools });
  const runs = [];
  let state;
  for (const [name, { answers, ends, cut }] of Object.entries(RUNS)) {
    const interrupt = new AbortController();
    world.onSlow = () => {
      // The last run: the store is taken as it is in the middle of a step.
      if (cut === 'by death') state = dump(HOME);
      interrupt.abort();
    };
    const { run } = await project.run(name, { ...BY, answers, signal: interrupt.signal });
    if (ends) await finish(project, run);
    if (cut === 'and resumed') await project.resume(run, BY);
    runs.push({ name, run, stored: await seen(project, run) });
  }
  world.isKind = true;
  for (const each of runs) {
    world.calls = 0;
    await finish(project, each.run);
    Object.assign(each, { ended: await seen(project, each.run), calls: world.calls });
  }
  const { signer } = await project.health();
  project.close();
  world.close();
  const lines = [{ signer, runs }, ...state].map((record) => `${JSON.stringify(record)}\n`);
  fs.writeFileSync(target, lines.join(''), { flag: 'wx' });
}

if (isInside) await make();
else {
  const again = [process.execPath, ...process.argv.slice(1), 'inside'];
  execFileSync('bwrap', ['--dev-bind', '/', '/', '--tmpfs', TOP, ...again], { stdio: 'inherit' });
}
