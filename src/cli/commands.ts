import type { Command, Flag, Flags, Handler } from './invocation.ts';

const at: Flag = { value: 'ADDRESS', help: 'The hold that this is for; needed where several are open' };
const budget: Flag = { value: 'USD', help: "The run's total budget: 5, or tokens=2000000,minutes=30", repeats: true };
const answers: Flag = { value: 'FILE', help: 'Scripted answers that stand in for the model' };
const model: Flag = { value: 'MODEL', help: 'The model for every agent, as provider/model' };
const worktree: Flag = { help: 'Work in a git worktree of its own, on the branch heddle/RUN' };
const detach: Flag = { help: "Go on in the background, and print the run's id" };

function feedback(help: string): Flag {
  return { value: 'TEXT', help };
}

/** A command's module is loaded only when it runs. */
function from<Module extends Record<Name, Handler>, Name extends string>(load: () => Promise<Module>, name: Name) {
  return async (): Promise<Handler> => (await load())[name];
}

const catalog = () => import('./commands/catalog.ts');
const decide = () => import('./commands/decide.ts');
const inspect = () => import('./commands/inspect.ts');
const proof = () => import('./commands/proof.ts');

export const RUN: Command = {
  usage: 'WORKFLOW [TASK]',
  help: 'Run a workflow, by its name or its file',
  flags: {
    args: { value: 'JSON|@FILE', help: 'Inputs as one JSON object; flags override it' },
    model,
    budget,
    answers,
    worktree,
    detach,
    step: { value: 'PATH', help: 'Start at this step, such as build.review' },
    reuse: { value: 'RUN', help: 'With --step, take the values of skipped steps from this run' },
    context: { value: 'ID', help: 'Where one implementation is in flight at a time (default: the workspace)' },
  },
  load: from(() => import('./commands/run.ts'), 'run'),
};

