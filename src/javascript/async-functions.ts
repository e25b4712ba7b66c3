import { type AnyNode, type Function as FunctionNode, parse, type Token, tokTypes } from 'acorn';
import { SCRIPT_SYNTAX } from '../language/javascript/program.ts';
import { WATCH } from './rejections.ts';

/** `text` goes in at `at`, in place of `removes` characters. */
type Edit = { at: number; text: string; removes?: number };

const ARGUMENTS = `...${WATCH}Arguments`;
const CLOSING = `)(${ARGUMENTS}))}`;

function isNode(value: unknown): value is AnyNode {
  return typeof (value as AnyNode | null | undefined)?.type === 'string';
}

function isAsync(node: AnyNode): node is AnyNode & FunctionNode {
  return 'async' in node && node.async && !node.generator;
}

/**
 * QuickJS does not tell of a rejection that nothing handles. So each async function becomes a plain one around an async
 * arrow, and shows that one's promise to the script's watcher. Every line stays where it is.
 */
export function watchAsyncFunctions(body: string): string {
  const tokens: Token[] = [];
  const program = parse(body, { ...SCRIPT_SYNTAX, onToken: tokens });
  const indexAt = new Map(tokens.map(({ start }, index) => [start, index]));
  const edits: Edit[] = [];

  function firstToken(from: number, isWanted: (token: Token) => boolean): Token {
    let index = indexAt.get(from) as number;
    while (!isWanted(tokens[index] as Token)) index += 1;
    return tokens[index] as Token;
  }

  /** A method's `async` stands in its parent, before its name. */
  function open(fn: FunctionNode, parent: AnyNode): void {
    if (fn.type === 'ArrowFunctionExpression') {
      edits.push({ at: fn.start, text: `(${ARGUMENTS})=>{return ${WATCH}((` });
      return;
    }
    const head = body[fn.start] === '(' ? parent : fn;
    const keyword = firstToken(head.start, ({ start, end }) => body.slice(start, end) === 'async');
    const opening = firstToken(fn.start, ({ type }) => type === tokTypes.parenL);
    const closing = tokens[(indexAt.get(fn.body.start) as number) - 1] as Token;
    edits.push(
      { at: keyword.start, text: '', removes: 'async'.length },
      { at: opening.start, text: `(${ARGUMENTS}){return ${WATCH}((async` },
      { at: closing.end, text: '=>' },
    );
  }

  function walk(node: AnyNode, parent: AnyNode): void {
    if (isAsync(node)) open(node, parent);
    for (const child of Object.values(node).flat()) if (isNode(child)) walk(child, node);
    if (isAsync(node)) edits.push({ at: node.end, text: CLOSING });
  }

  walk(program, program);
  let done = 0;
  const parts = edits
    .sort((a, b) => a.at - b.at)
    .map(({ at, text, removes = 0 }) => {
      const part = body.slice(done, at) + text;
      done = at + removes;
      return part;
    });
  return parts.join('') + body.slice(done);
}
