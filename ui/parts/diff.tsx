import type { ReactNode } from 'react';
import { legible } from '../format.ts';
import type { Change, Line } from '../patch.ts';
import { Fold } from './text.tsx';

/** Files start open until they add up to this many lines. */
const OPEN_LINES = 1500;

function Lines({ lines }: { lines: Line[] }): ReactNode {
  return (
    <div className="diff">
      {lines.map(({ kind, text, number }, at) => (
        <div key={at} className={kind} data-number={number}>
          {legible(text)}
        </div>
      ))}
    </div>
  );
}

export function Changes({ changes }: { changes: Change[] }): ReactNode {
  let shown = 0;
  return changes.map(({ path, lines }, at) => {
    const open = shown + lines.length <= OPEN_LINES;
    if (open) shown += lines.length;
    const count = (wanted: Line['kind']): number => lines.filter(({ kind }) => kind === wanted).length;
    const summary = (
      <>
        <span className="grow mono">{legible(path)}</span>
        <span className="mark succeeded">+{count('added')}</span>
        <span className="mark failed">−{count('removed')}</span>
      </>
    );
    return (
      <Fold key={at} summary={summary} open={open}>
        <Lines lines={lines} />
      </Fold>
    );
  });
}
