import { type ReactNode, type SubmitEvent, useEffect, useState } from 'react';
import type { OpenHold, Order } from '../../src/server/views.ts';
import { useOrder } from '../api.ts';
import { Fields, filledIn, submitOnControlEnter, textIn } from '../parts/fields.tsx';
import { Trouble } from '../parts/problem.tsx';

/** The next hold appears where the last one was, and must not take a click that was meant for that. */
const UNARMED_MS = 600;

const BUDGET_KEYS = { usd: 'USD', tokens: 'tokens', minutes: 'minutes', agent_turns: 'agent turns' };

function NewTotal(): ReactNode {
  return (
    <div className="pair">
      <input name="total" type="number" min="0" step="any" required aria-label="New total" placeholder="New total" />
      <select name="unit" aria-label="Unit">
        {Object.entries(BUDGET_KEYS).map(([key, words]) => (
          <option key={key} value={key}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

function hintFor({ repeats }: OpenHold, hasWords: boolean): string {
  if (!repeats) return 'Rejecting may end the run.';
  return hasWords ? 'Rejecting runs the step again.' : 'Rejecting with no feedback may end the run.';
}

export function Decision({ run, hold }: { run: string; hold: OpenHold }): ReactNode {
  const { kind, address: at, fields } = hold;
  const { send, busy, problem } = useOrder();
  const draft = `draft ${run} ${at} ${kind}`;
  const [feedback, setFeedback] = useState(sessionStorage.getItem(draft) ?? '');
  // The words are still there after a look at another step.
  useEffect(() => sessionStorage.setItem(draft, feedback), [draft, feedback]);
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setArmed, UNARMED_MS, true);
    return () => clearTimeout(timer);
  }, []);
  const disabled = busy || !armed;
  const isGate = kind === 'human_gate' || kind === 'merge';

  function orderIn(form: HTMLFormElement): Order {
    if (kind === 'ask') return { action: 'answer', run, at, filled: filledIn(form, fields) };
    const budget = kind === 'budget' ? { [textIn(form, 'unit')]: Number(textIn(form, 'total')) } : undefined;
    return { action: 'resume', run, feedback, budget };
  }
  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    // No shortcut decides a gate: words that are typed there may be an objection.
    if (!disabled && !isGate) void send(orderIn(event.currentTarget));
  }
  const decide = (action: 'approve' | 'reject') => (): void => void send({ action, run, at, feedback });
  const hasWords = feedback.trim() !== '';
  const label = isGate ? 'Feedback' : 'Reply';
  return (
    <form className="decision stack" onSubmit={submit} onKeyDown={submitOnControlEnter}>
      {kind === 'ask' && <Fields fields={fields} />}
      {kind === 'budget' && <NewTotal />}
      {kind !== 'ask' && kind !== 'budget' && (
        <textarea
          aria-label={label}
          placeholder={`${label} for the agent (optional)`}
          rows={2}
          value={feedback}
          onChange={({ target }) => setFeedback(target.value)}
        />
      )}
      <Trouble problem={problem} />
      <div className="buttons">
        {isGate ? (
          <>
            <small className="grow dim">{hintFor(hold, hasWords)}</small>
            <button type="button" className="danger" disabled={disabled} onClick={decide('reject')}>
              {hasWords ? 'Reject with feedback' : 'Reject'}
            </button>
            <button type="button" className="primary" disabled={disabled} onClick={decide('approve')}>
              Approve
            </button>
          </>
        ) : (
          <button type="submit" className="primary" disabled={disabled}>
            {kind === 'ask' ? 'Answer' : 'Resume'}
          </button>
        )}
      </div>
    </form>
  );
}
