import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { floods, fuzzing, soup } from '../../../test/fuzz.fixture.ts';
import { emptyFrontier, link, rootOf } from '../../journal/chain.ts';
import { signingKey } from '../../store/key.ts';
import { scratchFolder, scriptOf } from '../../store/scratch.fixture.ts';
import { openStore } from '../../store/sqlite.ts';
import { assembleProject } from '../project.ts';
import { eventLine, sealLine } from './trace.ts';

const WORKFLOWS = {
  say: 'inputs: [{name: word}]\noutputs: [say]\nsteps: [{name: say, inputs: {word: input.word}, decide: word}]',
  middle: `inputs: [{name: words, type: "string[]"}]
steps: [{name: each, for_each: {items: input.words, as: word}, workflow: say, args: {word: "{{ word }}"}}]`,
  whole: `steps:
  - {name: a, workflow: say, args: {word: "café \\u2028 line"}}
  - {name: b, workflow: middle, args: {words: [one, two, three]}}`,
  shaky: 'steps: [{name: try, invoke: {tool: shaky}}]',
  retrying: 'steps: [{name: call, workflow: shaky, retry: {attempts: 2}}, {name: sure, ask: Go on?}]',
  gated: 'steps: [{name: sure, ask: Go on?}]',
  waiting: 'steps: [{name: call, workflow: gated}]',
};

function workshop({ failures = 0, wrap = (store) => store } = {}) {
  const [cwd, home] = [scratchFolder(), scratchFolder()];
  mkdirSync(join(cwd, '.heddle/workflows'), { recursive: true });
  for (const [name, text] of Object.entries(WORKFLOWS))
    writeFileSync(join(cwd, `.heddle/workflows/${name}.yaml`), text);
  const shaky = { run: () => (failures-- > 0 ? Promise.reject(new Error('Not yet.')) : 'fine') };
  const project = assembleProject(
    { cwd, env: { HEDDLE_HOME: home, PATH: process.env.PATH }, tools: { shaky } },
    { store: wrap(openStore(home)) },
  );
  onTestFinished(() => project.close());
  const file = join(cwd, 'proof.txt');
  const verifyText = (text, options) => {
    writeFileSync(file, text);
    return project.verify(file, options);
  };
  const trace = async (run) => {
    const lines = [];
    for await (const line of project.trace(run)) lines.push(line);
    return lines;
  };
  return { project, home, file, trace, verifyText, verifyLines: (lines) => verifyText(`${lines.join('\n')}\n`) };
}

async function traced() {
  const shop = workshop();
  const { run } = await shop.project.run('whole');
  return { ...shop, run, lines: await shop.trace(run) };
}

/** Writes the hashes anew, as anyone can who has no key. */
function rehashed(lines) {
  const heads = new Map();
  return lines.map((line) => {
    const { event } = JSON.parse(line);
    if (!event) return line;
    heads.set(event.frame, link(heads.get(event.frame) ?? '', JSON.stringify(event)));
    return eventLine(JSON.stringify(event), heads.get(event.frame));
  });
}

