import { expect, test } from 'vitest';
import { checked, contract, steps } from '../check.fixture.ts';

const hash = async (files, options) => (await contract(files, options)).hash;

test('spelling, key order, descriptions and file names change nothing', async () => {
  const leaf = `input: {schema: {properties: {a: {description: One}, b: {}}}}\noutputs: [input.a, input.b]\n${steps('name: s, script: {command: env, env: {A: a, B: b}}')}`;
  const twin = `\uFEFF# Twin\r\ndescription: Twin\r\ninput: {schema: {properties: {b: {}, a: {description: Two}}}}\r\noutputs: {b: input.b, a: input.a}\r\n${steps('script: {env: {B: b, A: a}, command: "env"}, name: s')}`;
  const one = await hash({ one: steps('name: c, workflow: leaf, args: {a: 1, b: 2}'), leaf });
  expect(await hash({ two: steps('name: c, invoke: {workflow: twin, args: {b: 2, a: 1}}'), twin })).toBe(one);
});

test('prompts, skills, roles, models, routes and callees each change it, and what is unused does not', async () => {
  const skills = { tone: 'Be brief.', other: 'Unused.' };
  const roles = { review: 'Review.', dev: 'Unused.' };
  const files = (more = 'prompt: Look') => ({
    w: steps('name: c, workflow: leaf'),
    leaf: steps(`name: a, agent: review, skill: [tone], ${more}`),
  });
  const of = (more, options) => hash(files(more), { skills, roles, ...options });
  const hashes = await Promise.all([
    of(),
    of('prompt: Look again'),
    of('prompt: Look, human_gate: true'),
    of('prompt: Look, max_visits: 2'),
    of('prompt: Look, tools: [read_file]'),
    of(undefined, { skills: { tone: 'Be thorough.' } }),
    of(undefined, { roles: { review: 'Judge.' } }),
    of(undefined, { settings: { model: ['local/a'] } }),
    of(undefined, { settings: { agents: { review: { temperature: 1 } } } }),
  ]);
  expect(new Set(hashes).size).toBe(hashes.length);
  expect(await of(undefined, { skills: { tone: skills.tone }, roles: { ...roles, dev: 'Other.' } })).toBe(hashes[0]);
});

test("a step's hash leaves out its name, its routes and its gate", async () => {
  const text = steps(
    'name: a, agent: dev, next: b, human_gate: true',
    'name: b, agent: dev',
    'name: c, agent: dev, prompt: Go',
  );
  const [a, b, c] = (await checked(text)).program().workflows.w.steps.map((step) => step.hash);
  expect([a === b, b === c]).toEqual([true, false]);
});
