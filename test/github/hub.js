// A repository that has committed what "heddle init --github" wrote, with its API, its git remote and its Actions.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { load } from 'js-yaml';
import { REPOSITORY, serveForge } from './forge.js';
import { HEDDLE, runJob } from './runner.js';

const EXAMPLES = JSON.parse(fs.readFileSync(new URL(import.meta.resolve('@octokit/webhooks-examples')), 'utf8'));
const STATE_KEY = 'a made-up key for these tests alone';
export const SOURCE = `git+https://example.com/heddle.git#${'0'.repeat(40)}`;

/** A real payload, with this repository's things in it. */
function eventOf(name, action, things) {
  const example = EXAMPLES.find((each) => each.name === name).examples.find((each) => each.action === action);
  const repository = { ...example.repository, full_name: REPOSITORY, default_branch: 'main' };
  return { name, payload: { ...example, repository, ...things } };
}

/** A key of `files` with no dot or slash is a workflow's name. */
export async function openHub(files = {}, { answers, secrets = {}, source = SOURCE } = {}) {
  const top = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-hub-'));
  const [dir, remote] = [path.join(top, 'laptop'), path.join(top, 'remote.git')];
  fs.writeFileSync(path.join(top, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  const env = { PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`, HOME: top, HEDDLE_STATE_KEY: STATE_KEY };
  const git = (...args) => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const heddle = (...args) => spawnSync(HEDDLE, args, { cwd: dir, env, encoding: 'utf8', maxBuffer: Infinity });
  const write = (changes) => {
    for (const [name, content] of Object.entries(changes)) {
      const file = path.join(dir, /[./]/.test(name) ? name : `.heddle/workflows/${name}.yaml`);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
    }
  };
  const commit = (changes, branch = 'main') => {
    write(changes);
    git('add', '-A');
    git('commit', '-qm', 'Change');
    git('push', '-q', 'origin', `HEAD:refs/heads/${branch}`);
  };
  write({ 'README.md': 'An app.\n', ...files });
  git('init', '-q', '-b', 'main');
  git('init', '-q', '--bare', '-b', 'main', remote);
  git('remote', 'add', 'origin', remote);
  const init = heddle('init', '--github', '--from', source);
  if (init.status !== 0) throw new Error(init.stderr);
  commit({});
  const file = path.join(dir, '.github/workflows/heddle.yml');
  const { on, jobs } = load(fs.readFileSync(file, 'utf8'));
  const { contents, issues, 'pull-requests': pull_requests } = jobs.heddle.permissions;
  const forge = await serveForge({ contents, issues, pull_requests });
  const children = [];
  let runs = 0;

  const hub = {
    ...forge,
    top,
    dir,
    env,
    answers,
    git,
    heddle,
    write,
    commit,
    remote: (...args) => git('--git-dir', remote, ...args),
    async open(who, title, body) {
      return eventOf('issues', 'opened', { issue: await forge.call(who, 'POST', '/issues', { title, body }) });
    },
    async say(who, body, number = 1) {
      const comment = await forge.call(who, 'POST', `/issues/${number}/comments`, { body });
      const issue = await forge.call('owner', 'GET', `/issues/${number}`).catch(async () => {
        const pull = await forge.call('owner', 'GET', `/pulls/${number}`);
        return { ...pull, pull_request: { url: pull.url } };
      });
      return eventOf('issue_comment', 'created', { comment: { ...comment, updated_at: comment.created_at }, issue });
    },
    tick: (schedule = on.schedule[0].cron) => ({ name: 'schedule', payload: { schedule }, id: ++runs }),
    dispatched() {
      const { event_type: action, client_payload } = forge.dispatches.shift();
      return eventOf('repository_dispatch', 'on-demand-test', { action, client_payload });
    },
    /** Starts a job, if the file asks for this event. `later` is in minutes. */
    job({ name, payload, id = ++runs }, { later = 0, impatient = '', flags = '', ...more } = {}) {
      const isWanted =
        on[name].types?.includes(payload.action) ?? on[name].some(({ cron }) => cron === payload.schedule);
      if (!isWanted) throw new Error(`The Actions file does not ask for this ${name} event`);
      const [eventFile, answersFile] = ['event', 'answers'].map((kind) => path.join(top, `${kind}-${++runs}.json`));
      fs.writeFileSync(eventFile, JSON.stringify(payload));
      if (hub.answers) fs.writeFileSync(answersFile, JSON.stringify(hub.answers));
      const known = Object.entries({ HEDDLE_STATE_KEY: STATE_KEY, ...secrets, ...more.secrets });
      return runJob({
        ...more,
        steps: jobs.heddle.steps,
        top,
        remote,
        flags: `${flags} ${hub.answers ? `--answers ${answersFile}` : ''}`,
        context: {
          'github.token': forge.token,
          ...Object.fromEntries(known.map(([key, value]) => [`secrets.${key}`, value])),
        },
        variables: {
          GITHUB_EVENT_NAME: name,
          GITHUB_EVENT_PATH: eventFile,
          GITHUB_REPOSITORY: REPOSITORY,
          GITHUB_API_URL: forge.url,
          GITHUB_SERVER_URL: forge.url,
          GITHUB_RUN_ID: `${id}`,
          TEST_MINUTES_LATER: `${later}`,
          TEST_IMPATIENT: impatient,
        },
        onStart: (child) => children.push(child),
      });
    },
    /** A job that has to end well. */
    async run(event, options) {
      const result = await hub.job(await event, options);
      if (result.exit !== 0) throw new Error(`The job exited with ${result.exit}: ${result.stdout}${result.stderr}`);
      return result;
    },
    kill: (signal = 'SIGKILL') => children.at(-1).kill(signal),
    /** What the engine has posted, without its markers. */
    async posted(number = 1) {
      const all = [];
      for (let page = 1; all.length === (page - 1) * 100; page++) {
        all.push(...(await forge.call('owner', 'GET', `/issues/${number}/comments?per_page=100&page=${page}`)));
      }
      const own = all.filter(({ user }) => user.login === 'github-actions[bot]');
      return own.map(({ body }) => body.replaceAll(/^<!-- heddle:.*\n/gm, ''));
    },
    pulls: () => forge.call('owner', 'GET', '/pulls?state=all'),
    show: (...args) => JSON.parse(heddle('show', ...args, '--json').stdout),
    async close() {
      for (const child of children) child.kill('SIGKILL');
      await forge.close();
      fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return hub;
}
