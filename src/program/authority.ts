/** A list, or `true` for all. */
export type Grant = true | string[];

/** A `permits` block. A key that the file leaves out is `[]`. */
export interface Permits {
  read: Grant;
  write: Grant;
  exec: Grant;
  net: Grant;
  /** MCP and function tools. The built-in tools answer to the other keys. */
  tools: Grant;
  secrets: Grant;
}

/** Opens what is off by default: an agent's network, protected paths, and variables for a model's commands. */
export interface Allow {
  net: Grant;
  read: string[];
  write: string[];
  env: string[];
}

/** Whose words a workflow or a command is. */
export type Origin = 'author' | 'remote' | 'model';

/** What a step may do. It is passed down the call tree, and nothing beneath can widen it. */
export interface Authority {
  /** Every block above the step. An action needs the consent of each. */
  permits: Permits[];
  /** All that the author's `allow` and `permits` blocks above the step name. `permits` still has the last word. */
  opened: Allow;
  /** The least trusted origin on the way down. */
  origin: Origin;
}

export const NO_PERMITS: Permits = { read: [], write: [], exec: [], net: [], tools: [], secrets: [] };

export const PERMIT_KEYS = Object.keys(NO_PERMITS) as (keyof Permits)[];

export const USER_AUTHORITY: Authority = {
  permits: [],
  opened: { net: [], read: [], write: [], env: [] },
  origin: 'author',
};

const TRUST: Origin[] = ['model', 'remote', 'author'];

function leastTrusted(a: Origin, b: Origin): Origin {
  return TRUST.indexOf(a) < TRUST.indexOf(b) ? a : b;
}

export function isGranted(grant: Grant): boolean {
  return grant === true || grant.length > 0;
}

export function unite(a: Grant, b: Grant): Grant {
  return a === true || b === true ? true : [...new Set([...a, ...b])];
}

function named(grant: Grant | undefined): string[] {
  return Array.isArray(grant) ? grant : [];
}

/** The authority beneath a config, a workflow or a step. Only the author's blocks open anything. */
export function narrow(above: Authority, block: { permits?: Permits; allow?: Allow; origin?: Origin }): Authority {
  const { permits, allow } = block;
  const origin = leastTrusted(above.origin, block.origin ?? 'author');
  if (!permits && !allow && origin === above.origin) return above;
  const { opened } = above;
  return {
    origin,
    permits: permits ? [...above.permits, permits] : above.permits,
    opened:
      origin === 'author'
        ? {
            net: unite(opened.net, unite(allow?.net ?? [], permits?.net ?? [])),
            read: [...opened.read, ...named(allow?.read), ...named(permits?.read)],
            write: [...opened.write, ...named(allow?.write), ...named(permits?.write)],
            env: [...opened.env, ...named(allow?.env)],
          }
        : opened,
  };
}

/** The authority of an `exec` binding: the permits of both, and the trust of whoever wrote the command. */
export function jointly(binder: Authority, consumer: Authority): Authority {
  return { ...binder, permits: [...new Set([...binder.permits, ...consumer.permits])] };
}
