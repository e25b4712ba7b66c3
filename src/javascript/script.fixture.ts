import { onTestFinished } from 'vitest';
import { scratch } from '../../test/scratch.ts';
import { openProject } from '../project/project.ts';

export const SCRIPT = '.heddle/workflows/w.js';
export const SEEN = { '*': { text: 'Seen.' } };

export const write = (path, content = 'x') => ({ tool: 'write_file', args: { path, content } });

/** A project, and the way to run any text as its script `w`. */
export function scripting(files = {}, config = '') {
  const place = scratch({ '.heddle/config.yaml': `sandbox: "off"\n${config}`, ...files });
  const project = openProject(place.options);
  onTestFinished(() => project.close());
  const run = (script, options = {}) => {
    place.write(SCRIPT, script);
    return project.run('w', { answers: SEEN, ...options });
  };
  const addresses = async ({ run: id }) => (await project.show(id)).steps.map(({ address }) => address);
  return { place, project, run, addresses };
}
