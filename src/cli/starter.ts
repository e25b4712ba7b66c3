import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A file, what it has to hold, and the command that then runs the project's tests. */
const TEST_COMMANDS: [file: string, sign: RegExp, script: string][] = [
  ['package.json', /"test"\s*:\s*"(?!echo )/, '{command: npm, args: [test]}'],
  ['Cargo.toml', /./, '{command: cargo, args: [test]}'],
  ['go.mod', /./, '{command: go, args: [test, ./...]}'],
  ['pyproject.toml', /pytest/, '{command: python3, args: [-m, pytest]}'],
  ['Makefile', /^test:/m, '{command: make, args: [test]}'],
];

function testScript(root: string): string | undefined {
  return TEST_COMMANDS.find(
    ([file, sign]) => existsSync(join(root, file)) && sign.test(readFileSync(join(root, file), 'utf8')),
  )?.[2];
}

const testStep = (script: string): string => `
  - name: test
    script: ${script}
    conditions:
      - {on_result: pass, next: review}
      - {on_result: fail, next: implement}
`;

const workflow = (
  script?: string,
): string => `description: Plans a change, waits for your approval, makes it and reviews it.
max_visits: 3 # a step that comes round more often holds the run
steps:
  - name: plan
    agent: architect
    prompt: Plan the smallest change that does the task.
    human_gate: true

  - name: implement
    agent: dev
    inputs: [plan]
${script ? testStep(script) : ''}
  - name: review
    agent: review
    inputs: [plan]
    conditions:
      - {on_result: approved, next: null}
      - {on_result: rejected, next: implement}
`;

const test = (script?: string): string => `workflow: change
task: Add a greeting.
answers:
  plan: {text: Print a greeting at the start.}
  implement: {text: It now prints a greeting.}
${script ? '  test: {exit: 0, stdout: ok}\n' : ''}  review: {text: It does what the plan says., result: approved}
decisions:
  plan: approve
expect:
  status: succeeded
  path: ['plan#1', 'implement#1', ${script ? "'test#1', " : ''}'review#1']
`;

/** A first workflow and its test. It runs the project's own tests where it can tell how. */
export function starterFiles(root: string): Record<string, string> {
  const script = testScript(root);
  return { '.heddle/workflows/change.yaml': workflow(script), '.heddle/tests/change.yaml': test(script) };
}
