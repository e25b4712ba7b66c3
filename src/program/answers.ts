import type { Json, JsonObject } from '../schema/json.ts';
import type { Tier } from './settings.ts';

/** What a model would have said in one turn. */
export interface Answer {
  text?: string;
  result?: string;
  status?: 'advance' | 'loop' | 'hold' | 'terminate';
  value?: Json;
  fields?: Record<string, string>;
  complexity?: Tier;
  pin?: boolean;
  reason?: string;
  calls?: { tool: string; args: JsonObject }[];
  usd?: number;
  delay_ms?: number;
  error?: string;
}

/** By an address, a dotted path of step names or `*`: an answer for each visit, of which the last repeats. */
export type Answers = Record<string, Answer[]>;
