import type { RunSummary } from '../journal/views.ts';
import type { Json } from '../schema/json.ts';
import type { Store } from '../store/store.ts';
import type { DriveOptions, Project, ProjectOptions } from './api.ts';
import { type Context, openContext, type Parts } from './context.ts';
import { asJson } from './runs/function-tools.ts';
import type * as Requests from './runs/requests.ts';

// Each operation loads only its own code, since a command's start-up is most of its time.
const describing = () => import('./workflows/describing.ts');
const starting = () => import('./runs/starting.ts');
const stored = () => import('./runs/stored.ts');
const typedSecrets = () => import('./runs/typed-secrets.ts');
const watching = () => import('./runs/watching.ts');

async function located(context: Context, prefix: string): Promise<[Store, string]> {
  const store = await context.store();
  return [store, await (await stored()).runId(store, prefix)];
}

/** `said` is a person's feedback or answer, which `wish` gets with its secrets masked. */
async function request<Said extends Json | undefined>(
  context: Context,
  prefix: string,
  options: DriveOptions,
  said: Said,
  wish: (requests: typeof Requests, said: Said) => Requests.Wish,
): Promise<RunSummary> {
  const [, run] = await located(context, prefix);
  const { deliver } = await import('./runs/delivery.ts');
  const masked = said === undefined ? said : await (await typedSecrets()).saidTo(context, run, said);
  return deliver(context, { run, wish: wish(await import('./runs/requests.ts'), masked), options });
}

/** `openProject`, with a store or an agent of the caller's own. */
export function assembleProject(projectOptions: ProjectOptions, parts: Parts): Project {
  const context = openContext(projectOptions, parts);
  const { root } = context;
  const at = (prefix: string): Promise<[Store, string]> => located(context, prefix);
  return {
    root,
    list: async () => (await describing()).listWorkflows(context),
    check: async (targets = [], { strict = false } = {}) =>
      (await import('./workflows/checking.ts')).checkFiles(context, targets, strict),
    draft: async (path, unsaved, kind) =>
      (await import('./workflows/drafting.ts')).openDraft(context, path, unsaved, kind === 'test'),
    explain: async (callable) => (await describing()).explain(context, callable),
    program: async (workflow) => (await describing()).programNamed(context, workflow),
    graph: async (workflow, options) =>
      (await import('./workflows/graphing.ts')).pictureOf(context, workflow, options?.format),
    parameters: async (workflow) => (await describing()).parametersOf(context, workflow),
    callables: async () => (await describing()).callables(context),
    types: async () => (await import('./workflows/declarations.ts')).writeDeclarations(context),
    lock: async () => (await import('./workflows/locking.ts')).lockProject(context),
    health: async () => (await import('./health.ts')).healthOf(context),
    test: async (files = [], options = {}) => (await import('./testing/suite.ts')).runTests(context, files, options),
    recordTest: async (run, options) =>
      (await import('./testing/recording.ts')).recordTest(context, (await at(run))[1], options?.signal),

    run: async (workflow, options = {}) => (await starting()).runWorkflow(context, workflow, options),
    start: async (workflow, options = {}) => (await starting()).startWorkflow(context, workflow, options),
    approve: (run, { at: address, feedback, ...options } = {}) =>
      request(context, run, options, feedback, ({ toDecide }, said) =>
        toDecide({ kind: 'approve', feedback: said }, address),
      ),
    reject: (run, { at: address, feedback, ...options } = {}) =>
      request(context, run, options, feedback, ({ toDecide }, said) =>
        toDecide({ kind: 'reject', feedback: said }, address),
      ),
    answer: async (run, value, { at: address, ...options } = {}) =>
      request(context, run, options, asJson(value), ({ toDecide }, said) =>
        toDecide({ kind: 'answer', value: said }, address),
      ),
    resume: (run, options = {}) =>
      request(context, run, options, options.feedback, ({ toResume }, feedback) => toResume({ ...options, feedback })),
    cancel: (run, options = {}) => request(context, run, options, undefined, ({ toCancel }) => toCancel()),
    fork: async (run, options = {}) => (await import('./runs/forking.ts')).fork(context, (await at(run))[1], options),
    async steer(run, text, options = {}) {
      const [, id] = await at(run);
      const words = await (await typedSecrets()).saidTo(context, id, text);
      const wish = (await import('./runs/requests.ts')).toSteer(words, options.at);
      return (await import('./runs/delivery.ts')).leaveWords(context, id, wish);
    },

    runs: async (query = {}) => (await import('./runs/searching.ts')).searchRuns(await context.store(), root, query),
    pinned: async (run) => at(run).then(([store, id]) => store.program(id)),
    summary: async (run) => (await stored()).summaryOf(...(await at(run))),
    show: async (run) => (await watching()).showRun(...(await at(run))),
    step: async (run, address) => (await watching()).showStep(...(await at(run)), address),
    save: async (run, name, options) =>
      (await import('./workflows/saving.ts')).saveScript(context, (await at(run))[1], name, options?.at),
    async *events(run, options) {
      yield* (await watching()).eventsOf(...(await at(run)), options);
    },
    pull: async (run) => (await import('./cluster/pulling.ts')).pullRun(context, (await at(run))[1]),
    prune: async (options) => (await import('./runs/prune.ts')).prune(context, options?.olderThanDays),

    async *trace(run) {
      yield* (await import('./proof/trace.ts')).traceOf(...(await at(run)));
    },
    receipt: async (run, options) =>
      (await import('./proof/receipt.ts')).receiptFor(...(await at(run)), options?.frame),
    verify: async (runOrFile, options) =>
      (await import('./proof/verifying.ts')).verify(context, runOrFile, options?.signer),

    closePort: async (port) => (await import('../workspace/sandbox/closed-ports.ts')).closePort(context.home, port),
    close: () => context.close(),
  };
}

export function openProject(options: ProjectOptions = {}): Project {
  return assembleProject(options, {});
}
