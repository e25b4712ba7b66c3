import { HeddleError } from '../program/errors.ts';
import { codeOf } from './faults.ts';

/** Loads one of the libraries that only a cluster needs. */
export async function peer<T>(name: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (!codeOf(error).endsWith('MODULE_NOT_FOUND')) throw error;
    const fix =
      'Run "npm install pg @temporalio/client" beside Heddle, with -g if Heddle is global. ' +
      'A worker also needs "npm install @temporalio/worker @temporalio/workflow @temporalio/activity".';
    throw new HeddleError('RUN-011', `"cluster" needs the package ${name}. ${fix}`);
  }
}
