import type { ReactNode } from 'react';
import type { StepSummary } from '../../src/journal/views.ts';
import { Icon } from './icon.tsx';

type Status = StepSummary['status'];

export function Badge({ status }: { status: Status }): ReactNode {
  return (
    <span className={`badge ${status}`}>
      <Icon name={status} />
      {status}
    </span>
  );
}

export function Mark({ status }: { status: Status }): ReactNode {
  return (
    <span className={`mark ${status}`} role="img" aria-label={status} title={status}>
      <Icon name={status} />
    </span>
  );
}

/** Small facts in a row. The empty ones are left out. */
export function Facts({ children }: { children: ReactNode[] }): ReactNode {
  return <p className="facts dim">{children.map((fact, at) => fact && <span key={at}>{fact}</span>)}</p>;
}
