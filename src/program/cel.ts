import { type ASTNode, Environment, type ParseResult } from '@marcbachmann/cel-js';
import { type Json, own, type Schema } from '../schema/json.ts';
import { typesOf } from '../schema/shape.ts';
import { typeOf } from './cel-types.ts';
import { converterFor, toJson } from './cel-values.ts';
import { HeddleError, messageOf } from './errors.ts';

type Types = Readonly<Record<string, Schema | undefined>>;

/** `fault` tells bad syntax from an unknown name and from types that clash. */
export type ExpressionCheck = { schema: Schema } | { problem: string; hint: string; fault: 'syntax' | 'name' | 'type' };

const SCALARS: Record<string, string> = { integer: 'int', number: 'double', string: 'string', boolean: 'bool' };
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};

const base = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });
for (const [operator, apply] of Object.entries(ARITHMETIC)) {
  const mixed = (a: number | bigint, b: number | bigint): number => apply(Number(a), Number(b));
  base
    .registerOperator(`int ${operator} double: double`, mixed)
    .registerOperator(`double ${operator} int: double`, mixed);
}
base.registerOperator('int == double', (a: bigint, b: number) => Number(a) === b);
for (const type of Object.values(SCALARS)) base.registerOperator(`${type} == null`, () => false);

function identifiersIn(node: unknown): (ASTNode & { op: 'id' })[] {
  if (Array.isArray(node)) return node.flatMap(identifiersIn);
  if (typeof node !== 'object' || node === null || !('op' in node)) return [];
  const ast = node as ASTNode;
  return ast.op === 'id' ? [ast] : identifiersIn(ast.args);
}

/** CEL has names of its own, such as `list` and `type`. An input that has one of them goes by another. */
function aliasOf(name: string): string {
  return base.hasVariable(name) ? `${name}__` : name;
}

function compile(
  expression: string,
  names: string[],
  declare: (name: string) => string,
): { run: ParseResult; uses: string[] } {
  const mentions = identifiersIn(base.parse(expression).ast).filter(({ args }) => names.includes(args));
  const uses = [...new Set(mentions.map(({ args }) => args))];
  const environment = base.clone();
  for (const name of uses) environment.registerVariable(aliasOf(name), declare(name));
  const text = mentions
    .sort((a, b) => b.start - a.start)
    .reduce(
      (rest, { start, args }) => rest.slice(0, start) + aliasOf(args) + rest.slice(start + args.length),
      expression,
    );
  return { run: environment.parse(text), uses };
}

function summaryOf(error: unknown): string {
  return (error as { summary?: string }).summary ?? messageOf(error);
}

/** Throws `RUN-002` where the expression has no value, as for a missing key or a division by zero. */
export function evaluate(expression: string, variables: Readonly<Record<string, Json>>, types: Types = {}): Json {
  try {
    const { run, uses } = compile(expression, Object.keys(variables), () => 'dyn');
    const values = uses.map(
      (name) => [aliasOf(name), converterFor(own(types, name))(variables[name] ?? null)] as const,
    );
    return toJson(run(new Map(values)));
  } catch (error) {
    throw new HeddleError('RUN-002', `The expression \`${expression.trim()}\` failed: ${summaryOf(error)}.`);
  }
}

/** Checks an expression against the types of the inputs that it may read, and derives the type of its value. */
export function checkExpression(expression: string, types: Types): ExpressionCheck {
  const names = Object.keys(types);
  const declare = (name: string): string => own(SCALARS, typesOf(types[name] ?? {}).join()) ?? 'dyn';
  let compiled: ReturnType<typeof compile>;
  try {
    compiled = compile(expression, names, declare);
  } catch (error) {
    const hint = 'Write CEL, such as: score >= 8 && verdict == "ok". Inputs go by their bare names, with no braces.';
    return { fault: 'syntax', problem: `The expression is not valid: ${summaryOf(error)}.`, hint };
  }
  let { error } = compiled.run.check();
  // The library's check refuses an int among doubles, and the other way round, though it evaluates both.
  if (error && /(int|double) in list<(int|double)>/.test(summaryOf(error))) {
    ({ error } = compile(expression, names, () => 'dyn').run.check());
  }
  if (!error) {
    const scope = new Map(names.map((name) => [aliasOf(name), types[name] ?? {}]));
    return { schema: typeOf(compiled.run.ast, scope) };
  }
  const problem = `The expression does not fit its inputs: ${summaryOf(error)}.`;
  if (error.code !== 'unknown_variable') {
    return {
      fault: 'type',
      problem,
      hint: "Convert a value with int(), double() or string(), or correct an input's type.",
    };
  }
  const has = names.length > 0 ? `which are ${names.join(', ')}` : 'and it has none';
  return {
    fault: 'name',
    problem,
    hint: `An expression reads only the step's inputs, ${has}. Bind the name under inputs.`,
  };
}
