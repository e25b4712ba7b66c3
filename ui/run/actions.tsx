import { type ReactNode, type SubmitEvent, useRef } from 'react';
import type { Order, RunView } from '../../src/server/views.ts';
import { useOrder } from '../api.ts';
import { submitOnControlEnter, textIn } from '../parts/fields.tsx';
import { Trouble } from '../parts/problem.tsx';
import { go } from '../router.tsx';

interface ActionProps {
  label: string;
  explanation: string;
  /** The label of a text box, where the order takes words. */
  asks?: string;
  tone?: 'primary' | 'danger';
  order: (words: string) => Order;
}

/** A button, and the dialog in which its order is confirmed. */
function Action({ label, explanation, asks, tone = 'primary', order }: ActionProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const { send, busy, problem } = useOrder();
  async function confirm(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    const wanted = order(textIn(form, 'words'));
    const run = busy ? undefined : await send(wanted);
    if (!run) return;
    form.reset();
    dialog.current?.close();
    if (wanted.action === 'fork') go(`/runs/${run}`);
  }
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        {label}
      </button>
      <dialog ref={dialog} aria-label={label}>
        <form className="stack" onSubmit={(event) => void confirm(event)} onKeyDown={submitOnControlEnter}>
          <h2>{label}</h2>
          <p className="dim">{explanation}</p>
          {asks && <textarea name="words" rows={3} aria-label={asks} placeholder={asks} required />}
          <Trouble problem={problem} />
          <div className="buttons">
            <button type="button" onClick={() => dialog.current?.close()}>
              Back
            </button>
            <button type="submit" className={tone} disabled={busy}>
              {label}
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}

export function Steer({ run, at }: { run: string; at?: string }): ReactNode {
  const explanation = `${at ? `The agent at ${at}` : 'The working agent'} gets your words before its next model call.`;
  return (
    <Action
      label="Steer"
      explanation={explanation}
      asks="Instructions"
      order={(text) => ({ action: 'steer', run, text, at })}
    />
  );
}

export function Fork({ run, from }: { run: string; from?: string }): ReactNode {
  const explanation = `Starts a new run on today's files, and reuses each unchanged step${from ? ` before ${from}` : ''}. Gates are asked again.`;
  return (
    <Action
      label={from ? 'Fork from here' : 'Fork'}
      explanation={explanation}
      order={() => ({ action: 'fork', run, from })}
    />
  );
}

export function RunActions({ run: { run, status } }: { run: RunView }): ReactNode {
  const isOpen = status === 'running' || status === 'held' || status === 'interrupted';
  const resumes = status === 'failed' ? 'Tries what failed again.' : 'Goes on from where the run stopped.';
  return (
    <>
      {(status === 'failed' || status === 'interrupted') && (
        <Action
          label="Resume"
          explanation={`${resumes} Finished work is not repeated.`}
          order={() => ({ action: 'resume', run })}
        />
      )}
      {isOpen && <Steer run={run} />}
      {status !== 'running' && <Fork run={run} />}
      {isOpen && (
        <Action
          label="Cancel run"
          explanation="Stops the run for good. Files that it changed stay as they are."
          tone="danger"
          order={() => ({ action: 'cancel', run })}
        />
      )}
    </>
  );
}
