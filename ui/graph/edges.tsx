import { ViewportPortal } from '@xyflow/react';
import type { ReactNode } from 'react';
import type { PlacedEdge } from '../../src/graph/layout.ts';

const lookOf = ({ edge }: PlacedEdge): string => (edge.taken ? 'taken' : 'untaken');

/** The layout has routed each edge around the nodes, so they are drawn as it says and need no handles. */
export function Edges({ edges }: { edges: PlacedEdge[] }): ReactNode {
  return (
    <ViewportPortal>
      <svg className="edges" aria-hidden="true">
        {['taken', 'untaken'].map((look) => (
          <marker
            key={look}
            id={look}
            className={look}
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <polygon points="0 0 8 4 0 8" />
          </marker>
        ))}
        {edges.map((each, at) => (
          <path key={at} className={lookOf(each)} d={each.path} markerEnd={`url(#${lookOf(each)})`} />
        ))}
        {edges.map((each, at) => {
          const { text, ...box } = each.label;
          return (
            text && (
              <g key={at} className={lookOf(each)}>
                <rect {...box} rx="10" />
                <text x={box.x + box.width / 2} y={box.y + 14}>
                  {text}
                </text>
              </g>
            )
          );
        })}
      </svg>
    </ViewportPortal>
  );
}
