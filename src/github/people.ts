import { type Forge, isMissing } from '../tools/github/client.ts';
import type { Author } from './api.ts';

export type Trust = (author: Author) => Promise<boolean>;

export const ASSOCIATIONS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const WRITING = ['admin', 'maintain', 'write', 'push'];

export function isBot({ user }: Author): boolean {
  return user?.type === 'Bot' || user?.login.endsWith('[bot]') === true;
}

/** All that can be told without asking. It holds for any member of an organisation, even one who may only read. */
export function isInsider(author: Author): boolean {
  return author.user !== null && !isBot(author) && ASSOCIATIONS.includes(author.author_association);
}

export function trustIn(forge: Forge): Trust {
  const known = new Map<string, boolean>();
  const mayWrite = (login: string): Promise<boolean> =>
    forge.get<{ permission: string }>(`/collaborators/${encodeURIComponent(login)}/permission`).then(
      ({ permission }) => WRITING.includes(permission),
      // Any other failure must not pass for a no, or the command would be lost.
      (error: unknown) => (isMissing(error) ? false : Promise.reject(error)),
    );
  return async (author) => {
    const login = isInsider(author) ? author.user?.login : undefined;
    if (login === undefined) return false;
    if (!known.has(login)) known.set(login, await mayWrite(login));
    return known.get(login) === true;
  };
}
