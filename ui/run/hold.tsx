import { type ReactNode, useMemo } from 'react';
import type { OpenHold, RunView } from '../../src/server/views.ts';
import { legible } from '../format.ts';
import { Changes } from '../parts/diff.tsx';
import { Icon } from '../parts/icon.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { Warnings } from '../parts/problem.tsx';
import { Plain } from '../parts/text.tsx';
import { changesIn } from '../patch.ts';
import { go, here } from '../router.tsx';
import { Decision } from './decision.tsx';
import { wordsFor } from './hold-words.ts';

function Picker({ holds, shown }: { holds: RunView['holds']; shown: string }): ReactNode {
  return (
    <select
      aria-label={`${holds.length} open holds`}
      value={shown}
      onChange={({ target }) => go(here({ hold: target.value }))}
    >
      {holds.map(({ address }, at) => (
        <option key={at} value={address}>
          {address} ({at + 1} of {holds.length})
        </option>
      ))}
    </select>
  );
}

/** All that a person is deciding on, with the decision always in view. */
export function Hold({ run, hold }: { run: RunView; hold: OpenHold }): ReactNode {
  const { address, message, report, diff, approvers } = hold;
  const { title, icon } = wordsFor(hold.kind);
  const changes = useMemo(() => changesIn(diff ?? ''), [diff]);
  return (
    <>
      <header className="panel-head">
        <span className="tile held">
          <Icon name={icon} />
        </span>
        <h2>{title}</h2>
        {run.holds.length > 1 ? (
          <Picker holds={run.holds} shown={address} />
        ) : (
          <span className="mono dim line">{address}</span>
        )}
      </header>
      <div className="tab stack shown">
        <p className="message">{legible(message)}</p>
        <Warnings texts={[...run.notices, ...(approvers ? [`Only ${approvers.join(', ')} may decide.`] : [])]} />
        {report && (hold.isProse ? <Markdown text={report} /> : <Plain value={report} />)}
        {changes.length > 0 && (
          <section>
            <h3 className="caption">Changes</h3>
            <Changes changes={changes} />
          </section>
        )}
      </div>
      <Decision run={run.run} hold={hold} />
    </>
  );
}
