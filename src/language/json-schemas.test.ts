import fs from 'node:fs';
import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { PACKAGE } from '../../test/scratch.ts';
import { parseData } from './data.ts';
import { jsonSchemaOf } from './json-schemas.ts';

const takes = (kind, text) =>
  new Validator(jsonSchemaOf(kind), '7').validate(parseData({ file: '', text }).value).valid;
const read = (path) => fs.readFileSync(`${PACKAGE}/${path}`, 'utf8');
const filesIn = (folder, extension) =>
  fs.readdirSync(`${PACKAGE}/${folder}`).flatMap((name) => (name.endsWith(extension) ? read(`${folder}/${name}`) : []));

function inDocs(place) {
  const fence = new RegExp(`^\`\`\`yaml file=\\.heddle/${place}\\S*\\n(.*?)^\`\`\`$`, 'gms');
  return filesIn('docs', '.md').flatMap((page) => [...page.matchAll(fence)].map(([, text]) => text));
}

test.each([
  ['workflow', [...filesIn('builtin/workflows', '.yaml'), ...filesIn('examples', '.yaml'), ...inDocs('workflows')]],
  ['config', ['', ...inDocs('config')]],
  ['test', [...filesIn('builtin/tests', '.yaml'), ...filesIn('examples/tests', '.yaml'), ...inDocs('tests')]],
])('the schema of a %s takes each one that is shipped or documented and that parses', async (kind, texts) => {
  const parse = {
    workflow: (await import('./workflow.ts')).parseWorkflow,
    config: (await import('./config.ts')).parseConfig,
    test: (await import('./test-file.ts')).parseTest,
  }[kind];
  const sound = texts.filter((text) => parse({ file: '', text }).diagnostics.length === 0);
  expect(sound.length).toBeGreaterThan(2);
  expect(sound.filter((text) => !takes(kind, text))).toEqual([]);
});

test.each([
  ['workflow', 'description: No steps.'],
  ['workflow', 'steps: [{name: a}]'],
  ['workflow', 'steps: [{name: a, parallel: [{name: b, script: {command: ls, cwd: src}}]}]'],
  ['workflow', 'steps: [{name: a, agent: dev, inputs: {b: {reff: task}}}]'],
  ['workflow', 'steps: [{name: a, agent: dev, max_visits: 1.5}]'],
  ['workflow', 'steps: [{name: a, agent: dev, human_gate: {befor: true}}]'],
  ['config', 'sandbox: on'],
  ['config', 'agents: {dev: {model: sonnet}}'],
  ['test', 'workflow: a\ndecisions: {plan: aprove}'],
])('the schema of a %s refuses %s', (kind, text) => {
  expect(takes(kind, text)).toBe(false);
});

test('each key of a workflow says what it means', () => {
  const bare = [];
  JSON.stringify(jsonSchemaOf('workflow'), (keyword, value) => {
    if (keyword === 'properties') bare.push(...Object.keys(value).filter((key) => !value[key].description));
    return value;
  });
  expect(bare).toEqual([]);
});
