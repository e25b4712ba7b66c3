import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { describeType, preview } from './describe.ts';
import { isObject, type Json, type Schema } from './json.ts';
import { isPlainlyValid } from './plain.ts';
import { below, childOf, keysOf, valueAt } from './pointer.ts';
import { targetOf } from './refs.ts';

/** `path` is a JSON Pointer to the innermost value that fails, or to where a missing one belongs. */
export interface Fault {
  path: string;
  message: string;
}

type Finding = Fault & { keyword: string };

const MAX_FAULTS = 100;
const MAX_DESCRIBED = 5;
const UNDECIDED = 'cannot be validated';
/** They only say that something beneath them failed, which is reported too. */
const WRAPPERS = /^(\$ref|allOf|if|dependentSchemas|(additional|pattern|unevaluated|prefix)?([pP]roperties|[iI]tems))$/;
const OF_THE_TYPE = /^(type|const|enum|anyOf|(exclusive)?[mM](in|ax)imum|multipleOf|m(in|ax)Length|pattern|format)$/;

const validators = new WeakMap<Schema, Validator>();

function compile(schema: Schema, shortCircuit: boolean): Validator {
  // The library writes into the schema that it is given, and would follow `$schema` to another draft.
  const { $schema: _dialect, ...copy } = JSON.parse(JSON.stringify(schema)) as Schema;
  return new Validator(copy, { draft: '2020-12', shortCircuit });
}

function errorsOf(schema: Schema, value: Json): OutputUnit[] {
  if (isPlainlyValid(schema, value)) return [];
  const validator = validators.get(schema) ?? compile(schema, false);
  validators.set(schema, validator);
  try {
    return validator.validate(value).errors;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    // The library overflows the stack when it gathers very many errors.
    return compile(schema, true).validate(value).errors;
  }
}

function ruleBehind({ keywordLocation }: OutputUnit, root: Schema): Json {
  const step = (node: Json | undefined, key: string): Json | undefined =>
    key === '$ref' && isObject(node) && typeof node.$ref === 'string' ? targetOf(node.$ref, root) : childOf(node, key);
  return keysOf(keywordLocation).slice(0, -1).reduce(step, root) ?? true;
}

function findingOf(unit: OutputUnit, schema: Schema, value: Json): Finding {
  const { keyword, error } = unit;
  const keys = keysOf(unit.instanceLocation);
  const path = keys.reduce(below, '');
  const missing = keyword === 'required' ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return { keyword, path: below(path, missing), message: 'is required, but missing' };
  if (keyword === 'false') return { keyword, path, message: 'is not allowed' };
  if (!OF_THE_TYPE.test(keyword)) return { keyword, path, message: `is not valid: ${error.replace(/\.$/, '')}` };
  const message = `must be ${describeType(ruleBehind(unit, schema))}, not ${preview(valueAt(value, keys) ?? null)}`;
  return { keyword, path, message };
}

/** Of a union's branches, the one that the value was most likely meant for: its type fits, and so does its tag. */
function closest(branches: Finding[][], path: string): Finding[] | undefined {
  const isTag = ({ keyword }: Finding): boolean => keyword === 'const' || keyword === 'enum';
  const rulesOut = (found: Finding): boolean =>
    found.path === path && /^(type|const|enum|anyOf|false)$/.test(found.keyword);
  const distance = (branch: Finding[]): number => branch.length + branch.filter(isTag).length * MAX_FAULTS;
  return branches.filter((branch) => !branch.some(rulesOut)).sort((a, b) => distance(a) - distance(b))[0];
}

/** The library's list is flat: each error stands before those of the schemas beneath it. */
function innermost(units: OutputUnit[], schema: Schema, value: Json): Finding[] {
  const findings: Finding[] = [];
  for (let index = 0; index < units.length && findings.length < MAX_FAULTS; ) {
    const unit = units[index++] as OutputUnit;
    if (WRAPPERS.test(unit.keyword)) continue;
    const prefix = `${unit.keywordLocation}/`;
    const branches = new Map<string, OutputUnit[]>();
    let branch = '';
    for (let next = units[index]; next && /Of$|^propertyNames$/.test(unit.keyword); next = units[++index]) {
      if (next.keywordLocation.startsWith(prefix))
        branch = next.keywordLocation.slice(prefix.length).replace(/\/.*/, '');
      else if (next.keyword !== 'false') break;
      if (!branches.has(branch)) branches.set(branch, []);
      branches.get(branch)?.push(next);
    }
    const noBranchFits = unit.keyword === 'anyOf' || (unit.keyword === 'oneOf' && unit.error.includes('(0 matches)'));
    const own = findingOf(noBranchFits ? { ...unit, keyword: 'anyOf' } : unit, schema, value);
    const tried = noBranchFits ? [...branches.values()].map((inner) => innermost(inner, schema, value)) : [];
    findings.push(...(closest(tried, own.path) ?? [own]));
  }
  return findings;
}

/** What is wrong with a value, if anything. It never throws: a schema that cannot be applied accepts nothing. */
export function validate(schema: Schema, value: Json): Fault[] {
  try {
    const units = errorsOf(schema, value);
    if (units.length === 0) return [];
    const distinct = new Map(
      innermost(units, schema, value).map(({ path, message }) => [`${path} ${message}`, { path, message }]),
    );
    return distinct.size > 0 ? [...distinct.values()] : [{ path: '', message: `must be ${describeType(schema)}` }];
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is nested too deeply' : (error as Error).message.split('\n')[0];
    return [{ path: '', message: `${UNDECIDED}: ${cause}` }];
  }
}

/** Whether a value is valid, or `undefined` where the schema cannot be applied to it. */
export function accepts(schema: Schema, value: Json): boolean | undefined {
  const [fault] = validate(schema, value);
  return fault?.message.startsWith(UNDECIDED) ? undefined : !fault;
}

/** One sentence, such as `/score must be integer, not "high".` */
export function describeFaults(faults: Fault[]): string {
  const parts = faults.slice(0, MAX_DESCRIBED).map(({ path, message }) => `${path || 'the value'} ${message}`);
  if (faults.length > MAX_DESCRIBED) parts.push('and more');
  return `${parts.join('; ')}.`;
}
