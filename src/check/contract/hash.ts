import { without } from '../../language/objects.ts';
import { digest } from '../../program/digest.ts';
import {
  type Binding,
  type Role,
  type Script,
  type Skill,
  type SkillUse,
  type Source,
  type Step,
  scriptOf,
  type Workflow,
} from '../../program/program.ts';
import { isObject, type Json, type Schema } from '../../schema/json.ts';
import { remembered } from '../../schema/memory.ts';
import { mapSubschemas } from '../../schema/refs.ts';
import type { World } from '../unit.ts';

const digests = new WeakMap<Role | Skill, string>();

/** A long prompt is read once, however many steps use it. */
function digestOnce<T extends Role | Skill>(thing: T | undefined, meaning: (thing: T) => unknown): string | undefined {
  return thing && remembered(digests, thing, () => digest(meaning(thing)));
}

function undescribed(schema: Json): Json {
  if (!isObject(schema)) return schema;
  const { description: _description, title: _title, ...rest } = schema;
  return mapSubschemas(rest, undescribed);
}

/** Mappings become objects again, whose key order a digest ignores. */
function sourceMeaning(source: Source): unknown {
  if (source.kind === 'list') return { ...source, items: source.items.map(sourceMeaning) };
  if (source.kind !== 'object') return source;
  return { ...source, entries: Object.fromEntries(source.entries.map(([key, inner]) => [key, sourceMeaning(inner)])) };
}

function bindingsMeaning(bindings: Binding[]): unknown {
  if (bindings.length === 0) return {};
  return Object.fromEntries(bindings.map(({ name, source, required }) => [name, [sourceMeaning(source), required]]));
}

/** An agent reads the name and summary of a skill that it may discover, and only the text of an injected one. */
function skillsMeaning({ skills }: World, use: SkillUse | undefined): unknown {
  const text = (key: string): unknown => digestOnce(skills.get(key), ({ body }) => body);
  const offer = (key: string): unknown => [skills.get(key)?.name, skills.get(key)?.description, text(key)];
  return use && [use.inject.map(text), use.discover.map(offer)];
}

function calleeHash({ units }: World, key: string): string | undefined {
  return units.get(key)?.workflow?.contract.hash;
}

function roleMeaning({ roles }: World, key: string): string | undefined {
  return digestOnce(roles.get(key), ({ name: _name, description: _description, tools: _tools, ...rest }) => rest);
}

/** A script names its roles, and takes their tools. */
function scriptMeaning(world: World, { digest: code, isolated, roles }: Script): unknown {
  return [code, isolated, roles.map((key) => [key, roleMeaning(world, key), world.roles.get(key)?.tools])];
}

/** What a step's keys stand for, in place of the names and paths that they hold. */
function namedMeaning(world: World, step: Step): object {
  switch (step.kind) {
    case 'agent': {
      const role = world.roles.get(step.role);
      return {
        role: roleMeaning(world, step.role),
        javascript: step.javascript && scriptMeaning(world, step.javascript),
        model: step.model ?? role?.model ?? world.sources.settings.model,
        skills: skillsMeaning(world, step.skills),
        tools: step.tools.map((name) => (world.tools.get(name)?.needs === 'tools' ? world.tools.get(name) : name)),
        workflows: Object.entries(step.workflows).map(([name, key]) => [name, calleeHash(world, key)]),
        continued: undefined,
      };
    }
    case 'call': {
      const target = 'workflow' in step.target ? calleeHash(world, step.target.workflow) : step.target;
      return { target, skills: skillsMeaning(world, step.skills) };
    }
    case 'script':
      return { env: Object.fromEntries(step.env) };
    case 'parallel':
      return { branches: step.branches.map(placedMeaning) };
    default:
      return step.kind === 'for_each' ? { body: placedMeaning(step.body) } : {};
  }
}

function placedMeaning({ name, hash, next, conditions, maxVisits, onFail, gate }: Step): unknown {
  return { name, hash, next, conditions, maxVisits, onFail, gate };
}

/** These say where a step stands, and not what it does. */
const PLACING = new Set(['name', 'next', 'conditions', 'maxVisits', 'onFail', 'gate']);

export function stepHash(world: World, step: Step): string {
  const meaning = Object.assign(without(step, PLACING), namedMeaning(world, step));
  meaning.inputs = bindingsMeaning(step.inputs);
  // Only a model is told what the descriptions in a type say.
  if (step.returns && step.kind !== 'agent') meaning.returns = undescribed(step.returns);
  return digest(meaning);
}

export function workflowHash(workflow: Omit<Workflow, 'contract'>, stated: (Schema | undefined)[]): string {
  const { inputs, outputs, steps, permits, allow, budget } = workflow;
  const parameters = inputs.map(({ name, description: _description, schema, ...rest }) => [
    name,
    rest,
    undescribed(schema),
  ]);
  // A script's one step has the name of its file.
  const [script] = steps.filter(scriptOf);
  return digest({
    inputs: Object.fromEntries(parameters.map(([name, ...meaning]) => [name, meaning])),
    outputs: script ? [] : bindingsMeaning(outputs),
    stated: stated.map((schema) => undescribed(schema ?? null)),
    steps: script?.hash ?? steps.map(placedMeaning),
    permits,
    allow,
    budget,
  });
}
