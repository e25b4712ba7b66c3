import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hasSandbox, PACKAGE, scratch } from './scratch.ts';

// A fence with `file=PATH` is written there. In a `console` fence each `$` line is run, and has to print what follows.
const FENCE = /^(`{3,})(\w*)([^\n]*)\n(.*?)^\1$/gms;
const pages = ['README.md', ...fs.readdirSync(path.join(PACKAGE, 'docs')).map((name) => `docs/${name}`)];

function fencesOf(page) {
  const text = fs.readFileSync(path.join(PACKAGE, page), 'utf8');
  return [...text.matchAll(FENCE)].map(([, , language, info, body]) => ({
    language,
    file: /file=(\S+)/.exec(info)?.[1],
    body,
  }));
}

function patternOf(line, run) {
  const pieces = line.trim().replaceAll('$RUN', run).split('…');
  return new RegExp(
    pieces.map((piece) => piece.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll(/ +/g, '\\s+')).join('.*'),
  );
}

async function newestRun(project) {
  return (await project.heddle('runs'))[0]?.run ?? '';
}

async function play(project, session) {
  for (const exchange of session.split(/^\$ /m).slice(1)) {
    const [command, ...printed] = exchange
      .replaceAll(/\\\n\s*/g, '')
      .trimEnd()
      .split('\n');
    const before = command.includes('$RUN') ? await newestRun(project) : '';
    const { exit, stdout, stderr } = await project.exec('bash', '-c', `RUN=${before}; ${command}`);
    const output = `${stdout}${stderr}`;
    expect(exit, `${command}\n${output}`).toBe(Number(/# exit (\d+)$/.exec(command)?.[1] ?? 0));
    const run = printed.join().includes('$RUN') ? await newestRun(project) : '';
    for (const line of printed) expect(output, command).toMatch(patternOf(line, run));
  }
}

for (const page of pages.filter((name) => name.endsWith('.md'))) {
  const fences = fencesOf(page);
  // Examples give agents a shell and commands `permits`, and both of those take a sandbox.
  const needsSandbox = fences.some(({ body }) => /\bpermits:|\bshell\b/.test(body));

  test.skipIf(needsSandbox && !hasSandbox)(
    `the examples of ${page} do what it says`,
    { timeout: 120_000 },
    async () => {
      const unrun = fences.filter(
        ({ language, file }) => !file && !['console', 'text', 'sh', 'mermaid'].includes(language),
      );
      expect(unrun.map(({ body }) => body)).toEqual([]);
      const project = scratch();
      fs.mkdirSync(path.join(project.dir, 'node_modules'));
      fs.symlinkSync(PACKAGE, path.join(project.dir, 'node_modules/heddle'));
      fs.symlinkSync(path.join(PACKAGE, 'node_modules/typescript/bin/tsc'), path.join(project.top, 'bin/tsc'));
      fs.appendFileSync(path.join(project.dir, '.git/info/exclude'), 'node_modules\n');
      for (const { language, file, body } of fences) {
        if (file) project.write(`./${file}`, body);
        else if (language === 'console') await play(project, body);
      }
    },
  );

  test(`the links of ${page} lead somewhere`, () => {
    const text = fs.readFileSync(path.join(PACKAGE, page), 'utf8').replaceAll(FENCE, '');
    const targets = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !fs.existsSync(path.join(PACKAGE, path.dirname(page), target)))).toEqual([]);
  });
}
