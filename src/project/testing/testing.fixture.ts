import { onTestFinished } from 'vitest';
import { scratch } from '../../../test/scratch.ts';
import { openProject } from '../project.ts';

/** A scratch project whose `tried` runs one test of the workflow `w`. */
export function tested(files, env?, tools?) {
  const p = scratch(files, env);
  const project = openProject({ ...p.options, tools });
  onTestFinished(() => project.close());
  const report = (test) => {
    p.write('.heddle/tests/w.yaml', typeof test === 'string' ? test : JSON.stringify({ workflow: 'w', ...test }));
    return project.test();
  };
  return {
    ...p,
    write: (name, text) => p.write(name, text),
    project,
    report,
    tried: async (test) => (await report(test)).tests[0],
  };
}
