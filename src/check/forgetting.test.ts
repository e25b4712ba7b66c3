import { expect, test } from 'vitest';
import { RUN, sourcesOf, steps } from './check.fixture.ts';
import { check, faultsOf } from './check.ts';

/** Each finding as `FILE CODE`. A check for faults alone has to give the very same ones as a whole check. */
async function faults(files, names = Object.keys(files)) {
  const sources = sourcesOf(files);
  const roots = names.map((name) => sources.workflow(name));
  const found = await faultsOf(sources, roots);
  expect(found).toEqual((await check(sources, roots)).diagnostics);
  return found.map(({ file, code }) => `${file} ${code}`);
}

test('what a file does is still known after its steps were let go of', async () => {
  const callees = { leaf: steps(`name: a, ${RUN}`), middle: steps('name: a, workflow: leaf') };
  const call = 'name: a, workflow: middle';
  expect(await faults({ ...callees, top: steps(`${call}, cache: true`) })).toEqual(['top.yaml COMP-005']);
  const permits = 'permits: {exec: true, read: ["*.md"]}';
  expect(await faults({ ...callees, top: steps(`${call}, ${permits}`) })).toEqual(['top.yaml SEC-006']);
});

test('a cycle is refused once, though the files around it are read again', async () => {
  const files = { a: steps('name: a, workflow: b'), b: steps('name: a, workflow: a'), c: steps('name: a, wait: 1') };
  expect(await faults({ ...files, top: steps('name: a, workflow: c, cache: true') })).toEqual(['b.yaml COMP-003']);
});

test('a file that only states a contract comes after those that are called, and keeps its findings', async () => {
  const files = {
    'port@x': steps('name: a, wait: 1'),
    port: steps('name: a, wait: 1'),
    top: steps('name: a, workflow: lost'),
    lost: steps('name: a, workflow: nowhere'),
  };
  expect(await faults(files, ['port@x', 'top'])).toEqual(['lost.yaml COMP-001', 'port.yaml COMP-004']);
  const calling = { ...files, top: steps('name: a, workflow: lost', 'name: b, workflow: port') };
  expect(await faults(calling, ['port@x', 'top'])).toEqual(['lost.yaml COMP-001', 'port.yaml COMP-004']);
});
