import type { OutputField } from '../program/program.ts';

const MARKER = /<!--\s*(\/?)section:(\w+)\s*-->/g;

function ask(field: OutputField): string {
  const hints = [
    field.description,
    field.title ? 'One line: the title.' : '',
    field.type === 'table' ? `A Markdown table with the header ${row(field.columns)}` : '',
    field.required ? '' : 'Optional: leave out the section and its markers if there is nothing to say.',
  ];
  const hint = hints.filter(Boolean).join(' ') || field.heading;
  return `<!-- section:${field.name} -->\n(${hint})\n<!-- /section:${field.name} -->`;
}

export function sectionsPrompt(fields: OutputField[]): string {
  const rules =
    'Write your report as these sections, each between its exact markers. Headings are added for you, and text ' +
    'outside the markers is discarded. Put no HTML comment inside a section.';
  return [rules, ...fields.map(ask)].join('\n\n');
}

/** The sections that have both their markers. Of two with one name, the later stands. */
export function parseSections(text: string): Map<string, string> {
  const sections = new Map<string, string>();
  let open: { name: string; from: number } | undefined;
  for (const match of text.matchAll(MARKER)) {
    const [marker, closes, name = ''] = match;
    if (closes && open?.name === name) sections.set(name, text.slice(open.from, match.index));
    open = closes ? undefined : { name, from: match.index + marker.length };
  }
  return sections;
}

export function withoutMarkers(text: string): string {
  return text.replace(MARKER, '').trim();
}

function row(cells: string[]): string {
  return `| ${cells.join(' | ')} |`;
}

function firstRow(table: string): string[] {
  const [line = ''] = table.split('\n', 1);
  return line
    .trim()
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/);
}

function faultOf(field: OutputField, body: string): string | undefined {
  if (body === '') return field.required ? 'is missing or empty' : undefined;
  if (body.includes('<!--')) return 'holds an HTML comment';
  if (field.type === 'table' && firstRow(body).length !== field.columns.length) {
    return `is not a table with the header ${row(field.columns)}`;
  }
  return undefined;
}

/** The declared sections that have a body, made inert, and what is wrong with the whole. */
export function checkSections(
  declared: OutputField[],
  given: Map<string, string>,
): { fields: Record<string, string>; faults: string[] } {
  const kept: [string, string][] = [];
  const faults: string[] = [];
  for (const field of declared) {
    const body = (given.get(field.name) ?? '').replaceAll('\r\n', '\n').trim();
    const fault = faultOf(field, body);
    if (fault) faults.push(`The section "${field.name}" ${fault}.`);
    if (body) kept.push([field.name, body.replaceAll('<!--', '&lt;!--')]);
  }
  const names = declared.map(({ name }) => name);
  for (const name of given.keys()) {
    if (!names.includes(name)) faults.push(`There is no section "${name}"; the sections are ${names.join(', ')}.`);
  }
  return { fields: Object.fromEntries(kept), faults };
}

/** Rows that came without a header get the declared one. */
function headed(table: string, columns: string[]): string {
  const [, second = ''] = table.split('\n', 2);
  const hasHeader = second.includes('-') && /^[\s|:-]+$/.test(second);
  if (hasHeader || firstRow(table).length !== columns.length) return table;
  return [row(columns), row(columns.map(() => '---')), table].join('\n');
}

function render(field: OutputField, body: string): string {
  if (field.title) return `# ${body.replace(/^#+ +/, '')}`;
  const content = field.type === 'table' ? headed(body, field.columns) : body;
  const shown = field.collapsed
    ? `<details>\n<summary>${field.heading}</summary>\n\n${content}\n\n</details>`
    : content;
  return `## ${field.heading}\n\n${shown}`;
}

export function renderSections(declared: OutputField[], fields: Record<string, string>): string {
  return declared
    .toSorted((a, b) => Number(b.title) - Number(a.title))
    .flatMap((field) => (Object.hasOwn(fields, field.name) ? [render(field, fields[field.name] ?? '')] : []))
    .join('\n\n');
}
