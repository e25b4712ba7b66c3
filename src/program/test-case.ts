import type { Json, JsonObject } from '../schema/json.ts';
import type { Answer } from './answers.ts';

/** In a test an answer may also stand in for a command. */
export interface TestAnswer extends Answer {
  exit?: number;
  stdout?: string;
}

/** What a person would have done at a hold. */
export interface TestDecision {
  kind: 'approve' | 'reject' | 'answer' | 'resume';
  feedback?: string;
  value?: Json;
}

export interface Expectation {
  status: 'succeeded' | 'failed' | 'cancelled' | 'held';
  path?: string[];
  outputs?: JsonObject;
  error?: string;
}

/** A test file. The keys of `decisions` are like those of `answers`. */
export interface TestCase {
  workflow: string;
  task?: string;
  args?: JsonObject;
  step?: string;
  answers: Record<string, TestAnswer[]>;
  decisions: Record<string, TestDecision[]>;
  expect: Expectation;
}
