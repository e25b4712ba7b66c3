import { type ReactNode, useState } from 'react';
import type { Json } from '../../src/schema/json.ts';
import { amount, legible } from '../format.ts';

const AT_FIRST = 100_000;

/** Text as it was written, or another value as JSON. */
export function Plain({ value }: { value: Json }): ReactNode {
  const [whole, setWhole] = useState(false);
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return (
    <>
      <pre>{legible(whole ? text : text.slice(0, AT_FIRST))}</pre>
      {!whole && text.length > AT_FIRST && (
        <button type="button" onClick={() => setWhole(true)}>
          Show {amount(text.length - AT_FIRST)} more characters
        </button>
      )}
    </>
  );
}

/** What is inside is built only once it is opened. */
export function Fold({
  summary,
  open = false,
  children,
}: {
  summary: ReactNode;
  open?: boolean;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(open);
  return (
    <details className="fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}
