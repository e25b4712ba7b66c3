import type { RunDetail } from '../../journal/views.ts';
import type { Progress } from '../drive.ts';
import { columns, errorStream, printableOn } from '../outlets.ts';
import { dim } from '../style.ts';
import { count, dotted, duration } from '../text.ts';
import { openingLines, progressLine } from '../views/events.ts';
import { spending } from '../views/status.ts';
import { indented, inTreeOrder, lineage, phasedLines, type Row } from '../views/tree.ts';
import { clear, elapsed, hear, openBoard, record } from './board.ts';
import { openSpeech } from './speech.ts';

const FRAME_MS = 80;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** The most rows that one finished step leaves on screen. */
const KEPT_ROWS = 40;

const [HIDE_CURSOR, SHOW_CURSOR] = ['\x1b[?25l', '\x1b[?25h'];
/** A line that wrapped would spoil the count of lines to erase. */
const [NO_WRAP, WRAP] = ['\x1b[?7l', '\x1b[?7h'];

/** Where there is no room for all, rows that need attention stay with their parents; then the outermost and newest. */
export function fitting(rows: Row[], room: number): Row[] {
  if (rows.length <= room) return rows;
  const isNotable = (row: Row): boolean => !/succeeded|skipped/.test(row.status) || row.warnings.length > 0;
  const outermostFirst = (a: Row, b: Row): number => a.address.split('/').length - b.address.split('/').length;
  const kept = new Set<string>();
  for (const { address } of [...rows.filter(isNotable), ...rows.toReversed().toSorted(outermostFirst)]) {
    const missing = lineage(address).filter((above) => !kept.has(above));
    if (kept.size + missing.length <= room) for (const above of missing) kept.add(above);
    if (kept.size === room) break;
  }
  return rows.filter(({ address }) => kept.has(address));
}

/** Draws the open steps below the finished ones, which scroll away. `past` is a run that is being taken up again. */
export function liveProgress(past?: RunDetail, speaks = false): Progress {
  const stderr = errorStream();
  const board = openBoard(past);
  const speech = speaks ? openSpeech() : undefined;
  const opened = Date.now();
  let finished: string[] = [];
  let nameWidth = 14;
  let drawn = 0;
  let timer: NodeJS.Timeout | undefined;

  function treeLines(all: Row[], room: number, spinner?: string): string[] {
    const rows = speech ? all.filter(({ kind, address }) => kind !== 'ask' || address.includes('/')) : all;
    const shown = fitting(rows, room);
    nameWidth = Math.min(32, Math.max(nameWidth, ...shown.map(({ address }) => indented(address).length)));
    const lines = phasedLines(shown, { nameWidth, width: columns(2), spinner });
    return shown.length < rows.length
      ? [...lines, dim(`    … and ${count(rows.length - shown.length, 'more step')}`)]
      : lines;
  }

  function draw(live: string[]): void {
    const erase = `\r${drawn > 0 ? `\x1b[${drawn}A` : ''}\x1b[J`;
    const text = (lines: string[]): string => printableOn(2, lines.map((line) => `${line}\n`).join(''));
    stderr.write(`${erase}${text(finished)}${NO_WRAP}${text(live)}${WRAP}`);
    finished = [];
    drawn = live.length;
  }

  function frame(): void {
    const now = Date.now();
    const said = speech?.open().slice(-((stderr.rows || 24) >> 1)) ?? [];
    const room = Math.max(1, (stderr.rows || 24) - 5 - said.length);
    const rows = inTreeOrder(Array.from(board.rows.values(), (row) => ({ ...row, duration_ms: elapsed(row, now) })));
    const tree = treeLines(rows, room, SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length]);
    const total = dotted([duration((past?.duration_ms ?? 0) + now - opened), spending(board.usage), 'Ctrl-C to stop']);
    draw([...said, ...tree.flatMap((line) => line.split('\n', 1)).slice(0, room + 1), '', dim(`  ${total}`)]);
  }

  const showCursor = (): void => void stderr.write(SHOW_CURSOR);
  return {
    onText(text, address) {
      const lines = speech?.hear(text, address);
      if (lines) finished.push(...lines);
      else hear(board, text, address);
    },
    onEvent(event, run) {
      if (!timer) {
        timer = setInterval(frame, FRAME_MS);
        stderr.write(HIDE_CURSOR);
        process.once('exit', showCursor);
      }
      if (event.type === 'run.started') finished.push(...openingLines(event.start), '');
      if (event.type === 'run.resumed' && event.notices) finished.push(...progressLine(event, run), '');
      finished.push(...(speech?.record(event) ?? []));
      record(board, event);
      if (event.type === 'step.routed' && event.frame === '') finished.push(...treeLines(clear(board), KEPT_ROWS));
    },
    close() {
      if (!timer) return;
      clearInterval(timer);
      finished.push(...treeLines(clear(board), KEPT_ROWS));
      draw([]);
      process.off('exit', showCursor);
      showCursor();
    },
  };
}
