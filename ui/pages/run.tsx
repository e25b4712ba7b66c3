import type { ReactNode } from 'react';
import type { RunView } from '../../src/server/views.ts';
import { useApi } from '../api.ts';
import { ago, span, spent, tokens } from '../format.ts';
import { GraphPane } from '../graph/pane.tsx';
import { Trouble } from '../parts/problem.tsx';
import { Badge, Facts } from '../parts/status.tsx';
import { Tabs } from '../parts/tabs.tsx';
import { here, Link, useParam, useTitle, withQuery, workflowPath } from '../router.tsx';
import { RunActions } from '../run/actions.tsx';
import { Hold } from '../run/hold.tsx';
import { Overview } from '../run/overview.tsx';
import { Step } from '../run/step.tsx';
import { Timeline } from '../run/timeline.tsx';

/** Short enough to feel live. The server reads only the events that are new. */
const PAUSE_MS = 600;

function Heading({ run, elsewhere }: { run: RunView; elsewhere: boolean }): ReactNode {
  const workflow = <Link to={workflowPath(run.workflow)}>{run.workflow}</Link>;
  return (
    <header className="heading">
      <div className="grow">
        <div className="title">
          <h1 className="line">{run.task.trim().slice(0, 300).split('\n', 1)[0] || run.workflow}</h1>
          <span role="status">
            <Badge status={run.status} />
          </span>
        </div>
        <Facts>
          {[
            workflow,
            run.run,
            ago(run.started_at),
            span(run.duration_ms),
            spent(run.usage),
            tokens(run.usage),
            run.scripted && 'scripted answers',
          ]}
        </Facts>
      </div>
      <div className="buttons">
        {run.hold && elsewhere && (
          <Link className="button primary" to={here({ step: undefined, tab: undefined })}>
            Go to the hold
          </Link>
        )}
        <RunActions run={run} />
      </div>
    </header>
  );
}

function Panel({ run, step }: { run: RunView; step: string | undefined }): ReactNode {
  const { hold } = run;
  if (step) return <Step key={step} run={run} address={step} pauseMs={PAUSE_MS} />;
  return hold ? <Hold key={`${hold.address} ${hold.reason}`} run={run} hold={hold} /> : <Overview run={run} />;
}

export function Run({ id }: { id: string }): ReactNode {
  const path = `/runs/${encodeURIComponent(id)}`;
  const step = useParam('step');
  const { data: run, problem } = useApi<RunView>(withQuery(path, { hold: useParam('hold') }), PAUSE_MS);
  useTitle(run && `${run.status} · ${run.workflow}`);
  if (problem) {
    return (
      <div className="sheet">
        <Trouble problem={problem} />
      </div>
    );
  }
  const views = {
    Graph: <GraphPane path={`${path}/graph`} pauseMs={PAUSE_MS} />,
    Timeline: <Timeline path={`${path}/timeline`} pauseMs={PAUSE_MS} />,
  };
  return (
    <div className="desk">
      {run ? <Heading run={run} elsewhere={step !== undefined} /> : <header className="heading" />}
      <div className={step || run?.hold || run?.error ? 'split urgent' : 'split'}>
        <section className="stage">
          <Tabs param="view" tabs={views} />
        </section>
        <aside className="panel">{run && <Panel run={run} step={step} />}</aside>
      </div>
    </div>
  );
}
