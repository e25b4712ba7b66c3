import type { Scope, Turn } from '../engine/ports.ts';
import type { ToolCall } from '../journal/events.ts';
import { HeddleError } from '../program/errors.ts';
import { WORKFLOW_TOOL, workflowOf } from '../program/program.ts';
import type { Json, Schema } from '../schema/json.ts';
import { describeFaults, validate } from '../schema/validate.ts';
import type { Ending, Session } from './backend.ts';
import { type AgentTool, record, refusal, resultText } from './tools.ts';

const INPUT: Schema = {
  type: 'object',
  properties: {
    script: { type: 'string', description: 'JavaScript, with top-level await and return.' },
    args: { description: 'Any JSON value, which the script reads as `args`.' },
    background: {
      type: 'boolean',
      description: 'Gives a handle at once, and the result when you next stop. For work that yours does not depend on.',
    },
  },
  required: ['script'],
};

function describe({ program }: Scope, { step }: Turn): string {
  const roles = new Set(Object.values(program.roles).map(({ name }) => name));
  const workflows = Object.values(step.workflows).map((key) => workflowOf(program, key).name);
  const { script_agent_calls: calls, max_concurrent_agents: atOnce } = program.settings.limits;
  return `Runs a script of yours that directs other agents, and gives what it returns. It is optional, and each agent is paid for from this run's budget. The script has no imports, files, network, clock or randomness. Its globals:
- agent(prompt, {label, phase, schema, effort, agentType, isolation}): a promise of the agent's report, or of a value that fits the JSON Schema \`schema\`; null if it failed. An agent sees none of this conversation and cannot delegate. effort: low, medium or high. agentType: ${[...roles].join(', ')} (default dev).
- Agents only read, unless isolation is "worktree": that one edits a copy of the workspace, and the host verifies and merges its changes, one writer at a time. A conflict or a failed verification gives null.
- parallel([() => …, …]): waits for all, in order. pipeline(items, (previous, item, index) => …, …): each item goes through the stages without waiting for the others. In both, a throw gives null.
- phase(title) and log(text) show progress. args. budget.total, budget.spent() and budget.remaining() count output tokens.${workflows.length > 0 ? `\n- workflow(name, args): the outputs of ${workflows.join(', ')}; it throws on failure.` : ''}
At most ${calls} calls, and ${atOnce} agents at once.`;
}

/** The scripts of one turn that run in the background. */
export class Background {
  private readonly running: { handle: string; call: Promise<ToolCall> }[] = [];
  private readonly controller = new AbortController();
  private started = 0;

  async start(scope: Scope, key: string, args: Json): Promise<ToolCall> {
    const handle = `script-${++this.started}`;
    const receipt = await record(scope, key, { tool: WORKFLOW_TOOL, args, ok: true, output: { handle } });
    const call = scope.script(`${key}:result`, args, this.controller.signal);
    // Whoever collects it gets the error.
    call.catch(() => {});
    this.running.push({ handle, call });
    return receipt;
  }

  /** A session whose agent cannot stop for good before it has had the result of each script. */
  around(session: Session): Session {
    const collected = async (first: Promise<Ending>): Promise<Ending> => {
      let ending = await first;
      while (this.running.length > 0) {
        const results: string[] = [];
        for (const { handle, call } of this.running) {
          results.push(`<script_result handle="${handle}">\n${resultText(await call)}\n</script_result>`);
        }
        this.running.length = 0;
        const more = await session.repair?.([...results, 'Go on, and call `finalize` when you are done.'].join('\n\n'));
        if (more)
          ending = {
            ...more,
            text: `${ending.text}\n\n${more.text}`.trim(),
            finalize: more.finalize ?? ending.finalize,
          };
      }
      return ending;
    };
    const repair = session.repair?.bind(session);
    return {
      work: () => collected(session.work()),
      repair: repair && ((complaint) => collected(repair(complaint))),
      transcript: () => session.transcript(),
    };
  }

  /** Stops whatever a turn that failed has left running. */
  async close(): Promise<void> {
    this.controller.abort(new HeddleError('RUN-008', 'Stopped, as the turn of its agent has ended.'));
    await Promise.allSettled(this.running.map(({ call }) => call));
  }
}

export function workflowTool(scope: Scope, turn: Turn, background: Background): AgentTool {
  return {
    name: WORKFLOW_TOOL,
    description: describe(scope, turn),
    input: INPUT,
    lane: 'workflow',
    call(key, args) {
      const faults = validate(INPUT, args);
      if (faults.length > 0) return record(scope, key, refusal(WORKFLOW_TOOL, args, 'RUN-002', describeFaults(faults)));
      return (args as { background?: boolean }).background
        ? background.start(scope, key, args)
        : scope.script(key, args);
    },
  };
}
