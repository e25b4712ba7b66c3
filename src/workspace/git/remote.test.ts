import { expect, test } from 'vitest';
import { scratch } from '../workspace.fixture.ts';
import { git } from './git.ts';
import { originOf } from './remote.ts';

test("git would send the forge's token to the forge, and to no other host", async () => {
  const here = scratch({ env: { GITHUB_TOKEN: 'made-up-token\n', GITHUB_SERVER_URL: 'https://forge.example' } });
  here.commit();
  const options = { cwd: here.root, env: here.env };
  await expect(originOf(options)).rejects.toThrow('"origin"');
  here.git('remote', 'add', 'origin', 'https://forge.example/owner/app');
  const { url, variables } = await originOf(options);
  const headerFor = (address) =>
    git(['config', '--get-urlmatch', 'http.extraHeader', address], { ...options, variables });
  expect(await headerFor(url)).toBe(`Authorization: Basic ${btoa('x-access-token:made-up-token')}\n`);
  await expect(headerFor('https://forge.example.org/owner/app')).rejects.toThrow('git config failed');
});
