// Each kind of file that a person writes, as editors and shells really save it.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inputsFrom } from '../src/cli/inputs.ts';
import { openProject } from '../src/project/project.ts';
import { scratchFolder } from '../src/store/scratch.fixture.ts';

const FILES = {
  '.heddle/config.yaml': '# Réglages\nbudget:\n  usd: 5\n',
  '.heddle/workflows/w.yaml': `inputs: [{name: who}]
outputs: [plan]
steps:
  - name: plan
    agent: poet
    skill: rhyme
    tools: []
    prompt: |
      Plan für {{ input.who }}.
      Be brief.
`,
  '.heddle/workflows/script.js': 'export const meta = {}\nreturn `café\nthé`\n',
  '.heddle/agents/poet.md': '---\ndescription: A poet\n---\nYou are a poète.\n\nWrite well.\n',
  '.heddle/skills/rhyme/SKILL.md': '---\ndescription: Rhymes\n---\nUse crème.\n',
  '.heddle/tests/t.yaml':
    'workflow: w\nargs: {who: Zoë}\nanswers: {plan: {text: Voilà}}\nexpect: {status: succeeded}\n',
  'answers.yaml': 'plan:\n  text: |\n    Voilà.\n    Done.\n',
  'args.json': '{\n  "who": "Renée"\n}\n',
};

/** What comes of the files, or the first complaint about one. */
async function outcome(save) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(FILES)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), save(text, name));
  }
  const project = openProject({ cwd, env: { HEDDLE_HOME: scratchFolder(), PATH: process.env.PATH } });
  onTestFinished(() => project.close());
  const inputs = inputsFrom(new Map([['args', [`@${cwd}/args.json`]]]), []);
  const { run, outputs } = await project.run('w', { inputs, answers: 'answers.yaml' });
  const { hash } = await project.explain('script');
  const [{ passed, diagnostics }] = (await project.test()).tests;
  if (!passed) throw new Error(`${diagnostics[0].file}: ${diagnostics[0].message}`);
  return [outputs, (await project.step(run, 'plan#1')).prompt, hash];
}

test('a byte-order mark and the line ends of any system change nothing', async () => {
  const clean = await outcome((text) => text);
  expect(await outcome((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(clean);
  expect(await outcome((text) => text.replaceAll('\n', '\r'))).toEqual(clean);
});

test.each(Object.keys(FILES))('%s in UTF-16 or Latin-1 is refused as such', async (wrong) => {
  for (const encode of [(text) => Buffer.from(`\uFEFF${text}`, 'utf16le'), (text) => Buffer.from(text, 'latin1')]) {
    const saved = outcome((text, name) => (name === wrong ? encode(text) : text));
    await expect(saved).rejects.toThrow(new RegExp(`${wrong}.* not UTF-8`));
  }
});

test.each([
  ['backticks', (text) => `\`\`\`yaml\n${text}\`\`\`\n`],
  ['no-break space', (text) => text.replace('agent: ', 'agent:\u00a0')],
])('what came along in a paste is named: %s', async (words, paste) => {
  await expect(outcome((text, name) => (name.endsWith('w.yaml') ? paste(text) : text))).rejects.toThrow(words);
});
