// How long the web page takes to show its list and a run, with little stored and with much. Each server is new.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { chromium } from 'playwright-core';
import { best, report } from './lib/measure.js';
import { binOf, scratch } from './lib/scratch.js';

const executablePath = process.env.CHROMIUM ?? spawnSync('which', ['chromium'], { encoding: 'utf8' }).stdout.trim();
if (!executablePath) {
  console.log('This needs chromium on the PATH.');
  process.exit(0);
}

/** A project with one run of `size` steps, and `size` runs in all. The others are copies of its row in the list. */
function stored(size) {
  const steps = Array.from({ length: size }, (_, at) => ({ name: `s${at}`, decide: '1' }));
  const project = scratch({ long: { steps } });
  const { run } = JSON.parse(project.heddle(['run', 'long', '--json']).stdout);
  const db = new Database(join(project.env.HEDDLE_HOME, 'heddle.db'));
  const copy = db.prepare(`INSERT INTO runs (run, project, plan_id, program, status, summary)
    SELECT @id, project, plan_id, program, status, replace(summary, run, @id) FROM runs WHERE run = @run`);
  db.transaction(() => {
    for (let n = 1; n < size; n++) copy.run({ id: `copy${n}`, run });
  })();
  db.close();
  return { project, run };
}

const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking', '--disable-quic'] });

/** From the start of the navigation until `selector` is on the page, by the page's own clock. */
async function shown({ project }, path, selector) {
  const server = spawn(process.execPath, [binOf('heddle'), 'ui', '--port', '0', '--json'], project.options);
  const page = await browser.newPage();
  try {
    const { origin, hash } = new URL(JSON.parse((await once(server.stdout, 'data'))[0]).url);
    await page.addInitScript((wanted) => {
      const note = () => (globalThis.shownAt ??= document.querySelector(wanted) ? performance.now() : undefined);
      new MutationObserver(note).observe(document, { childList: true, subtree: true, attributes: true });
    }, selector);
    await page.goto(origin + path + hash);
    await page.locator(selector).first().waitFor();
    const ms = await page.evaluate(() => globalThis.shownAt);
    assert.ok(ms > 0);
    return ms;
  } finally {
    await page.close();
    server.kill();
  }
}

const [small, large] = [stored(10), stored(10_000)];
const list = (size) => () => shown(size, '/runs', '.row.run');
const run = (size) => () => shown(size, `/runs/${size.run}`, '.node.succeeded');
const whole = () => shown(large, `/runs/${large.run}?step=s9999%231`, '.node.chosen');
const ms = await best({ few: list(small), many: list(large), short: run(small), long: run(large), whole }, 3);
await browser.close();

report({ what: 'Page: the list, of 10 runs', value: ms.few });
report({ what: 'Page: the list, of 10,000 runs', value: ms.many, limit: 2 * ms.few, basis: '2x that of 10' });
report({ what: 'Page: a run of 10 steps', value: ms.short });
report({ what: 'Page: a run of 10,000 steps', value: ms.long, limit: 2 * ms.short, basis: '2x that of 10' });
report({ what: 'Page: the last of 10,000 steps, from its link', value: ms.whole });
