import type { JsonObject } from '../schema/json.ts';

export const DEMO_TASK = 'Splitting a bill loses cents. Make the failing test pass.';

const BROKEN = `  return Array.from({ length: people }, () => share);`;
const FIXED = `  const extra = cents % people;
  return Array.from({ length: people }, (_, i) => (i < extra ? share + 1 : share));`;

export const DEMO_FILES = {
  'bill.mjs': `/** Splits an amount in cents among people. */
export function split(cents, people) {
  const share = Math.floor(cents / people);
${BROKEN}
}
`,
  'bill.test.mjs': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { split } from './bill.mjs';

test('an even bill splits evenly', () => assert.deepEqual(split(900, 3), [300, 300, 300]));
test('no cent is lost', () => assert.deepEqual(split(1000, 3), [334, 333, 333]));
`,
  '.heddle/workflows/fix.yaml': `description: Reproduces a failing test, plans, fixes, tests and reviews.
max_visits: 3
steps:
  - name: reproduce
    script: {command: node, args: [bill.test.mjs]}
    conditions:
      - {on_result: fail, next: plan}
      - {on_result: pass, next: null}

  - name: plan
    agent: architect
    prompt: Find why the test fails, and plan the smallest fix.
    human_gate: {message: Nothing has been changed yet. Shall this plan be carried out?}

  - name: fix
    agent: dev
    inputs: [plan]

  - name: test
    script: {command: node, args: [bill.test.mjs]}
    conditions:
      - {on_result: pass, next: review}
      - {on_result: fail, next: fix}

  - name: review
    agent: review
    conditions:
      - {on_result: approved, next: null}
      - {on_result: rejected, next: fix}
`,
};

const PLAN = `# Hand out the remainder

\`split(1000, 3)\` gives three shares of 333, so one cent is lost.

1. In \`bill.mjs\`, find the remainder: \`cents % people\`.
2. Give that many people one cent more.
3. Leave the tests as they are.`;

/** `delay_ms` paces the answers for someone who is watching. */
export function demoAnswers(delay_ms: number): JsonObject {
  const read = (path: string): JsonObject => ({ tool: 'read_file', args: { path } });
  const edit = { tool: 'edit_file', args: { path: 'bill.mjs', old_string: BROKEN, new_string: FIXED } };
  return {
    plan: [
      { calls: [read('bill.test.mjs'), read('bill.mjs')], text: PLAN, delay_ms },
      {
        text: `${PLAN}\n\nThis answer is scripted, so it is the same plan. A model would use your feedback.`,
        delay_ms,
      },
    ],
    fix: { calls: [read('bill.mjs'), edit], text: 'The first shares take the remainder.', delay_ms },
    review: { calls: [read('bill.mjs')], text: 'The shares now add up to the bill.', result: 'approved', delay_ms },
  };
}
