import type { HoldView, RunSummary } from '../journal/views.ts';
import { code, collapsed, fenced, fitted } from '../tools/github/markdown.ts';
import { paragraphs } from './reports.ts';

/** What became of a run's changes. */
export interface Delivery {
  /** A sentence with the link. */
  link?: string;
  problem?: string;
}

const FULLY_SHOWN = 10;
const NEW_SECRET = `Add it as a secret of the repository, run ${code('heddle init --github')}, and commit the file if it changes.`;
/** What is put right in another way here than on a laptop. */
const ADVICE: [RegExp, string][] = [
  [/^RUN-006/, `On GitHub a model needs its key. ${NEW_SECRET}`],
  [/^RUN-003.*secret/i, NEW_SECRET],
  [/^RUN-002: Invalid inputs/, `Give the inputs as JSON: ${code('/heddle NAME --args {"INPUT": "VALUE"}')}`],
  [/^COMP-001: There is no workflow/, `Workflows come from the default branch. ${code('/heddle')} lists the commands.`],
];

/** The project words its advice for a terminal. */
function forComments(message: string): string {
  return message
    .replace(/heddle (approve|reject) issue-[\w-]+/g, '/heddle $1 gate')
    .replace(/heddle (answer|resume|cancel) issue-[\w-]+/g, '/heddle $1')
    .replace('"heddle fork" runs', '"/heddle NAME" runs');
}

/** Its first line says what is wrong. The rest is often a command's output, which a comment above has already. */
function failure({ code: name, message }: { code: string; message: string }, cut: (text: string) => string): string {
  const [first = '', ...rest] = forComments(message).trimEnd().split('\n');
  return paragraphs(
    fenced(cut(`${name}: ${first}`)),
    rest.length > 0 && collapsed('more', fenced(cut(rest.join('\n')))),
  );
}

function waysPast({ kind, address }: HoldView): string[] {
  const at = `--at ${/\s/.test(address) ? `"${address}"` : address}`;
  if (kind === 'ask') return [`/heddle answer VALUE ${at}`];
  if (kind === 'human_gate' || kind === 'merge')
    return [`/heddle approve gate ${at}`, `/heddle reject gate ${at} --feedback TEXT`];
  return [
    kind === 'budget'
      ? '/heddle resume --budget USD'
      : `/heddle resume${kind === 'needs_input' ? ' --feedback TEXT' : ''}`,
  ];
}

/** Each command in a block of its own, which GitHub gives a button to copy it. */
function holdText(hold: HoldView, cut: (text: string) => string): string {
  const { address, message, report, diff, schema, approvers } = hold;
  return paragraphs(
    `**${code(address || 'run')}**${approvers ? `, which only ${approvers.map(code).join(', ')} may decide` : ''}`,
    cut(message).replace(/^/gm, '> '),
    report && fenced(cut(report)),
    diff && collapsed('changes so far', fenced(cut(diff), 'diff')),
    schema && schema.type !== 'string' && `The answer's type: ${code(cut(JSON.stringify(schema)))}`,
    ...waysPast(hold).map((command) => fenced(command)),
  );
}

function stateOf({ status, holds }: RunSummary): string {
  if (holds.some(({ kind }) => kind === 'human_gate' || kind === 'merge')) return 'is awaiting approval';
  if (holds.length > 0) return 'is awaiting input';
  const states = { succeeded: 'is complete', failed: 'has failed', cancelled: 'was cancelled', running: 'is running' };
  return status === 'held' || status === 'interrupted' ? 'is paused' : states[status];
}

/** Where a run stands, and what a person can do about it. It mentions nobody. */
export function standing(summary: RunSummary, { link, problem }: Delivery, remark?: string): string {
  const { workflow, run, holds, error, reason, usage, outputs, status } = summary;
  const cost = usage.usd === null ? 'an unknown amount' : `$${usage.usd.toFixed(2)}`;
  const others = holds.slice(FULLY_SHOWN).map(({ address }) => address);
  const shownOutputs = Object.entries(outputs).filter(
    ([, value]) => JSON.stringify(value).length < 200 && value !== null,
  );
  return fitted((cut) =>
    paragraphs(
      `${code(workflow)} ${stateOf(summary)}.${link ? ` ${link}` : ''}`,
      remark,
      problem && `Its changes could not be delivered:\n\n${fenced(problem)}`,
      error && failure(error, cut),
      status === 'failed' && `${code('/heddle resume')} tries again what failed.`,
      reason && fenced(cut(reason)),
      shownOutputs.length > 0 &&
        collapsed('outputs', fenced(cut(JSON.stringify(Object.fromEntries(shownOutputs), null, 2)), 'json')),
      ...holds.slice(0, FULLY_SHOWN).map((hold) => holdText(hold, cut)),
      others.length > 0 && `It also waits at:\n\n${fenced(cut(others.join('\n')))}`,
      `<sub>${code(run)} has spent ${cost}.</sub>`,
    ),
  );
}

export function refusal(message: string): string {
  const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1];
  return fitted((cut) => paragraphs('Nothing was done.', fenced(cut(forComments(message))), advice));
}
