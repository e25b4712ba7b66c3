import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { scratch } from '../scratch.ts';

let browser;

beforeAll(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-background-networking', '--disable-quic'] });
});
afterAll(() => browser?.close());

/** A scratch project, `heddle ui` on it, and a tab that has followed its link. A fault in the page fails the test. */
export async function served(files, answers = {}, tab = {}) {
  const project = scratch(files);
  const scripted = answers ? project.answers(answers) : [];
  const server = project.start('heddle', 'ui', '--port', '0', '--json', ...scripted);
  const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
  const { origin, hash } = new URL(url);
  const context = await browser.newContext(tab);
  const page = await context.newPage();
  const [faults, requests] = [[], []];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
    expect(requests.filter((each) => !each.startsWith(`${origin}/`))).toEqual([]);
  });
  await page.goto(url);
  return {
    project,
    server,
    origin,
    token: hash.slice('#token='.length),
    context,
    page,
    /** Runs a workflow from the command line to its first stop, and opens it. */
    open: async (...args) => {
      const { run } = await project.heddle('run', ...args, ...scripted);
      await page.goto(`${origin}/runs/${run}`);
      return run;
    },
    press: (name, scope = page) => scope.getByRole('button', { name, exact: true }).click(),
    follow: (name) => page.getByRole('link', { name }).click(),
    sees: (text) => page.getByText(text).first().waitFor(),
    reaches: (status) => page.getByRole('status').getByText(status).waitFor(),
    runShown: () => new URL(page.url()).pathname.split('/')[2],
  };
}

/** A command that waits until the test makes the file `go`. */
export const PAUSE = `script: {command: sh, args: [-c, 'for n in $(seq 1200); do [ -e go ] && exit; sleep 0.05; done']}`;
