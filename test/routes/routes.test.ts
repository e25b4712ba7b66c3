import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { PACKAGE, scratch } from '../scratch.ts';

test.each([
  ['builtin/workflows', 'builtin/tests'],
  ['examples', 'examples/tests'],
])('the tests of %s pass, and take every route', async (workflows, tests) => {
  const p = scratch();
  if (workflows === 'examples') fs.cpSync(`${PACKAGE}/examples`, `${p.dir}/.heddle/workflows`, { recursive: true });
  const project = openProject(p.options);
  onTestFinished(() => project.close());
  const report = await project.test([`${PACKAGE}/${tests}`]);
  expect(report.tests.filter(({ passed, warnings }) => !passed || warnings.length > 0)).toEqual([]);
  const names = fs.readdirSync(`${PACKAGE}/${workflows}`).flatMap((name) => /^(.*)\.yaml$/.exec(name)?.[1] ?? []);
  expect(report.coverage).toMatchObject(names.sort().map((workflow) => ({ workflow, missed: [] })));
});
