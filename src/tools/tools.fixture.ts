import { scratch } from '../../test/scratch.ts';
import { NO_PERMITS, narrow, USER_AUTHORITY } from '../program/authority.ts';
import { DEFAULT_SETTINGS } from '../program/settings.ts';
import { validate } from '../schema/validate.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { builtinTools } from './builtin.ts';

export const SECRET = 'hunter2-0123456789';

export const permitting = (permits) => narrow(USER_AUTHORITY, { permits: { ...NO_PERMITS, ...permits } });

/** A real workspace. `step` calls a tool as an `invoke` step does, and `agent` as an agent does. */
export function rig(files = {}, moreSettings = {}, envIn = (_root) => ({})) {
  const project = scratch(files, { API_TOKEN: SECRET });
  const { dir: root, env } = project;
  Object.assign(env, envIn(root));
  const settings = { ...DEFAULT_SETTINGS, sandbox: 'off', ...moreSettings };
  const place = { root, home: env.HEDDLE_HOME, run: 'run1' };
  const workspace = openWorkspace({ ...place, settings, env, secrets: ['API_TOKEN'], agentWrites: false });

  function contextOf({ facts = new Map(), ...more } = {}) {
    async function remember(name, compute) {
      if (!facts.has(name)) facts.set(name, await compute());
      return facts.get(name);
    }
    const { signal } = new AbortController();
    return { workspace, authority: USER_AUTHORITY, readOnly: false, signal, key: 'key', remember, ...more };
  }
  const named = (name) => builtinTools().find(({ signature }) => signature.name === name);

  async function step(name, args, more?) {
    const tool = named(name);
    const output = await tool.run(args, contextOf(more));
    const faults = [...validate(tool.signature.input, args), ...validate(tool.signature.output, output)];
    if (faults.length > 0) throw new Error(`${name} is at odds with its signature: ${JSON.stringify(faults)}`);
    return output;
  }
  async function agent(name, args, more?) {
    const output = await step(name, args, more);
    return named(name).present?.(output, args, contextOf(more)) ?? output;
  }
  const write = (name, content) => project.write(name, content);
  return { ...project, write, settings, workspace, contextOf, step, agent };
}

/** The code and the message of a call that has to fail. */
export function failure(call: Promise<unknown>): Promise<string> {
  return call.then(
    (output) => Promise.reject(new Error(`It succeeded, with ${JSON.stringify(output)}`)),
    (error) => `${error.code} ${error.message}`,
  );
}
