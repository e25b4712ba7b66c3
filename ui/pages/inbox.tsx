import type { ReactNode } from 'react';
import type { RunList, RunRow } from '../../src/server/views.ts';
import { ago, spent } from '../format.ts';
import { Empty } from '../parts/empty.tsx';
import { Icon } from '../parts/icon.tsx';
import { Facts } from '../parts/status.tsx';
import { Link, useTitle, withQuery } from '../router.tsx';
import { wordsFor } from '../run/hold-words.ts';

const MOST_OF_ONE_RUN = 5;

function Item({ run, hold, more }: { run: RunRow; hold?: RunRow['holds'][number]; more?: number }): ReactNode {
  const { title, verb, icon } = wordsFor(hold?.kind ?? 'interrupted');
  return (
    <Link className="row waiting" to={withQuery(`/runs/${run.run}`, { hold: hold?.address })}>
      <span className="tile held">
        <Icon name={icon} />
      </span>
      <div className="grow">
        <b className="line">{run.title || run.workflow}</b>
        <p className="line">{hold?.message ?? 'Its process ended before the run did. Finished work is kept.'}</p>
        <Facts>
          {[
            title,
            run.workflow,
            hold?.address,
            spent(run.usage),
            `started ${ago(run.started_at)}`,
            more ? `${more} more holds in this run` : '',
          ]}
        </Facts>
      </div>
      <span className="button">{verb}</span>
    </Link>
  );
}

export function Inbox({ inbox }: { inbox: RunList | undefined }): ReactNode {
  useTitle('Inbox');
  if (inbox?.runs.length === 0) {
    return (
      <Empty icon="succeeded" title="Nothing waits for you">
        Gates, questions and stopped runs appear here. <Link to="/workflows">Start a workflow</Link>
      </Empty>
    );
  }
  return (
    <div className="sheet">
      <h1>Inbox</h1>
      <div className="rows">
        {inbox?.runs.flatMap((run) => {
          const shown = run.holds.slice(0, MOST_OF_ONE_RUN);
          if (shown.length === 0) return <Item key={run.run} run={run} />;
          const more = run.holds.length - shown.length;
          return shown.map((hold) => (
            <Item key={`${run.run} ${hold.address}`} run={run} hold={hold} more={hold === shown.at(-1) ? more : 0} />
          ));
        })}
      </div>
    </div>
  );
}
