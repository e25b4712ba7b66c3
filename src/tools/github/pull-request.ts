import { headOf } from '../../program/head.ts';
import { type Forge, ForgeError } from './client.ts';

export interface Pull {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  head: { ref: string; sha: string; repo: { full_name: string } | null };
  base: { ref: string };
}

interface Wanted {
  branch: string;
  commit: string;
  base: string;
  title: string;
  body: string;
  draft?: boolean;
}

const LONGEST_TITLE = 250;
const SETTING = 'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General.';

export function pullsFrom(forge: Forge, branch: string): Promise<Pull[]> {
  return forge.all<Pull>('/pulls', { head: `${forge.repository.split('/')[0]}:${branch}`, state: 'all' });
}

/** Gives the branch's pull request, which it opens unless one is open or has dealt with this very commit. */
export async function ensurePull(forge: Forge, { branch, commit, title, ...rest }: Wanted): Promise<Pull> {
  const find = async (): Promise<Pull | undefined> =>
    (await pullsFrom(forge, branch)).find(({ state, head }) => state === 'open' || head.sha === commit);
  const wanted = { ...rest, head: branch, title: headOf(title, LONGEST_TITLE) };
  try {
    return (await find()) ?? (await forge.post('/pulls', wanted, find));
  } catch (error) {
    if (!(error instanceof ForgeError) || !/Actions is not permitted/i.test(error.message)) throw error;
    throw new ForgeError(`GitHub does not let this job open a pull request. ${SETTING}`, error.status);
  }
}
