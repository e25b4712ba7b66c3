import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { legible } from '../format.ts';
import { Plain } from './text.tsx';

/** Some texts take the lexer a time that grows with the square of their length. */
const LONGEST = 60_000;
const DEEPEST = 24;
const TAGS: Record<string, string> = {
  paragraph: 'p',
  blockquote: 'blockquote',
  strong: 'strong',
  em: 'em',
  del: 'del',
  list_item: 'li',
};

function table({ header, rows }: Tokens.Table, inner: (tokens: Token[]) => ReactNode): ReactNode {
  const row = (cells: Tokens.TableCell[], tag: string, key: number): ReactNode => (
    <tr key={key}>{cells.map((cell, at) => createElement(tag, { key: at }, inner(cell.tokens)))}</tr>
  );
  return (
    <table>
      <thead>{row(header, 'th', 0)}</thead>
      <tbody>{rows.map((cells, at) => row(cells, 'td', at))}</tbody>
    </table>
  );
}

/** Tokens become elements, never markup. HTML, images and all else that is not listed here show as they were written. */
function element(token: MarkedToken, depth: number): ReactNode {
  const inner = (tokens: Token[] = []): ReactNode => elements(tokens, depth + 1);
  const tag = TAGS[token.type];
  if (depth > DEEPEST) return token.raw;
  if (tag && 'tokens' in token) return createElement(tag, null, inner(token.tokens));
  switch (token.type) {
    case 'space':
      return null;
    case 'text':
      return token.tokens ? inner(token.tokens) : token.text;
    case 'escape':
      return token.text;
    case 'heading':
      return createElement(`h${Math.min(6, token.depth + 2)}`, null, inner(token.tokens));
    case 'list':
      return token.ordered ? <ol start={token.start || 1}>{inner(token.items)}</ol> : <ul>{inner(token.items)}</ul>;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'table':
      return table(token, inner);
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'link':
      if (!/^https?:\/\//i.test(token.href) || token.title) return token.raw;
      // The person sees where a link leads, since a model chose both its words and its address.
      return (
        <>
          {token.text !== token.href && <>{inner(token.tokens)} </>}
          <a href={token.href} target="_blank" rel="noreferrer">
            {token.href}
          </a>
        </>
      );
    default:
      return <span className="raw">{token.raw}</span>;
  }
}

function elements(tokens: Token[], depth: number): ReactNode {
  return tokens.map((token, at) => <Fragment key={at}>{element(token as MarkedToken, depth)}</Fragment>);
}

function tokensOf(text: string): Token[] | undefined {
  try {
    return text.length > LONGEST ? undefined : Lexer.lex(legible(text), { gfm: true, breaks: true });
  } catch {
    return undefined;
  }
}

export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const tokens = tokensOf(text);
  return tokens ? <div className="prose">{elements(tokens, 0)}</div> : <Plain value={text} />;
});
