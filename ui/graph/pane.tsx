import { Background, Controls, Panel, ReactFlow, ReactFlowProvider } from '@xyflow/react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import { layOut } from '../../src/graph/layout.ts';
import type { Graph, GraphNode } from '../../src/graph/model.ts';
import type { GraphView } from '../../src/server/views.ts';
import { useApi } from '../api.ts';
import { Icon } from '../parts/icon.tsx';
import { Trouble } from '../parts/problem.tsx';
import { go, here, useParam, usePlace, withQuery } from '../router.tsx';
import { Edges } from './edges.tsx';
import { useFraming } from './framing.ts';
import { type FlowNode, StepNode } from './node.tsx';

const NODE_TYPES = { step: StepNode };
/** The same for all, so that nothing moves as a run fills the nodes in. */
const NODE_WIDTH = 232;

function Canvas({ view }: { view: GraphView }): ReactNode {
  const [step, around] = [useParam('step'), useParam('around')];
  const shape = JSON.stringify(view.graph);
  const layout = useMemo(() => layOut(JSON.parse(shape) as Graph, () => NODE_WIDTH), [shape]);
  const frame = useRef<HTMLDivElement>(null);
  const [toggled, setToggled] = useState<{ id: string; during?: string }>();
  const focus = toggled && toggled.during === view.focus ? toggled.id : view.focus;
  const { onInit, onMove, reveal } = useFraming(
    frame,
    layout,
    focus,
    focus !== view.focus || step !== undefined || around !== undefined,
  );

  function toggle({ id, inside }: GraphNode): void {
    const params = new URLSearchParams(location.search);
    const [into, from] = inside ? ['shut', 'open'] : ['open', 'shut'];
    setToggled({ id, during: view.focus });
    go(here({ [into]: [...params.getAll(into), id], [from]: params.getAll(from).filter((each) => each !== id) }), {
      replace: true,
    });
  }
  const nodes = layout.nodes.map(({ node, x, y, width, height }): FlowNode => {
    const visit = Object.hasOwn(view.visits, node.id) ? view.visits[node.id] : undefined;
    const data = { node, visit, chosen: step !== undefined && visit?.address === step, toggle, reveal };
    return { id: node.id, type: 'step', position: { x, y }, width, height, measured: { width, height }, data };
  });
  return (
    <div className={Object.keys(view.visits).length > 0 ? 'canvas live' : 'canvas'} ref={frame}>
      <ReactFlow
        nodes={nodes}
        nodeTypes={NODE_TYPES}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        elementsSelectable={false}
        zoomOnDoubleClick={false}
        panActivationKeyCode={null}
        panOnScroll
        minZoom={0.1}
        onInit={onInit}
        onMove={onMove}
      >
        <Background gap={20} />
        <Edges edges={layout.edges} />
        <Controls showInteractive={false} />
        {view.partial && (
          <Panel position="top-right" className="badge running">
            <Icon name="running" /> Reading the later steps
          </Panel>
        )}
      </ReactFlow>
    </div>
  );
}

export function GraphPane({ path, pauseMs }: { path: string; pauseMs?: number }): ReactNode {
  const params = usePlace().searchParams;
  const sight = Object.fromEntries(
    ['step', 'hold', 'around', 'open', 'shut'].map((name) => [name, params.getAll(name)]),
  );
  const { data, problem } = useApi<GraphView>(withQuery(path, sight), pauseMs);
  if (!data) return <Trouble problem={problem} />;
  return (
    <ReactFlowProvider>
      <Canvas view={data} />
    </ReactFlowProvider>
  );
}
