import { Fragment, type ReactNode } from 'react';
import type { Effects } from '../../src/program/contract.ts';
import { dollars } from '../../src/program/dollars.ts';
import type { Field, WorkflowView } from '../../src/server/views.ts';
import { amount } from '../format.ts';
import { Link, workflowPath } from '../router.tsx';

type Entry = [term: string, meaning: ReactNode];

export function Terms({ title, entries }: { title: string; entries: Entry[] }): ReactNode {
  return (
    <section>
      <h3 className="caption">{title}</h3>
      {entries.length === 0 && <p className="dim">None</p>}
      <dl>
        {entries.map(([term, meaning]) => (
          <Fragment key={term}>
            <dt>{term}</dt>
            <dd>{meaning}</dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}

function typed({ name, type, description, usual }: Field): Entry {
  return [
    name,
    <Fragment key={name}>
      <code>{usual === undefined ? type : `${type} = ${usual}`}</code> {description}
    </Fragment>,
  ];
}

function effectsOf({ agents, agent_writes, person, ...permits }: Effects): Entry[] {
  const entries = Object.entries(permits).map(
    ([key, grant]): Entry => [key, grant === true ? 'any' : grant.join(', ')],
  );
  entries.push(['agents', agents && (agent_writes ? 'may change the workspace' : 'only read')]);
  entries.push(['people', person && 'may be asked']);
  return entries.filter(([, meaning]) => meaning);
}

export function Contract({ contract, fields, outputs }: WorkflowView): ReactNode {
  const { name, bounds, guarantees, implementations } = contract;
  const bound = (most: number | null, show = amount): string => (most === null ? "up to the run's budget" : show(most));
  const worst: Entry[] = [
    ['agent turns', bound(bounds.agent_turns)],
    ['commands', bound(bounds.commands)],
    ['call depth', bound(bounds.depth)],
    ['cost', bound(bounds.usd, dollars)],
  ];
  const others = implementations.map(
    (each): Entry => [each, <Link key={each} to={workflowPath(`${name}@${each}`)}>{`${name}@${each}`}</Link>],
  );
  return (
    <div className="stack">
      <Terms title="Inputs" entries={fields.map(typed)} />
      <Terms title="Outputs" entries={outputs.map(typed)} />
      <Terms title="Effects" entries={effectsOf(contract.effects)} />
      <Terms title="Worst case, until a person grants more" entries={worst} />
      <Terms
        title="Guarantees"
        entries={Object.entries(guarantees).map(([key, holds]) => [key.replaceAll('_', ' '), holds ? 'yes' : 'no'])}
      />
      <Terms
        title="Endings"
        entries={[
          ['results', contract.results.join(', ')],
          ['errors', contract.errors.join(', ') || 'none'],
        ]}
      />
      {others.length > 0 && <Terms title="Implementations" entries={others} />}
      <Terms title="Identity" entries={[['semantic hash', <code key="hash">{contract.hash}</code>]]} />
    </div>
  );
}
