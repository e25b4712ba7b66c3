import { workflowOf } from '../program/program.ts';
import { DEFAULT_SETTINGS } from '../program/settings.ts';
import { BUILTIN_SIGNATURES } from '../tools/signatures.ts';
import { check } from './check.ts';

const ROLES = { dev: 'Write code.', review: 'Review code.' };

/** A catalog in memory. A workflow is YAML text or an object, and one whose name starts with `far` is remote. */
export function sourcesOf(files, { settings = {}, tools = [], roles = ROLES, skills = {}, pins = {} } = {}) {
  const missing = (name) => ({ missing: `There is no "${name}".`, hint: 'Add it.' });
  const origins = (name) => (name.startsWith('far') ? 'remote' : name === 'made' ? 'model' : 'author');
  const all = new Map(
    Object.entries(files).map(([name, content]) => {
      const text = typeof content === 'string' ? content : JSON.stringify(content, null, 1);
      return [name, { id: name, name, file: `${name}.yaml`, text, origin: origins(name), inCatalog: true }];
    }),
  );
  return {
    settings: { ...DEFAULT_SETTINGS, ...settings },
    tools: [...BUILTIN_SIGNATURES, ...tools],
    workflow: (name) => all.get(name) ?? missing(name),
    workflowNames: () => [...all.keys()],
    implemented: () => [...all.keys()].filter((name) => name.includes('@')).map((name) => name.split('@')[0]),
    role: (name) => (name in roles ? { id: name, name, description: '', prompt: roles[name] } : missing(name)),
    roleNames: () => Object.keys(roles),
    skill: (name) => (name in skills ? { id: name, name, description: '', body: skills[name] } : missing(name)),
    pinnedCapabilities: (_from, step) => pins[step],
  };
}

/** Checks the first file. Text alone is a file named `w`. */
export async function checked(given, options = {}) {
  const files = typeof given === 'string' ? { w: given } : given;
  const sources = sourcesOf(files, options);
  const root = sources.workflow(Object.keys(files)[0]);
  const result = await check(sources, [root], options);
  return { ...result, program: () => result.program(root) };
}

/** Each finding as its code, with `w` after a warning's. */
export async function codes(files, options) {
  const { diagnostics } = await checked(files, options);
  return diagnostics.map(({ code, severity }) => (severity === 'warning' ? `${code}w` : code));
}

export async function finding(files, options) {
  const { diagnostics } = await checked(files, options);
  if (diagnostics.length !== 1) throw new Error(`Expected one finding: ${JSON.stringify(diagnostics, null, 1)}`);
  return diagnostics[0];
}

export async function contract(files, options) {
  return workflowOf((await checked(files, options)).program()).contract;
}

export const steps = (...lines) => `steps:\n${lines.map((line) => `  - {${line}}\n`).join('')}`;

export const on = (routes) =>
  `conditions: ${JSON.stringify(Object.entries(routes).map(([on_result, next]) => ({ on_result, next })))}`;

export const RUN = 'script: {command: date}';
