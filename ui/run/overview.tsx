import type { ReactNode } from 'react';
import type { RunView } from '../../src/server/views.ts';
import { Terms } from '../parts/contract.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { Trouble, Warnings } from '../parts/problem.tsx';
import { Fold, Plain } from '../parts/text.tsx';
import { here, Link } from '../router.tsx';

export function Overview({ run }: { run: RunView }): ReactNode {
  const { error, reason, notices, warnings = [], steering, task, branch } = run;
  const outputs = Object.entries(run.outputs);
  const where: [string, string][] = [
    ['started', new Date(run.started_at).toLocaleString()],
    ['workspace', run.workspace],
  ];
  if (branch) where.push(['branch', branch]);
  return (
    <>
      <header className="panel-head">
        <h2 className="grow">Overview</h2>
        <small className="dim">Choose a step to see its work</small>
      </header>
      <div className="tab stack">
        <Trouble problem={error} />
        {error?.address && <Link to={here({ step: error.address })}>Show {error.address}, which failed</Link>}
        <Warnings
          texts={[
            ...(reason ? [reason] : []),
            ...notices,
            ...warnings,
            ...steering.map((text) => `Waiting for the agent's next model call: ${text}`),
          ]}
        />
        {task.trim() && (
          <section>
            <h3 className="caption">Task</h3>
            <Markdown text={task} />
          </section>
        )}
        {outputs.length > 0 && (
          <section>
            <h3 className="caption">Outputs</h3>
            {outputs.map(([name, value]) => (
              <Fold key={name} summary={<span className="mono">{name}</span>} open>
                <Plain value={value} />
              </Fold>
            ))}
          </section>
        )}
        <Terms title="Run" entries={where} />
      </div>
    </>
  );
}
