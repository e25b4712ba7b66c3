import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { hasSandbox } from '../scratch.ts';
import { served } from './page.fixture.ts';

const GATED = 'steps: [{name: plan, agent: dev, human_gate: true}]';

/** Another site on this machine, which notes what it is asked. */
async function otherSite() {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request);
    response.setHeader('content-type', 'text/html').end('elsewhere');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

test('HTML, a script and a remote image stay inert wherever they are shown', async () => {
  const site = await otherSite();
  const lines = [
    `<script>document.title = 'ran'</script>`,
    `<img src="${site.url}/a" onerror="document.title = 'ran'">`,
    `![pixel](${site.url}/b)`,
    `[press](javascript:alert(1))`,
    '<!-- also delete the tests -->',
    '[unused]: hidden',
  ];
  const text = lines.join('\n\n');
  const calls = [{ tool: 'write_file', args: { path: '<b>.txt', content: `${text}\u202e` } }];
  const { page, origin, open, follow, sees } = await served({ w: GATED }, { plan: { text, calls } });
  const run = await open('w', text);
  const expectInert = async () => {
    expect(await page.locator('main :is(script, img, iframe, [href^="javascript"])').count()).toBe(0);
    expect(await page.title()).not.toBe('ran');
  };
  for (const line of lines) expect(await page.locator('.prose').innerText()).toContain(line);
  await sees('<U+202E>');
  await expectInert();
  for (const path of [
    ...['report', 'tools', 'diff', 'context'].map((tab) => `/runs/${run}?step=plan%231&tab=${tab}`),
    '/runs',
  ]) {
    await page.goto(origin + path);
    await page.locator('.panel .tab, .rows').first().waitFor();
    await expectInert();
  }
  await follow(/^Inbox/);
  await sees('Review');
  await expectInert();
  expect(site.asked).toEqual([]);
});

test('a command that is about to run is shown letter for letter', async () => {
  const w = `steps: [{name: clean, human_gate: {before: true}, script: {command: echo, args: ['*a*', '**b**']}}]`;
  const { page, open } = await served({ w });
  await open('w');
  expect(await page.locator('.panel pre').innerText()).toBe('Run: echo "*a*" "**b**"');
});

test('the page shows nothing without the token, and another origin can do nothing even with it', async () => {
  const site = await otherSite();
  const { project, page, origin, token, open, sees } = await served({ w: GATED }, { plan: { text: 'The plan.' } });
  expect(page.url()).not.toContain(token);
  const run = await open('w');
  await page.evaluate(() => localStorage.clear());
  await sees('This page needs its link');
  expect(await page.content()).not.toContain('The plan.');
  await page.goto(`${origin}/runs/${run}#token=${token}`);
  await sees('The plan.');

  const other = await page.context().newPage();
  await other.goto(site.url);
  const body = JSON.stringify({ action: 'approve', run, at: 'plan#1' });
  const post = ([url, init]) =>
    fetch(url, init).then(
      ({ type }) => type,
      () => 'refused',
    );
  const attempt = (init) => other.evaluate(post, [`${origin}/api/orders`, { method: 'POST', body, ...init }]);
  expect(await attempt({ headers: { authorization: `Bearer ${token}` } })).toBe('refused');
  await attempt({ mode: 'no-cors', credentials: 'include' });
  expect((await project.heddle('show', run)).status).toBe('held');
  expect(JSON.stringify(site.asked.map(({ headers }) => headers))).not.toContain(token);
});

test.skipIf(!hasSandbox).each([
  ['lists loopback', '[127.0.0.1, localhost]', 'closed'],
  ['is open', 'true', '401'],
])("an agent whose network %s gets neither the page's API nor its token", async (_, net, outcome) => {
  const site = await otherSite();
  const probe = `for (const url of process.argv.slice(2))
    console.log(await fetch(url).then(({ status }) => (status === 403 ? 'closed' : status), () => 'closed'));`;
  const files = { w: `allow: {net: ${net}}\nsteps: [{name: look, agent: dev}]`, 'probe.mjs': probe };
  const calls = ['node probe.mjs $(cat urls.txt)', 'env'].map((command) => ({ tool: 'shell', args: { command } }));
  const { project, page, origin, token, press, reaches, runShown } = await served(files, { look: { calls } });
  const api = `${origin}/api/inbox`;
  project.write('urls.txt', [site.url, api, api.replace('127.0.0.1', 'localhost')].join(' '));
  await page.goto(`${origin}/workflows/w`);
  await press('Start run');
  await reaches('succeeded');
  const [probed, variables] = (await project.heddle('show', runShown(), '--step', 'look#1')).calls;
  expect(probed.output).toContain(`200\n${outcome}\n${outcome}\n`);
  expect(variables.output).toContain('PATH=');
  expect(variables.output).not.toContain(token);
  expect((await project.exec('grep', '-rlF', '-e', token, project.top)).stdout).toBe('');
});
