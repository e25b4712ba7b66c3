import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { PACKAGE } from '../../test/scratch.ts';
import { check } from '../check/check.ts';
import { workflowOf } from '../program/program.ts';
import { openProject } from '../project/project.ts';
import { catalogProject } from './catalog.fixture.ts';

/** Each step as `name:role`, with `!` for a gate, then where it leads; for conditions, `approved/rejected`. */
const GRAPHS = {
  assistant: ['assistant:assistant undefined'],
  conversation: ['assistant:assistant undefined', 'you:ask undefined/undefined'],
  default: [
    'analyze:architect context',
    'context:context plan',
    'plan:architect! implement/context',
    'implement:dev review',
    'review:review null',
  ],
  think: ['analyze:architect context', 'context:context plan', 'plan:architect null/context'],
  'open-pr': ['open:tool null'],
  'review-only': ['review:review null'],
  'dev-review-loop': ['implement:dev review', 'review:review null/implement'],
  'plan-orchestration': [
    'architect:architect context',
    'context:context plan',
    'plan:architect! scaffold/plan',
    'scaffold:dev scaffold_review',
    'scaffold_review:review sub_impl/scaffold',
    'sub_impl:call sub_clean',
    'sub_clean:dev final_review',
    'final_review:review null/final_fix',
    'final_fix:dev final_review',
  ],
  'spec-driven': [
    'spec:po! architect_prepare_context/spec',
    'architect_prepare_context:architect context_architect',
    'context_architect:context architect_review_context',
    'architect_review_context:architect stub/context_architect',
    'stub:dev stub_review',
    'stub_review:review stub_approval/stub',
    'stub_approval:architect! implement/stub',
    'implement:dev review',
    'review:review null/implement',
  ],
  'spec-driven-impl': [
    'analyze:architect context',
    'context:context plan',
    'plan:architect stub/context',
    'stub:dev stub_review',
    'stub_review:review stub_approval/stub',
    'stub_approval:architect! implement/stub',
    'implement:dev null',
  ],
  'demo-composition': ['analyze:architect subtask', 'subtask:call finalize', 'finalize:architect null'],
};

function outline({ name, role, kind, gate, next, conditions }) {
  const on = (wanted) => conditions.find(({ result }) => result === wanted)?.next;
  const route = conditions.length > 0 ? `${on('approved')}/${on('rejected')}` : next;
  return `${name}:${role ?? kind}${gate ? '!' : ''} ${route}`;
}

test('each built-in workflow has its graph, and not so much as a warning', async () => {
  const catalog = catalogProject().open();
  const files = catalog.workflowNames().map((name) => catalog.workflow(name));
  const checked = await check(catalog, files);
  expect(checked.diagnostics).toEqual([]);
  const graphs = files.map((file) => [file.name, workflowOf(checked.program(file)).steps.map(outline)]);
  expect(Object.fromEntries(graphs)).toEqual(GRAPHS);
});

test.each([
  ['default', 'review'],
  ['spec-driven', 'implement'],
  ['spec-driven-impl', 'implement'],
  ['demo-composition', 'finalize'],
  ['plan-orchestration', 'sub_impl.step_1.review'],
])('%s runs to its end from %s, with nothing from the steps before', async (name, step) => {
  const scaffold = 'steps: [{name: step_1, workflow: dev-review-loop, inputs: {item: {str: First}}}]';
  const project = openProject(catalogProject({ 'tmp_impl/workflow.yaml': scaffold }).options);
  onTestFinished(() => project.close());
  const { status, error } = await project.run(name, { step, answers: { '*': { text: 'Fine.', result: 'approved' } } });
  expect({ status, error }).toEqual({ status: 'succeeded' });
});

test('each example passes the strict check, where it is and copied into a project', async () => {
  const p = catalogProject();
  fs.cpSync(`${PACKAGE}/examples`, `${p.dir}/.heddle/workflows`, { recursive: true });
  const catalog = p.open();
  const copies = catalog.projectFiles();
  const originals = copies.map(({ name }) => catalog.workflow(`${PACKAGE}/examples/${name}.yaml`));
  expect(copies.map(({ name }) => name)).toContain('default-with-output');
  expect((await check(catalog, [...copies, ...originals])).diagnostics).toEqual([]);
});

test('each built-in role and skill describes itself', () => {
  const catalog = catalogProject().open();
  const from = catalog.workflow('default');
  const skills = ['final-fix', 'plan-cleanup', 'python', 'stub-only', 'typescript'].map((name) =>
    catalog.skill(name, from),
  );
  const roles = ['architect', 'context', 'dev', 'po', 'review'].map((name) => catalog.role(name, from));
  for (const { description, body, prompt } of [...skills, ...roles]) expect(body ?? prompt).not.toContain(description);
});
