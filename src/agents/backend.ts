import type { Scope } from '../engine/ports.ts';
import type { Context } from '../journal/events.ts';
import type { ModelChoice } from '../program/settings.ts';
import type { Json } from '../schema/json.ts';
import type { Tally } from './tally.ts';
import type { Toolbox } from './toolbox.ts';

/** All that a back end is given for one turn, or for one consult within a turn. */
export interface Briefing {
  scope: Scope;
  /** The step's address, or one beneath it for a consult. */
  address: string;
  context: Context;
  choice: ModelChoice;
  tools: Toolbox;
  /** It may change the workspace. */
  writes?: boolean;
  tally: Tally;
  /** What an earlier session of this back end left, to go on from. */
  transcript?: Json;
}

/** How an agent stopped. Nothing in it has been checked yet. */
export interface Ending {
  text: string;
  /** The arguments of `finalize`, if it was called. */
  finalize?: Json;
  /** Sections that came apart from the text. */
  fields?: Record<string, string>;
  truncated?: boolean;
}

/** Like its caller, a session is replayed from its start, so it reaches the outside through the `Scope` alone. */
export interface Session {
  /** Goes on until the agent calls `finalize` or stops. */
  work(): Promise<Ending>;
  /** Tells the agent what was wrong, and lets it go on. Absent where there is no second answer to be had. */
  repair?(complaint: string): Promise<Ending>;
  transcript(): Json;
  /** Ends whatever it started, however the turn went. Never rejects. */
  close?(): Promise<void>;
}

export interface Backend {
  /** A transcript means something only to the back end that wrote it. */
  name: string;
  open(briefing: Briefing): Session;
}
