import type { JournalEntry, RunEvent } from '../../journal/events.ts';
import type { Batch } from '../../journal/records.ts';
import { sha256 } from '../../program/digest.ts';
import { HeddleError } from '../../program/errors.ts';
import { pack, referencesIn, unpack } from '../packing.ts';
import type { Query } from './connection.ts';

const PAGE_EVENTS = 500;
const PAGE_CHARACTERS = 1 << 20;

/** The number of the run `$1`. */
export const NUMBER = '(SELECT number FROM heddle.runs WHERE run = $1)';

export async function paperOf(query: Query, run: string, name: string): Promise<string | undefined> {
  const sql = `SELECT text FROM heddle.papers WHERE number = ${NUMBER} AND name = $2`;
  return (await query<{ text: string }>(sql, run, name))[0]?.text;
}

/** The rows for some events, each line a hash and an event. Their large values are added to `papers`. */
export function rowsOf(entries: Batch['entries'], papers: Map<string, string>): { lasts: number[]; texts: string[] } {
  const keep = (value: string): string => {
    const hash = sha256(value);
    papers.set(hash, value);
    return hash;
  };
  const rows = { lasts: [] as number[], texts: [] as string[] };
  for (let from = 0; from < entries.length; from += PAGE_EVENTS) {
    const some = entries.slice(from, from + PAGE_EVENTS);
    rows.lasts.push(some.at(-1)?.event.seq as number);
    rows.texts.push(some.map(({ hash, json }) => `${hash} ${pack(json, keep)}`).join('\n'));
  }
  return rows;
}

async function restored(query: Query, run: string, packed: string): Promise<string> {
  const values = new Map<string, string>();
  for (let wanted = referencesIn(packed); wanted.length > 0; ) {
    const sql = `SELECT name, text FROM heddle.papers WHERE number = ${NUMBER} AND name = ANY($2)`;
    const found = await query<{ name: string; text: string }>(sql, run, wanted);
    for (const { name, text } of found) values.set(name, text);
    wanted = found.flatMap(({ text }) => referencesIn(text));
  }
  return unpack(packed, (hash) => {
    const value = values.get(hash);
    if (value === undefined) throw new HeddleError('STORE-001', `A value of the run ${run} is gone from PostgreSQL.`);
    return value;
  });
}

export async function* entriesOf(query: Query, run: string, afterSeq = 0): AsyncIterable<JournalEntry[]> {
  const sql = `SELECT last, lines FROM heddle.events WHERE number = ${NUMBER} AND last > $2 ORDER BY last LIMIT 100`;
  for (let after = afterSeq; ; ) {
    const rows = await query<{ last: number; lines: string }>(sql, run, after);
    if (rows.length === 0) return;
    let page: JournalEntry[] = [];
    let characters = 0;
    for (const { last, lines } of rows) {
      for (const line of lines.split('\n').slice(after - last)) {
        if (page.length === PAGE_EVENTS || characters > PAGE_CHARACTERS) {
          yield page;
          [page, characters] = [[], 0];
        }
        const space = line.indexOf(' ');
        const json = await restored(query, run, line.slice(space + 1));
        page.push({ hash: line.slice(0, space), event: JSON.parse(json) as RunEvent });
        characters += json.length;
      }
      after = last;
    }
    yield page;
  }
}
