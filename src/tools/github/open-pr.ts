import type { Tool } from '../../engine/ports.ts';
import type { RunStart } from '../../journal/events.ts';
import { HeddleError } from '../../program/errors.ts';
import { publishWorkspace } from '../../workspace/git/publishing.ts';
import { originOf } from '../../workspace/git/remote.ts';
import type { Env, Site } from '../../workspace/site.ts';
import { OPEN_PULL_REQUEST } from '../signatures.ts';
import { openForge } from './client.ts';
import { fitted, inert } from './markdown.ts';
import { ensurePull } from './pull-request.ts';

const PATIENCE_MS = 10 * 60_000;

function repositoryAt(url: string, { GITHUB_REPOSITORY, GITHUB_SERVER_URL = 'https://github.com' }: Env): string {
  const [, host, path] =
    /^(?:\w+:\/\/)?(?:[^/]*@)?([^/:]+)(?::\d+)?[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  const repository = GITHUB_REPOSITORY || (host === new URL(GITHUB_SERVER_URL).hostname && path);
  if (repository) return repository;
  throw new HeddleError('RUN-011', `"origin" is not on ${GITHUB_SERVER_URL}. Set GITHUB_REPOSITORY to OWNER/NAME.`);
}

/** The engine's own commit and push, for a step. No agent has this tool. */
export function pullRequestTool(start: RunStart, site: Pick<Site, 'home' | 'env' | 'settings'>): Tool {
  const { env } = site;
  return {
    signature: OPEN_PULL_REQUEST,
    async run(args, { workspace, authority, signal }) {
      if (authority.origin === 'model')
        throw new HeddleError('SEC-004', 'A workflow that a model wrote cannot open a pull request.');
      if (workspace.root !== start.workspace) {
        throw new HeddleError(
          'RUN-011',
          'A step with a worktree of its own cannot open a pull request. Open it after the merge.',
        );
      }
      const given = args as { title?: string; body?: string; base?: string; draft?: boolean };
      const remote = await originOf({ cwd: workspace.root, env });
      const forge = openForge(env, repositoryAt(remote.url, env), Date.now() + PATIENCE_MS, signal);
      const base = given.base || (await forge.get<{ default_branch: string }>('')).default_branch;
      const subject = (given.title?.trim() || start.task.trim()).split('\n', 1)[0]?.trim();
      const title = inert(workspace.mask(subject || `Run ${start.workflow}`));
      const { branch, commit } = await publishWorkspace({ ...start, ...site, root: workspace.root }, remote, title);
      const body = fitted((cut) => cut(workspace.mask(given.body || start.task)));
      const pull = await ensurePull(forge, { branch, commit, base, title, body, draft: given.draft });
      return { number: pull.number, url: pull.html_url };
    },
  };
}
