import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, type } from 'node:os';
import { chartOf } from './chart.js';
import { figure, verdictOf } from './measure.js';

const DOCS = new URL('../../docs/', import.meta.url);
const GENERATED = /(<!-- npm run bench -- --write: from here -->\n)[^]*(\n<!-- to here -->)/;

function table(head, rows) {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function cellText(cell) {
  if (!cell) return '';
  return cell.over ? `over ${figure(cell.over)}` : figure(cell.ms);
}

function peersTable({ workloads, columns }) {
  const row = (title, text) => [title, ...columns.map(text)];
  return table(
    row('Milliseconds', ({ title }) => title),
    [
      ...workloads.map(([name, title]) => row(title, ({ cells }) => cellText(cells[name]))),
      row('Memory of the cold run, MB', ({ cells }) => (cells.cold.peakMb ? figure(cells.cold.peakMb) : '')),
      row('Syncs each step', ({ syncs }) => (syncs ? 'yes' : 'no')),
      row('Version', ({ version = '' }) => version),
    ],
  );
}

function targetRow(row) {
  const { what, value, unit, limit, basis } = row;
  const target = `${figure(limit)} ${unit}${basis ? `: ${basis}` : ''}`;
  return [what, `${figure(value)} ${unit}`, target, verdictOf(row) === 'met' ? 'met' : '**missed**'];
}

export function writePage(peers, rows) {
  const [targets, others] = [true, false].map((wanted) => rows.filter((row) => (verdictOf(row) !== '') === wanted));
  const parts = [
    `Measured with Node ${process.versions.node} on ${type()}, with ${availableParallelism()} cores (${cpus()[0].model.trim()}).`,
    '## Beside other engines',
    '![The time of each engine on each workload](performance.svg)',
    peersTable(peers),
    '## Targets',
    table(['What', 'Heddle', 'At most', 'Verdict'], targets.map(targetRow)),
    '## Floors and other figures',
    table(
      ['What', 'Measured'],
      others.map(({ what, value, unit, basis }) => [what, `${figure(value)} ${unit}${basis ? ` (${basis})` : ''}`]),
    ),
  ];
  const page = new URL('performance.md', DOCS);
  const text = readFileSync(page, 'utf8').replace(GENERATED, (_, from, to) => `${from}\n${parts.join('\n\n')}\n${to}`);
  writeFileSync(page, text);
  writeFileSync(new URL('performance.svg', DOCS), chartOf(peers));
}
