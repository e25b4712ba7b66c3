import type { Node, NodeProps } from '@xyflow/react';
import type { ReactNode } from 'react';
import type { GraphNode } from '../../src/graph/model.ts';
import type { GraphView } from '../../src/server/views.ts';
import { amount, span, spent } from '../format.ts';
import { Icon } from '../parts/icon.tsx';
import { Mark } from '../parts/status.tsx';
import { here, Link } from '../router.tsx';

type Visit = GraphView['visits'][string];

export type FlowNode = Node<{
  node: GraphNode;
  visit?: Visit;
  chosen: boolean;
  toggle: (node: GraphNode) => void;
  reveal: (id: string) => void;
}>;

function progressOf({ kind, status, doing, result, inside, reused, duration_ms, usage }: Visit): string {
  const items = kind === 'for_each' && `${amount(inside)} items`;
  if (status === 'held') return 'waits for you';
  const state = reused ? 'reused' : (doing ?? (items || (result === 'pass' ? '' : result)));
  return [state, span(duration_ms), spent(usage)].filter(Boolean).join(' · ');
}

export function StepNode({ data: { node, visit, chosen, toggle, reveal } }: NodeProps<FlowNode>): ReactNode {
  const { id, kind, name, detail, gate, opens, inside } = node;
  if (kind === 'start' || kind === 'finish') return <div className="terminal">{name}</div>;
  if (kind === 'more') {
    return (
      <Link className="button more" to={here({ around: detail })} onFocus={() => reveal(id)}>
        {name}
      </Link>
    );
  }
  const face = (
    <>
      <span className="tile">
        <Icon name={kind} />
      </span>
      <span className="grow">
        <span className="title">
          <b className="line">{name}</b>
          {visit && visit.count > 1 && <small className="dim">×{amount(visit.count)}</small>}
          {gate && (
            <span
              className="mark held"
              role="img"
              aria-label={`gate ${gate}`}
              title={`A person decides ${gate} it runs`}
            >
              <Icon name="person" />
            </span>
          )}
        </span>
        <small className="dim line">{visit ? progressOf(visit) : detail}</small>
      </span>
      {visit && <Mark status={visit.status} />}
    </>
  );
  const classes = ['node', visit?.status ?? 'unreached', inside && 'open', chosen && 'chosen']
    .filter(Boolean)
    .join(' ');
  return (
    <div
      className={classes}
      title={`${name}: ${detail}`}
      onFocus={({ target }) => target.matches(':focus-visible') && reveal(id)}
    >
      {visit ? (
        <Link className="face" to={here({ step: visit.address, around: undefined, from: undefined })} draggable={false}>
          {face}
        </Link>
      ) : (
        <div className="face">{face}</div>
      )}
      {opens && (
        <button
          type="button"
          className="quiet"
          aria-label={`Steps of ${name}`}
          aria-expanded={inside !== undefined}
          onClick={() => toggle(node)}
        >
          <Icon name={inside ? 'down' : 'right'} />
        </button>
      )}
    </div>
  );
}
