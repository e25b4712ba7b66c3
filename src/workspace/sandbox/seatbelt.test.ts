import { expect, test } from 'vitest';
import { byModel, scratch } from '../workspace.fixture.ts';
import { rulesOf } from './rules.ts';
import { inSeatbelt } from './seatbelt.ts';
import { viewOf } from './view.ts';

test("the macOS profile of a model's command opens the workspace, closes the rest, and holds no argument", async () => {
  const s = scratch({ files: { '.heddle/a': '', '.env': '', '../user/.ssh/id': '' } });
  const site = { ...s, run: 'r1' };
  const command = { argv: ['echo', "it's $(data)"], authority: byModel() };
  const rules = rulesOf(command, true);
  const mounts = viewOf(site, command, rules, undefined);
  const { argv } = await inSeatbelt(site, {
    command,
    argv: command.argv,
    cwd: s.root,
    inherited: {},
    env: {},
    rules,
    mounts,
  });
  const rulesFor = (start) =>
    argv[2]
      .split(/\n(?=\()/)
      .filter((rule) => rule.startsWith(start))
      .join('\n');
  const subpath = (path) => `(subpath ${JSON.stringify(path)})`;
  expect(rulesFor('(allow file-write*')).toContain(subpath(s.root));
  expect(rulesFor('(allow file-write*')).not.toContain(subpath(s.user));
  expect(rulesFor('(deny file-write*')).toContain(subpath(s.at('.heddle')));
  for (const path of [s.home, s.at('.env'), `${s.user}/.ssh`])
    expect(rulesFor('(deny file-read*')).toContain(subpath(path));
  expect(argv[2]).not.toMatch(/\(allow network\*\)|\$\(data\)/);
  expect(argv.slice(-2)).toEqual(command.argv);
});