export const GROUPS: Record<string, Record<string, Command>> = {
  'Get started': {
    demo: {
      usage: '',
      help: 'Watch a workflow fix a failing test; needs no key',
      flags: { model: { ...model, help: 'Use this model in place of the scripted answers' } },
      load: from(() => import('./commands/demo.ts'), 'demo'),
    },
    init: {
      usage: '',
      help: 'Set this project up with a model and a first workflow',
      flags: {
        model: { ...model, help: 'The model to write into the config' },
        github: { help: 'Write the Actions file that runs workflows from issues, and nothing else' },
        from: { value: 'URL', help: 'With --github, the git commit or tarball that jobs install Heddle from' },
      },
      load: from(() => import('./commands/init.ts'), 'init'),
    },
    doctor: {
      usage: '',
      help: 'Show the model, the sandbox and the signing key',
      load: from(() => import('./commands/doctor.ts'), 'doctor'),
    },
  },
  Workflows: {
    list: { usage: '', help: 'List the workflows', load: from(catalog, 'list') },
    check: {
      usage: '[WORKFLOW…]',
      help: 'Find the faults in workflows, without running them',
      flags: {
        strict: { help: 'Count warnings as errors' },
        format: { value: 'FORMAT', help: 'text, or github for annotations in GitHub Actions' },
      },
      load: from(catalog, 'check'),
    },
    explain: {
      usage: 'WORKFLOW',
      help: 'Show its types, effects and worst-case cost',
      load: from(() => import('./commands/explain.ts'), 'explain'),
    },
    graph: {
      usage: 'WORKFLOW',
      help: 'Draw its steps and routes',
      flags: { format: { value: 'FORMAT', help: 'mermaid (the default) or svg' } },
      load: from(() => import('./commands/graph.ts'), 'graph'),
    },
    run: RUN,
    do: {
      usage: '[TASK]',
      help: 'Have the assistant do a task; with none, talk to it',
      flags: { model, budget, answers, worktree, detach },
      load: from(() => import('./commands/do.ts'), 'doTask'),
    },
    test: {
      usage: '[FILE…]',
      help: 'Run workflow tests, with no model and nothing deployed',
      flags: {
        record: { value: 'RUN', help: 'Write a test from this run' },
        junit: { value: 'FILE', help: 'Write a JUnit report too' },
        strict: { help: 'Fail if there is a route that no test took' },
      },
      load: from(() => import('./commands/test.ts'), 'test'),
    },
    lock: { usage: '', help: 'Pin remote workflows and tool sets', load: from(catalog, 'lock') },
    types: { usage: '', help: 'Write TypeScript declarations for the workflows', load: from(catalog, 'types') },
  },
  Runs: {
    runs: { usage: '', help: "List this project's runs, newest first", load: from(inspect, 'runs') },
    show: {
      usage: 'RUN',
      help: "Show a run's steps, and what it waits for",
      flags: {
        step: { value: 'ADDRESS', help: 'Show one step: its context, tool calls and report' },
        save: { value: 'NAME', help: 'Save the script that a model wrote as the workflow NAME' },
      },
      load: from(inspect, 'show'),
    },
    log: {
      usage: 'RUN',
      help: 'Print what happened, in order',
      flags: { follow: { short: 'f', help: 'Go on until the run stops' } },
      load: from(inspect, 'log'),
    },
    approve: {
      usage: 'RUN',
      help: 'Approve a gate, and go on',
      flags: { at, feedback: feedback('Words for the next agent'), detach },
      load: from(decide, 'approve'),
    },
    reject: {
      usage: 'RUN',
      help: 'Reject a gate; with feedback, the step runs again',
      flags: { at, feedback: feedback('What the step should do differently'), detach },
      load: from(decide, 'reject'),
    },
    answer: {
      usage: 'RUN VALUE',
      help: 'Answer a question, and go on',
      flags: { at, detach },
      load: from(decide, 'answer'),
    },
    steer: {
      usage: 'RUN TEXT',
      help: 'Give the working agent new instructions',
      flags: { at: { ...at, help: 'The step whose agent gets them' } },
      load: from(decide, 'steer'),
    },
    resume: {
      usage: 'RUN',
      help: 'Go on with an interrupted, failed or held run',
      flags: { feedback: feedback('A reply for the agent'), budget, detach },
      load: from(decide, 'resume'),
    },
    cancel: { usage: 'RUN', help: 'Stop a run for good', load: from(decide, 'cancel') },
    fork: {
      usage: 'RUN',
      help: "Run again on today's files, reusing unchanged steps",
      flags: { from: { value: 'ADDRESS', help: 'Reuse nothing from this step on' }, detach },
      load: from(decide, 'fork'),
    },
    ui: {
      usage: '',
      help: 'Watch runs and decide their gates on a web page',
      flags: { port: { value: 'PORT', help: 'The port on loopback; 0 takes any free one' }, answers },
      load: from(() => import('./commands/ui.ts'), 'ui'),
    },
    pull: {
      usage: 'RUN',
      help: "Bring the changes of a cluster's run into this workspace",
      load: from(() => import('./commands/cluster.ts'), 'pull'),
    },
    prune: {
      usage: '',
      help: 'Remove old, finished runs',
      flags: { 'older-than': { value: 'AGE', help: 'Days, or a number with d, h or m (default: 30)' } },
      load: from(inspect, 'prune'),
    },
  },
  Proof: {
    trace: { usage: 'RUN', help: "Print a run's signed events as NDJSON", load: from(proof, 'trace') },
    receipt: {
      usage: 'RUN',
      help: "Print a run's signed receipt",
      flags: { frame: { value: 'ADDRESS', help: 'Prove one call, and disclose no other' } },
      load: from(proof, 'receipt'),
    },
    verify: {
      usage: 'RUN|FILE',
      help: 'Check a run, a trace or a receipt',
      flags: { signer: { value: 'KEY', help: "Trust this public key, as another machine's doctor prints it" } },
      load: from(proof, 'verify'),
    },
  },
  'Other programs': {
    mcp: {
      usage: '',
      help: 'Serve the workflows as MCP tools',
      flags: {
        http: { help: 'Serve on loopback with a token, in place of stdio' },
        port: { value: 'PORT', help: 'The port for --http' },
        answers,
      },
      load: from(() => import('./commands/mcp.ts'), 'mcp'),
    },
    lsp: {
      usage: '',
      help: 'Serve an editor: faults as you type, completion, hover and rename',
      flags: { stdio: { help: 'Use the standard streams, as it always does; some editors pass this' } },
      load: from(() => import('./commands/lsp.ts'), 'lsp'),
    },
    github: {
      usage: '',
      help: 'Handle one GitHub Actions event',
      flags: { minutes: { value: 'N', help: 'Hand the run to the next job within this time (default: 330)' }, answers },
      load: from(() => import('./commands/github.ts'), 'github'),
    },
    worker: {
      usage: '',
      help: "Work on the cluster's runs",
      flags: {
        slots: { value: 'N', help: 'Items of for_each steps at once (default: 8)' },
        runs: { value: 'N', help: 'Runs at once (default: 16)' },
        drain: { value: 'SECONDS', help: 'How long the steps in flight may take after SIGTERM (default: 300)' },
      },
      load: from(() => import('./commands/cluster.ts'), 'worker'),
    },
    completion: {
      usage: 'SHELL',
      help: 'Print a completion script for bash, zsh or fish',
      load: from(() => import('./commands/completion.ts'), 'completion'),
    },
  },
};

export const COMMANDS: Record<string, Command> = Object.assign({}, ...Object.values(GROUPS));

export function flagsOf(command?: Command): Flags {
  return {
    ...command?.flags,
    json: { help: 'Print one JSON document on stdout' },
    help: { short: 'h', help: 'Show this help' },
  };
}
