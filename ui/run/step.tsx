import { type ReactNode, useEffect, useRef } from 'react';
import type { ToolCall } from '../../src/journal/events.ts';
import { isObject } from '../../src/schema/json.ts';
import type { RunView, StepView } from '../../src/server/views.ts';
import { useApi } from '../api.ts';
import { legible, span, spent, tokens } from '../format.ts';
import { Changes } from '../parts/diff.tsx';
import { Icon } from '../parts/icon.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { Trouble, Warnings } from '../parts/problem.tsx';
import { Badge, Facts, Mark } from '../parts/status.tsx';
import { Tabs } from '../parts/tabs.tsx';
import { Fold, Plain } from '../parts/text.tsx';
import { changesIn, editsIn } from '../patch.ts';
import { here, Link, withQuery } from '../router.tsx';
import { Fork, Steer } from './actions.tsx';

function Call({ call: { tool, args, ok, code, output } }: { call: ToolCall }): ReactNode {
  const subject = Object.values(isObject(args) ? args : {}).find((value) => typeof value === 'string') ?? '';
  const summary = (
    <>
      <Mark status={ok ? 'succeeded' : 'failed'} />
      <b className="mono">{tool}</b>
      <span className="mono dim line grow">{legible(subject.slice(0, 200))}</span>
      {code && <code>{code}</code>}
    </>
  );
  return (
    <Fold summary={summary}>
      <Plain value={args} />
      <Plain value={output} />
    </Fold>
  );
}

function tabsOf({
  kind,
  report,
  written,
  value,
  calls,
  prompt,
  diff,
  decisions,
  script,
  log,
}: StepView): Record<string, ReactNode> {
  const text = written ?? report;
  const edits = editsIn(calls);
  const decided = decisions.map(({ kind: what, by, at, feedback, value: answer }, index) => (
    <section key={index} className="stack">
      <Facts>{[<b key="what">{what}</b>, `by ${by}`, new Date(at).toLocaleString()]}</Facts>
      {(feedback ?? answer) !== undefined && <Plain value={feedback ?? answer ?? null} />}
    </section>
  ));
  return {
    Report: text && (kind === 'agent' ? <Markdown text={text} /> : <Plain value={text} />),
    Value: value !== undefined && value !== null && value !== report && <Plain value={value} />,
    Tools: calls.length > 0 && calls.map((call, at) => <Call key={at} call={call} />),
    Diff: (diff || edits.length > 0) && (
      <>
        <h3 className="caption">{diff ? 'As its gate showed them' : 'What its file tools wrote'}</h3>
        <Changes changes={diff ? changesIn(diff) : edits} />
      </>
    ),
    Context: prompt && <Plain value={prompt} />,
    Script: script && <Plain value={script.text} />,
    Log: log && log.length > 0 && <Plain value={log.join('\n')} />,
    Decisions: decided.length > 0 && <div className="stack">{decided}</div>,
  };
}

function Siblings({ at, count, previous, next }: StepView['siblings']): ReactNode {
  const arrow = (step: string | undefined, name: 'left' | 'right', label: string): ReactNode =>
    step && (
      <Link className="button quiet" to={here({ step })} aria-label={label}>
        <Icon name={name} />
      </Link>
    );
  return (
    <span className="siblings dim">
      {arrow(previous, 'left', 'Previous')} {at + 1} of {count} {arrow(next, 'right', 'Next')}
    </span>
  );
}

export function Step({ run, address, pauseMs }: { run: RunView; address: string; pauseMs: number }): ReactNode {
  const { data: step, problem } = useApi<StepView>(withQuery(`/runs/${run.run}/step`, { step: address }), pauseMs);
  const head = useRef<HTMLElement>(null);
  // On a phone the panel is out of sight of the step that was chosen.
  useEffect(() => {
    head.current?.scrollIntoView({ block: 'nearest' });
  }, []);
  return (
    <>
      <header className="panel-head" ref={head}>
        <h2 className="mono line">{address}</h2>
        <span className="grow">{step && <Badge status={step.status} />}</span>
        {step && step.siblings.count > 1 && <Siblings {...step.siblings} />}
        <Link className="button quiet" to={here({ step: undefined, tab: undefined })} aria-label="Close the step">
          <Icon name="close" />
        </Link>
      </header>
      <div className="summary stack">
        <Trouble problem={problem ?? step?.error} />
        {step && (
          <div className="buttons">
            <div className="grow">
              <Facts>
                {[
                  step.kind,
                  step.phase,
                  step.result && `result ${step.result}`,
                  step.doing,
                  span(step.duration_ms),
                  spent(step.usage),
                  tokens(step.usage),
                  step.attempts > 1 && `${step.attempts} attempts`,
                  step.reused && 'reused',
                ]}
              </Facts>
            </div>
            {step.status === 'running' && step.kind === 'agent' && <Steer run={run.run} at={address} />}
            {run.status !== 'running' && <Fork run={run.run} from={address} />}
          </div>
        )}
        <Warnings texts={step?.warnings ?? []} />
      </div>
      {step && <Tabs param="tab" tabs={tabsOf(step)} />}
    </>
  );
}
