import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { allowing, byModel, noBubblewrap, scratch, serve } from '../workspace.fixture.ts';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  function lstatSync(path, options) {
    if (String(path).endsWith('fleeting.sock')) real.rmSync(path, { force: true });
    return real.lstatSync(path, options);
  }
  return { ...real, lstatSync };
});

test.skipIf(noBubblewrap)('a command starts though a socket of the machine goes while it is looked at', async () => {
  const s = scratch();
  await serve(`${s.base}/fleeting.sock`);
  expect((await s.sh('echo started', { authority: byModel() })).output).toBe('started\n');
  expect(fs.existsSync(`${s.base}/fleeting.sock`)).toBe(false);
});

test.skipIf(noBubblewrap)('credentials stay hidden where a variable has moved them', async () => {
  const elsewhere = scratch({ files: { kube: 'private', 'config/gh/hosts.yml': 'private', 'config/other': 'open\n' } });
  const [kube, config] = ['kube', 'config'].map((name) => elsewhere.at(name));
  const s = scratch({ env: { KUBECONFIG: `${kube}:/dev/null`, XDG_CONFIG_HOME: config, DOCKER_CONFIG: '/' } });
  const script = `cat ${kube} ${config}/gh/hosts.yml ${config}/other 2>/dev/null`;
  const { output } = await s.sh(script, { authority: byModel() });
  expect([output.includes('private'), output.includes('open\n')]).toEqual([false, true]);
  expect((await s.sh(script, { authority: byModel(allowing({ env: ['KUBECONFIG'] })) })).output).toBe('privateopen\n');
});