describe('a trace', () => {
  test('or a receipt with anything spliced in gets a verdict, and never a good one', async () => {
    const { project, run, lines, verifyText } = await traced();
    const texts = fc.constantFrom(lines.join('\n'), JSON.stringify(await project.receipt(run, { frame: 'a#1' })));
    const signs = soup(['"', '{', '}', '[', ',', ':', 'null', '1e999', '\\', '"seal":', '"frame":""', '0']);
    const property = fc.asyncProperty(texts, fc.nat(), fc.nat(80), signs, async (text, place, cut, spliced) => {
      const at = place % text.length;
      const changed = text.slice(0, at) + spliced + text.slice(at + cut);
      fc.pre(changed.replace(/\s/g, '') !== text.replace(/\s/g, ''));
      expect((await verifyText(changed)).ok).toBe(false);
    });
    await fc.assert(property, fuzzing(200));
    for (const text of floods(['', '{"event":', '{"seal":'], ['[', '{"a":', ' ', '\n'])) {
      expect(await verifyText(text)).toMatchObject({ ok: false, line: 1 });
    }
  });

  test('verifies, stored or as a file, with CRLF and a byte-order mark too', async () => {
    const { project, run, lines, verifyLines, verifyText } = await traced();
    const verdict = { ok: true, message: expect.stringContaining(`${lines.length - 1} events in 6 frames`) };
    expect(await project.verify(run)).toEqual(verdict);
    expect(await verifyLines(lines)).toEqual(verdict);
    expect(await verifyText(`\uFEFF${lines.join('\r\n')}\r\n`)).toEqual(verdict);
    expect(await verifyText(lines.join('\n'))).toEqual(verdict);
  });

  test('with any line changed, dropped, added or moved is refuted at that line', async () => {
    const { lines, verifyLines } = await traced();
    for (const [index, line] of lines.entries()) {
      const edits = [
        lines.with(
          index,
          line.replace(/("at":|"events":)\d/, (found) => `${found}0`),
        ),
        lines.with(index, line.replace(/.("}+)$/, 'x$1')),
        lines.with(index, line.replace(/}$/, ',"note":1}')),
        lines.with(index, line.slice(0, -1)),
        lines.toSpliced(index, 1),
        lines.toSpliced(index, 0, lines.at(index - 1)),
        lines.toSpliced(index, 0, ''),
        ...(index + 1 < lines.length ? [lines.toSpliced(index, 2, lines[index + 1], line)] : []),
      ];
      for (const edit of edits) {
        const verdict = await verifyLines(edit);
        expect(verdict).toEqual({ ok: false, line: index + 1, message: expect.stringContaining(`line ${index + 1}`) });
      }
    }
    expect(await verifyLines([...lines, lines.at(-1)])).toMatchObject({ ok: false, line: lines.length + 1 });
  });

  test('whose hashes were written anew is refuted by the next receipt', async () => {
    const { lines, verifyLines } = await traced();
    const edit = (from, to) => verifyLines(rehashed(lines.map((line) => line.replace(from, to))));
    expect(await edit('café', 'tea')).toMatchObject({
      ok: false,
      line: lines.findIndex((line) => line.includes('frame.returned')) + 1,
      message: expect.stringContaining('frame a#1'),
    });
    expect(await edit('"task":""', '"task":"Other."')).toMatchObject({ ok: false, line: lines.length });
  });

  test('has to have a receipt over every event, even where the count is signed', async () => {
    const { home, lines, verifyLines } = await traced();
    const stray = JSON.stringify({ event: { seq: lines.length, at: 1, frame: 'stray#1', type: 'run.prepared' } });
    const seal = signingKey(home).seal({ ...JSON.parse(lines.at(-1)).seal, events: lines.length });
    const verdict = await verifyLines([...rehashed([...lines.slice(0, -1), stray]), sealLine(seal)]);
    expect(verdict).toMatchObject({ ok: false, line: lines.length, message: expect.stringContaining('no receipt') });
  });

  test("from another machine is trusted only with that machine's key", async () => {
    const { home, lines } = await traced();
    const { verifyText } = workshop();
    const text = lines.join('\n');
    expect(await verifyText(text)).toMatchObject({ ok: false, message: expect.stringContaining('--signer') });
    expect(await verifyText(text, { signer: 'ab'.repeat(32) })).toMatchObject({ ok: false });
    expect(await verifyText(text, { signer: signingKey(home).signer })).toMatchObject({ ok: true });
  });

  test('of 100,000 events is verified in under 150 MB', () => {
    const { home, file } = workshop();
    const events = 100_000;
    let head = '';
    for (let seq = 1; seq <= events; ) {
      const page = Array.from({ length: 1000 }, () => {
        const json = JSON.stringify({ seq: seq++, frame: '', type: 'step.warned', message: 'words '.repeat(100) });
        head = link(head, json);
        return `${eventLine(json, head)}\n`;
      });
      appendFileSync(file, page.join(''));
    }
    const receipt = { frame: '', chain_head: head, children: rootOf(emptyFrontier()) };
    const seal = signingKey(home).seal({ run: 'r1', status: 'succeeded', events, receipt });
    appendFileSync(file, sealLine(seal));
    const script = scriptOf(new URL('verifier.fixture.ts', import.meta.url));
    const { ok, megabytes } = JSON.parse(execFileSync(process.execPath, [script, file, seal.signer]));
    expect(ok).toBe(true);
    expect(megabytes).toBeLessThan(150);
  });
});

describe('a stored run', () => {
  test('is incomplete until it ends, and again once it is resumed after a failure', async () => {
    const { project } = workshop({ failures: 2 });
    const { run } = await project.run('retrying');
    expect(await project.verify(run)).toMatchObject({ ok: true, message: expect.stringContaining('failed') });
    expect(await project.resume(run)).toMatchObject({ status: 'held' });
    expect(await project.verify(run)).toMatchObject({ ok: false, message: expect.stringContaining('incomplete') });
    await expect(project.receipt(run)).rejects.toThrow('has not finished');
    await project.answer(run, 'yes');
    expect(await project.verify(run)).toMatchObject({ ok: true, message: expect.stringContaining('succeeded') });
  });

  test('that cannot be signed does not end, so it can be signed later', async () => {
    // The lease outlasts the fault, as it does while a tool server closes.
    const lingering = (lease) => ({
      ...lease,
      release: () =>
        nextTurn()
          .then(() => nextTurn())
          .then(lease.release),
    });
    const wrap = (store) => ({ ...store, claim: async (run) => lingering(await store.claim(run)) });
    const { project, home } = workshop({ wrap });
    const { run } = await project.run('gated');
    writeFileSync(join(home, 'signing-key.pem'), 'Not a key.');
    await expect(project.cancel(run)).rejects.toThrow('signing-key.pem');
    rmSync(join(home, 'signing-key.pem'));
    await project.cancel(run);
    expect(await project.verify(run)).toMatchObject({ ok: true });
  });

  test('that was cancelled inside a call has a receipt for that call', async () => {
    const { project, verifyText } = workshop();
    const { run } = await project.cancel((await project.run('waiting')).run);
    expect(await project.verify(run)).toMatchObject({ ok: true, message: expect.stringContaining('cancelled') });
    const proof = await project.receipt(run, { frame: 'call#1' });
    expect([proof.receipt.outcome, (await verifyText(JSON.stringify(proof))).ok]).toEqual(['cancelled', true]);
  });

  test.each([
    ["UPDATE events SET event = replace(event, 'three', 'four')", 'was changed'],
    ['DELETE FROM events WHERE id = (SELECT max(id) FROM events)', 'dropped'],
    ["UPDATE blobs SET json = replace(json, 'middle', 'muddle')", 'damaged'],
    ["UPDATE runs SET program = '{}'", 'not the one that ran'],
  ])('is refuted after %s', async (sql, words) => {
    const { project, home, run } = await traced();
    new Database(join(home, 'heddle.db')).exec(sql).close();
    expect(await project.verify(run)).toMatchObject({ ok: false, message: expect.stringContaining(words) });
  });
});

describe('a receipt', () => {
  test('proves any one frame in any layout, and shows nothing of another', async () => {
    const { project, run, lines, verifyText } = await traced();
    const receipts = lines.map((line) => JSON.parse(line)).flatMap(({ event, seal }) => (event ?? seal).receipt ?? []);
    expect(receipts).toHaveLength(6);
    for (const receipt of receipts) {
      const proof = await project.receipt(run, { frame: receipt.frame });
      const text = JSON.stringify(proof);
      expect(proof.receipt).toEqual(receipt);
      for (const layout of [text, JSON.stringify(proof, null, 2)]) expect((await verifyText(layout)).ok).toBe(true);
      const others = receipts.filter((other) => other !== receipt);
      const told = others.flatMap((other) => [other.chain_head, other.trace_id, other.workflow, other.semantic_hash]);
      const secret = [...told, 'café', 'three'].filter((word) => !Object.values(receipt).includes(word));
      expect(secret.filter((word) => text.includes(word))).toEqual([]);
    }
  });

  test('with any part changed, dropped or added is refuted', async () => {
    const { project, run, verifyText } = await traced();
    const proof = await project.receipt(run, { frame: 'b#1/each#1[1]' });
    const text = JSON.stringify(proof);
    const edits = [
      ...Array.from(text.matchAll(/\w(?=["\],}])/g), ({ 0: last, index }) =>
        [text.slice(0, index), last === '1' ? '2' : '1', text.slice(index + 1)].join(''),
      ),
      ...proof.path.map((_, index) => JSON.stringify({ ...proof, path: proof.path.toSpliced(index, 1) })),
      JSON.stringify({ ...proof, approved: true }),
      text.replace('{', '{"status":"failed",'),
      `${text}\n${text}`,
    ];
    expect(edits.length).toBeGreaterThan(30);
    for (const edit of edits) expect((await verifyText(edit)).ok, edit).toBe(false);
  });

  test("of a retried call is its last attempt's", async () => {
    const { project, verifyText } = workshop({ failures: 1 });
    const { run } = await project.answer((await project.run('retrying')).run, 'yes');
    const proof = await project.receipt(run, { frame: 'call#1' });
    expect([proof.receipt.outcome, (await verifyText(JSON.stringify(proof))).ok]).toEqual(['succeeded', true]);
  });

  test('for a frame that never ran is refused, with some that did', async () => {
    const { project, run } = await traced();
    await expect(project.receipt(run, { frame: 'a#10' })).rejects.toThrow(/no frame a#10\. .*a#1,/);
  });
});

test('a file that is no proof is a finding, and one that cannot be read is refused', async () => {
  const { project, verifyText } = workshop();
  for (const text of ['', 'null', '[]', '{"event":null}', '{"seal":{}}', '\0\xff', '{}\n'.repeat(400_000)]) {
    expect(await verifyText(text)).toMatchObject({ ok: false, line: 1 });
  }
  for (const path of ['missing.ndjson', '.heddle']) await expect(project.verify(path)).rejects.toThrow('Cannot read');
});
