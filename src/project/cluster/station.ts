import type { Bells } from '../../store/postgres/bells.ts';
import type { Context } from '../context.ts';
import type { Cluster } from './cluster.ts';

/** What all the work of one worker shares. */
export interface Station {
  /** Of a process that drives runs itself. Its `home` is a real path. */
  context: Context;
  cluster: Cluster;
  bells: Bells;
  /** The steps in flight finish, and no other starts. */
  drain: AbortSignal;
  /** The work in flight stops. */
  halt: AbortSignal;
  /** The runs that it is driving now. */
  driving: Set<string>;
  /** Holds a seat of a run that it drives, beyond its slots, unless another worker does. */
  standIn: (run: string, seat: string) => void;
  log: (line: string) => void;
}
