import type { Diagnostic } from '../../program/errors.ts';
import type { CatalogEntry } from '../../project/api.ts';
import { EXIT, flag, type Invocation, isOn, misuse } from '../invocation.ts';
import { present } from '../output.ts';
import { cyan, dim, red } from '../style.ts';
import { count, headline, pad, section, table } from '../text.ts';
import { annotation } from '../views/annotation.ts';
import { diagnosticLines } from '../views/diagnostics.ts';
import { mark } from '../views/status.ts';

function catalogLines(entries: CatalogEntry[], command: string): string[] {
  const width = entries.reduce((widest, { name }) => Math.max(widest, name.length), 0);
  const row = ({ name, description, broken }: CatalogEntry): string[] => [
    pad(cyan(name), width),
    broken ? red(`Broken. See: heddle check ${name}`) : headline(description, 200),
  ];
  return [
    ...section('This project', table(entries.filter(({ builtin }) => !builtin).map(row))),
    ...section('Built in', table(entries.filter(({ builtin }) => builtin).map(row))),
    '',
    dim(`${command} NAME --help shows a workflow's inputs.`),
  ].slice(1);
}

export async function list(invocation: Invocation): Promise<void> {
  const entries = await (await invocation.project()).list();
  present(invocation, entries, () => catalogLines(entries, invocation.name === 'wf' ? 'wf' : 'heddle run'));
}

function tally(diagnostics: Diagnostic[]): string {
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  if (diagnostics.length === 0) return `${mark('succeeded')} No faults found.`;
  const totals = `${count(errors, 'error')}, ${count(diagnostics.length - errors, 'warning')}`;
  return `${mark(errors > 0 ? 'failed' : 'succeeded')} ${totals}.`;
}

export async function check(invocation: Invocation): Promise<number> {
  const project = await invocation.project();
  const format = flag(invocation, 'format') ?? 'text';
  if (format !== 'text' && format !== 'github') throw misuse(`"${format}" is no format. Use text or github.`);
  const diagnostics = await project.check(invocation.words, { strict: isOn(invocation, 'strict') });
  const checkout = process.env.GITHUB_WORKSPACE;
  const linesOf = format === 'text' ? diagnosticLines : (one: Diagnostic) => annotation(one, project.root, checkout);
  present(invocation, { diagnostics }, () => [...diagnostics.flatMap(linesOf), tally(diagnostics)]);
  return diagnostics.some(({ severity }) => severity === 'error') ? EXIT.failed : EXIT.ok;
}

export async function lock(invocation: Invocation): Promise<void> {
  const pinned = await (await invocation.project()).lock();
  present(invocation, { pinned }, () => [
    `${mark('succeeded')} Wrote .heddle/heddle.lock, with MCP servers' tools, agents' tool sets and ${count(pinned.length, 'remote workflow')}.`,
    ...table(pinned.map(({ target, commit }) => [target, dim(commit.slice(0, 12))])),
  ]);
}

export async function types(invocation: Invocation): Promise<void> {
  const file = await (await invocation.project()).types();
  present(invocation, { file }, () => [`${mark('succeeded')} Wrote ${file}`]);
}
