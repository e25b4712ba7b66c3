import type { ReactNode, SubmitEvent } from 'react';
import type { Field, WorkflowView } from '../../src/server/views.ts';
import { useApi, useOrder } from '../api.ts';
import { GraphPane } from '../graph/pane.tsx';
import { Contract } from '../parts/contract.tsx';
import { Fields, filledIn, Labelled, submitOnControlEnter, textIn } from '../parts/fields.tsx';
import { Trouble } from '../parts/problem.tsx';
import { Tabs } from '../parts/tabs.tsx';
import { go, Link, useTitle, withQuery, workflowPath } from '../router.tsx';

function StartForm({
  workflow,
  fields,
  scripted,
}: {
  workflow: string;
  fields: Field[];
  scripted?: boolean;
}): ReactNode {
  const { send, busy, problem } = useOrder();
  async function start(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (busy) return;
    const form = event.currentTarget;
    const usd = textIn(form, 'usd');
    const run = await send({
      action: 'start',
      workflow,
      task: textIn(form, 'task'),
      filled: filledIn(form, fields),
      model: textIn(form, 'model').trim() || undefined,
      usd: usd ? Number(usd) : undefined,
      worktree: textIn(form, 'worktree') !== '',
    });
    if (run) go(`/runs/${run}`);
  }
  return (
    <form className="stack" onSubmit={(event) => void start(event)} onKeyDown={submitOnControlEnter}>
      <Labelled label="Task" aside="optional">
        <textarea name="task" rows={3} placeholder="What should be done? Every agent is told this." />
      </Labelled>
      <Fields fields={fields} />
      <div className="pair">
        <Labelled label="Model" aside="optional">
          <input name="model" placeholder="provider/model" spellCheck={false} />
        </Labelled>
        <Labelled label="Budget" aside="USD · optional">
          <input name="usd" type="number" min="0" step="any" />
        </Labelled>
      </div>
      <label className="check">
        <input name="worktree" type="checkbox" /> Work in a git worktree, on a branch of its own
      </label>

      <div className="decision stack">
        <Trouble problem={problem} />
        <div className="buttons">
          {scripted && <small className="grow dim">Scripted answers stand in for the model.</small>}
          <button type="submit" className="primary" disabled={busy}>
            Start run
          </button>
        </div>
      </div>
    </form>
  );
}

export function Workflow({ name, scripted }: { name: string; scripted?: boolean }): ReactNode {
  useTitle(name);
  const path = workflowPath(name);
  const { data, problem } = useApi<WorkflowView>(path);
  return (
    <div className="desk">
      <header className="heading">
        <div className="grow">
          <h1>{name}</h1>
          <p className="dim">{data?.contract.description}</p>
        </div>
        <Link className="button" to={withQuery('/runs', { q: name })}>
          Its runs
        </Link>
      </header>
      <Trouble problem={problem} />
      {data && (
        <div className="split urgent">
          <section className="stage">
            <GraphPane path={`${path}/graph`} />
          </section>
          <aside className="panel">
            <Tabs
              param="tab"
              tabs={{
                Start: <StartForm workflow={name} fields={data.fields} scripted={scripted} />,
                Contract: <Contract {...data} />,
              }}
            />
          </aside>
        </div>
      )}
    </div>
  );
}
