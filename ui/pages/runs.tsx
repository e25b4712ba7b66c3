import type { ReactNode } from 'react';
import type { RunList, RunRow } from '../../src/server/views.ts';
import { useApi } from '../api.ts';
import { ago, span, spent } from '../format.ts';
import { Empty } from '../parts/empty.tsx';
import { Trouble } from '../parts/problem.tsx';
import { Search } from '../parts/search.tsx';
import { Badge, Facts } from '../parts/status.tsx';
import { here, Link, useParam, usePlace, useTitle } from '../router.tsx';

const STATUSES = [undefined, 'running', 'held', 'interrupted', 'succeeded', 'failed', 'cancelled'];

function Row({ run }: { run: RunRow }): ReactNode {
  return (
    <Link className="row run" to={`/runs/${run.run}`}>
      <div className="grow">
        <b className="line">{run.title || run.workflow}</b>
        <Facts>{[run.workflow, run.run, run.scripted && 'scripted']}</Facts>
      </div>
      <span className="figure wide">{spent(run.usage)}</span>
      <span className="figure wide">{run.status !== 'running' && span(run.duration_ms)}</span>
      <time className="figure wide" dateTime={run.started_at} title={new Date(run.started_at).toLocaleString()}>
        {ago(run.started_at)}
      </time>
      <span className="state">
        <Badge status={run.status} />
      </span>
    </Link>
  );
}

export function Runs(): ReactNode {
  useTitle('Runs');
  const { search } = usePlace();
  const [status, before] = [useParam('status'), useParam('before')];
  const { data, problem } = useApi<RunList>(`/runs${search}`, 1500);
  return (
    <div className="sheet">
      <h1>Runs</h1>
      <div className="filters">
        <Search label="Search by task, workflow or id" />
        <nav className="chips" aria-label="Status">
          {STATUSES.map((each) => (
            <Link
              key={each ?? ''}
              to={here({ status: each, before: undefined })}
              aria-current={each === status || undefined}
            >
              {each ?? 'all'}
            </Link>
          ))}
        </nav>
      </div>
      <Trouble problem={problem} />
      <div className="rows">
        {data?.runs.map((run) => (
          <Row key={run.run} run={run} />
        ))}
      </div>
      {data?.runs.length === 0 && (
        <Empty icon="search" title={search ? 'No run matches' : 'No runs yet'}>
          {search ? <Link to="/runs">Show all runs</Link> : <Link to="/workflows">Start a workflow</Link>}
        </Empty>
      )}
      <p className="pager">
        {before && (
          <Link className="button" to={here({ before: undefined })}>
            Newest
          </Link>
        )}
        {data?.older && (
          <Link className="button" to={here({ before: data.older })}>
            Older
          </Link>
        )}
      </p>
    </div>
  );
}
