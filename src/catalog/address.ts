import type { WorkflowTarget } from '../check/sources.ts';
import { NotFound } from './shelf.ts';

/** One revision of one repository. */
export interface Address {
  /** What the lockfile and messages call it. */
  key: string;
  url: string;
  ref: string;
}

const REGISTRY_TARGET = /^registry:(\w[\w.-]*)\/(\w[\w.-]*)@(.+)$/;

/** Nothing that git would take for an option, a refspec or a range. */
function isPlainRef(ref: string): boolean {
  return /^(?!.*\.\.)[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+@/-]*$/u.test(ref);
}

/** An option, a host that ssh would take for one, or `TRANSPORT::`, which names a program. */
function isUnsafeUrl(url: string): boolean {
  return /^$|^-|^(?:\w+:\/\/)?(?:[^/@]*@)?-|^[\w+.-]*::|\p{Cc}/u.test(url);
}

export function lessCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, '$1');
}

function checked(address: Address, written: string): Address {
  if (!isPlainRef(written)) {
    throw new NotFound(`${JSON.stringify(written)} is not a git ref.`, 'Name a tag, a branch or a whole commit id.');
  }
  if (isUnsafeUrl(address.url)) {
    const hint = 'Give an https, ssh, git or file URL, or the path of a repository.';
    throw new NotFound(`${JSON.stringify(lessCredentials(address.url))} is not the URL of a repository.`, hint);
  }
  return address;
}

export function isRemote(target: WorkflowTarget): boolean {
  return typeof target !== 'string' || target.startsWith('registry:');
}

/** The revision that a remote target names, and the workflow in it. `registry` is the config's template. */
export function addressOf(target: WorkflowTarget, registry: string): { address: Address; name: string } {
  if (typeof target !== 'string') {
    const { repo, ref, name } = target;
    return { address: checked({ key: `repo:${repo}#${ref}`, url: repo, ref }, ref), name };
  }
  const [, owner, name, version] = REGISTRY_TARGET.exec(target) ?? [];
  if (!owner || !name || !version) {
    throw new NotFound(`"${target}" is not a registry address.`, 'Write it as registry:OWNER/NAME@VERSION.');
  }
  const url = registry.replaceAll('{owner}', owner).replaceAll('{name}', name);
  return { address: checked({ key: target, url, ref: `refs/tags/${version}` }, version), name };
}
