import { columns } from '../outlets.ts';
import { bold, cyan, dim, green, printable, red } from '../style.ts';
import { count, wrap } from '../text.ts';

/** Of a longer diff only the start is shown, until a person asks for all of it. */
export const DIFF_LINES = 200;
const MOST_LINES = 100_000;
const TAIL_CHARACTERS = 20_000;

function linesOf(text: string): string[] {
  return printable(text).trimEnd().split('\n');
}

/** The head and the tail of a text that has more lines than anyone reads, or than fit in memory once they are styled. */
function shownLines(text: string): string[] {
  const head = text.split('\n', MOST_LINES + 1);
  if (head.length <= MOST_LINES) return linesOf(text);
  return [
    ...linesOf(head.slice(0, MOST_LINES / 2).join('\n')),
    '… cut here; --json prints all …',
    ...linesOf(text.slice(-TAIL_CHARACTERS)),
  ];
}

/** The bar sets quoted text apart from Heddle's own words. */
function barred(line: string): string {
  return `  ${dim('│')} ${line}`.trimEnd();
}

export function quoteLines(text: string): string[] {
  return shownLines(text).map(barred);
}

/** Markdown, wrapped and lightly coloured. Every character of it stays. */
export function reportLines(text: string): string[] {
  const width = Math.min(columns(), columns(2)) - 5;
  let fenced = false;
  return shownLines(text).flatMap((line) => {
    if (line.startsWith('```')) fenced = !fenced;
    if (fenced || line.startsWith('|')) return barred(line);
    return wrap(line, width).map((part) =>
      barred(/^#+ /.test(line) ? bold(part) : part.replace(/`[^`]+`/g, cyan).replace(/\*\*[^*]+\*\*/g, bold)),
    );
  });
}

export function diffLines(diff: string, limit = Infinity): string[] {
  const totals = { files: 0, '+': 0, '-': 0 };
  let inHunk = false;
  const lines = linesOf(diff).flatMap((line) => {
    if (line.startsWith('diff --git ')) {
      inHunk = false;
      totals.files += 1;
      return bold(/^diff --git a\/(.*) b\/\1$/.exec(line)?.[1] ?? line);
    }
    inHunk ||= line.startsWith('@@');
    if (!inHunk) return /^(index|---|\+\+\+) /.test(line) ? [] : dim(line);
    const [sign] = line;
    if (sign !== '+' && sign !== '-') return sign === '@' ? cyan(line) : line;
    totals[sign] += 1;
    return (sign === '+' ? green : red)(line);
  });
  return [
    `  ${count(totals.files, 'file')} changed, ${green(`+${totals['+']}`)} ${red(`-${totals['-']}`)}`,
    ...lines.slice(0, limit).map(barred),
    ...(lines.length > limit ? [dim(`  … ${count(lines.length - limit, 'more line')}; heddle show prints all.`)] : []),
  ];
}
