import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Tool } from '@modelcontextprotocol/server';
import { sha256 } from '../program/digest.ts';
import type { Explanation, Project } from '../project/api.ts';
import { isObject, type JsonObject } from '../schema/json.ts';

const POLL_MS = 1000;
/** A callee outside the watched folders can change a contract too, and nothing watches it. */
const MAX_AGE_MS = 30_000;
/** As deep as `skills/NAME/SKILL.md`. */
const DEPTH = 3;
const WATCHED = ['.heddle', '.claude/workflows', '.claude/agents'];

/** A workflow as a tool. An input of its own by the name `task` or `impl` takes the place of Heddle's. */
export interface Offer {
  tool: Tool;
  workflow: string;
  takesTask: boolean;
  takesImpl: boolean;
}

export interface Menu {
  /** By the tool's name, as the files are now. */
  offers(): Promise<Map<string, Offer>>;
  /** Looks at the files only for a name that it does not know. */
  find(tool: string): Promise<Offer | undefined>;
  /** Calls back whenever the tools differ from those last listed. Gives the way to stop. */
  watch(onChange: () => void): () => void;
}

/** Clients take only letters, digits, `_` and `-`. A digest tells apart names that would come out alike. */
export function toolName(workflow: string): string {
  const safe = `wf_${workflow.replace(/[^\w-]/g, '_')}`.slice(0, 64);
  return safe === `wf_${workflow}` ? safe : `${safe.slice(0, 55)}_${sha256(workflow).slice(0, 8)}`;
}

function offerOf({ name, description, inputs, outputs, parameters, implementations }: Explanation): Offer {
  const isFree = (word: string): boolean => parameters.every((input) => input.name !== word);
  const [takesTask, takesImpl] = [isFree('task'), isFree('impl') && implementations.length > 0];
  const properties: JsonObject = { ...(isObject(inputs.properties) && inputs.properties) };
  if (takesTask) properties.task = { type: 'string', description: 'What its agents are to do.' };
  if (takesImpl) {
    properties.impl = {
      type: 'string',
      enum: implementations,
      description: 'An implementation other than the default.',
    };
  }
  const tool: Tool = {
    name: toolName(name),
    description: description || `Runs the workflow ${name}.`,
    inputSchema: { ...inputs, type: 'object', properties },
    outputSchema: { ...outputs, type: 'object' },
  };
  return { tool, workflow: name, takesTask, takesImpl };
}

/** Changes with any file under the path. */
function stampOf(path: string, depth: number): string {
  try {
    const stats = statSync(path);
    if (depth === 0 || !stats.isDirectory()) return `${stats.ctimeMs} ${stats.size}`;
    return readdirSync(path).reduce((all, name) => `${all}${name}:${stampOf(`${path}/${name}`, depth - 1)}\n`, '');
  } catch {
    return '';
  }
}

export function openMenu(project: Project): Menu {
  let known: { stamp: string; at: number; offers: Promise<Map<string, Offer>> } | undefined;
  let listed: Promise<Map<string, Offer>> | undefined;

  function current(maxAgeMs: number): Promise<Map<string, Offer>> {
    const stamp = WATCHED.map((folder) => stampOf(join(project.root, folder), DEPTH)).join();
    if (known?.stamp !== stamp || Date.now() - known.at > maxAgeMs) {
      const offers = project
        .callables()
        .then((all) => new Map(all.map((each) => [toolName(each.name), offerOf(each)])));
      known = { stamp, at: Date.now(), offers };
    }
    return known.offers;
  }

  const textOf = (offers: Promise<Map<string, Offer>>): Promise<string> =>
    offers.then((all) => JSON.stringify([...all]), String);

  return {
    offers: () => (listed = current(MAX_AGE_MS)),
    async find(tool) {
      const seen = await known?.offers.catch(() => undefined);
      return seen?.get(tool) ?? (await current(MAX_AGE_MS)).get(tool);
    },
    watch(onChange) {
      async function look(): Promise<void> {
        const before = listed;
        if (!before) return;
        const now = current(Infinity);
        listed = now;
        if (now !== before && (await textOf(now)) !== (await textOf(before))) onChange();
      }
      const timer = setInterval(() => void look(), POLL_MS).unref();
      return () => clearInterval(timer);
    },
  };
}
