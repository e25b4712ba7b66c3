import type { ReactNode } from 'react';
import type { TimelineView } from '../../src/server/views.ts';
import { useApi } from '../api.ts';
import { amount, span, spent } from '../format.ts';
import { Trouble } from '../parts/problem.tsx';
import { Mark } from '../parts/status.tsx';
import { here, Link, useParam, withQuery } from '../router.tsx';

function Pager({ from, total, pageSize, rows }: TimelineView): ReactNode {
  const page = (label: string, start: number, exists: boolean): ReactNode =>
    exists && (
      <Link className="button" to={here({ from: String(start) })}>
        {label}
      </Link>
    );
  const hasLater = from + pageSize < total;
  return (
    <p className="pager">
      {page('First', 0, from > pageSize)}
      {page('Earlier', from - pageSize, from > 0)}
      <span className="dim">
        {amount(from + 1)}–{amount(from + rows.length)} of {amount(total)}
      </span>
      {page('Later', from + pageSize, hasLater)}
      {page('Last', total - 1, from + 2 * pageSize < total)}
    </p>
  );
}

export function Timeline({ path, pauseMs }: { path: string; pauseMs: number }): ReactNode {
  const step = useParam('step');
  const { data, problem } = useApi<TimelineView>(withQuery(path, { step, from: useParam('from') }), pauseMs);
  if (!data) return <Trouble problem={problem} />;
  const share = (ms: number): string => `${(100 * ms) / Math.max(1, data.duration_ms)}%`;
  return (
    <div className="timeline">
      <div className="caption" aria-hidden="true">
        <span>Step</span>
        <span className="wide">Result</span>
        <span title="Time spent waiting for a person is left out">When</span>
        <span className="figure">Took</span>
        <span className="figure">Cost</span>
      </div>
      {data.rows.map((row) => (
        <Link
          key={row.address}
          to={here({ step: row.address, around: undefined })}
          aria-current={row.address === step || undefined}
        >
          <span className="name" style={{ paddingLeft: 14 * Math.min(row.depth, 8) }} title={row.address}>
            <Mark status={row.status} />
            <span className="mono line">{row.address.slice(row.address.lastIndexOf('/') + 1)}</span>
          </span>
          <span className="dim line wide">{row.reused ? 'reused' : (row.doing ?? row.result)}</span>
          <span className="track">
            <i className={row.status} style={{ left: share(row.started_ms), width: share(row.duration_ms) }} />
          </span>
          <span className="figure">{span(row.duration_ms)}</span>
          <span className="figure">{spent(row.usage)}</span>
        </Link>
      ))}
      {data.total > data.pageSize && <Pager {...data} />}
    </div>
  );
}
