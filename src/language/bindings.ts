import type { Source } from '../program/program.ts';
import type { Json } from '../schema/json.ts';
import { json, listOf, oneOrMany, pairsOf, someOf } from './collections.ts';
import { argv } from './commands.ts';
import { compact } from './objects.ts';
import { either, mismatch, type Read, refine, refuse } from './reader.ts';
import { onlyKey, record } from './record.ts';
import { flag, located, text } from './scalars.ts';
import type { BindingSyntax } from './syntax.ts';
import { claiming, reference, splitTemplate } from './templates.ts';
import { childOf } from './tree.ts';

type Bound = Pick<BindingSyntax, 'source' | 'required'>;

const SOURCES = ['ref', 'str', 'value', 'exec'] as const;
const CONSTANT_HINT = 'For a constant write {str: TEXT} or {value: JSON}; for the latest of several, {ref: [a, b]}.';

const bare = reference('binding', CONSTANT_HINT);

const bindingFields = record(
  { ref: oneOrMany(bare, someOf), str: text, value: json, exec: argv, required: flag, trusted: flag },
  { needs: [[...SOURCES]] },
);

const spelledOut = refine(bindingFields, (fields, node, label, reading): Bound | undefined => {
  const { ref, str, value, exec, trusted, required = true } = fields;
  const key = onlyKey(reading, node, label, SOURCES);
  if (key === undefined || fields[key] === undefined) return undefined;
  if (exec) return exec.length > 0 ? { source: compact({ kind: 'exec', argv: exec, trusted }), required } : undefined;
  if (trusted !== undefined) {
    refuse(reading, childOf(node, 'trusted')?.at ?? node.at, '"trusted" is for an "exec" binding.', 'Remove it.');
  }
  if (ref) return ref.length > 0 ? { source: { kind: 'ref', refs: ref }, required } : undefined;
  return { source: { kind: 'value', value: str ?? (value as Json) }, required };
});

const shorthand = refine(bare, (parts): Bound => ({ source: { kind: 'ref', refs: [parts] }, required: true }));

const binding: Read<Bound> = (node, label, reading) => {
  if (node.kind === 'mapping') return spelledOut(node, label, reading);
  if (node.kind === 'scalar' && typeof node.value === 'string') return shorthand(node, label, reading);
  return mismatch(reading, node, label, 'a reference or a binding', CONSTANT_HINT);
};
binding.shape = either(shorthand, spelledOut);

function byName(read: Read<Bound>): Read<BindingSyntax[]> {
  return refine(pairsOf(claiming(located(read))), (pairs) =>
    pairs.map(([name, { value, mentions }]) => ({ name, ...value.value, at: value.at, mentions })),
  );
}

const listed = listOf(
  refine(
    claiming(reference('binding', 'To choose a name or bind a constant, write a mapping instead of the list.')),
    ({ value, mentions }, node, label, reading): BindingSyntax | undefined => {
      const name = value.at(-1) as string;
      if (name === '__proto__') return mismatch(reading, node, label, 'another name');
      return { name, source: { kind: 'ref', refs: [value] }, required: true, at: node.at, mentions };
    },
  ),
);

const mapped = byName(binding);

export const bindings: Read<BindingSyntax[]> = (node, label, reading) => {
  if (node.kind === 'mapping') return mapped(node, label, reading);
  return listed(node, label, reading);
};
bindings.shape = either(listed, mapped);

export const outputs = refine(bindings, (all, _node, _label, reading) =>
  all.filter(({ name, source, at }) => {
    if (source.kind !== 'exec') return true;
    return refuse(
      reading,
      at,
      `The output "${name}" cannot be a command.`,
      'Run it in a step, and name that step here.',
    );
  }),
);

function isConstant(source: Source): source is Extract<Source, { kind: 'value' }> {
  return source.kind === 'value';
}

/** A plain value whose strings may hold references. A part that has none is one constant. */
const argument: Read<Source> = (node, label, reading) => {
  const inner = (child: typeof node): Source => argument(child, label, reading) ?? { kind: 'value', value: null };
  if (node.kind === 'list') {
    const items = node.items.map(inner);
    return items.every(isConstant)
      ? { kind: 'value', value: items.map(({ value }) => value) }
      : { kind: 'list', items };
  }
  if (node.kind === 'mapping') {
    const entries = node.entries.map(({ key, value }): [string, Source] => [key, inner(value)]);
    const constants = entries.flatMap(([key, source]) => (isConstant(source) ? [[key, source.value] as const] : []));
    if (constants.length < entries.length) return { kind: 'object', entries };
    return { kind: 'value', value: Object.fromEntries(constants) };
  }
  if (node.kind === 'scalar' && typeof node.value === 'string') {
    const template = splitTemplate(node, 'binding', reading, true);
    const [first = ''] = template;
    if (template.length > 1) return { kind: 'text', template };
    return typeof first === 'string' ? { kind: 'value', value: first } : { kind: 'ref', refs: [first] };
  }
  const value = json(node, label, reading);
  return value === undefined ? undefined : { kind: 'value', value };
};

export const callArguments = byName(refine(argument, (source) => ({ source, required: true })));
