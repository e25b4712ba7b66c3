import type { Source } from '../../program/program.ts';
import { fit } from '../../schema/assignable.ts';
import type { Schema } from '../../schema/json.ts';
import { typesOf } from '../../schema/shape.ts';
import { describeFaults, validate } from '../../schema/validate.ts';

/** Where one type certainly does not fit another, in words. What cannot be told is left to validation. */
export function misfit(from: Schema, to: Schema): string | undefined {
  const found = fit(from, to);
  if (found.verdict !== 'no') return undefined;
  return `${found.path ? `at ${found.path}, ` : ''}${found.from} does not fit ${found.to}`;
}

/** For a value that is computed, whose type says less than its author knows: no value of one is of the other's kind. */
export function clash(from: Schema, to: Schema): string | undefined {
  const kinds = (schema: Schema): string[] => typesOf(schema).map((type) => (type === 'integer' ? 'number' : type));
  return kinds(from).some((kind) => kinds(to).includes(kind)) ? undefined : misfit(from, to);
}

/** Text whose type its author has no way to narrow. */
function isFreeText(source: Source): boolean {
  if (source.kind === 'list') return source.items.some(isFreeText);
  if (source.kind === 'object') return source.entries.some(([, inner]) => isFreeText(inner));
  return source.kind === 'ref'
    ? source.refs.some(([root]) => root === 'task' || root === 'run')
    : source.kind !== 'value';
}

/** Why a binding, whose type is `from`, cannot give a value of `to`. */
export function bindingMisfit(source: Source, from: Schema, to: Schema, compare = misfit): string | undefined {
  if (source.kind !== 'value') return (isFreeText(source) ? clash : compare)(from, to);
  const faults = validate(to, source.value);
  return faults.length > 0 ? describeFaults(faults).replace(/\.$/, '') : undefined;
}
