import { scratch } from '../../test/scratch.ts';
import { check } from '../check/check.ts';
import { openCatalog } from './catalog.ts';
import { lock } from './lock.ts';

export const TRIVIAL = 'steps: [{name: a, decide: "true"}]';

export function catalogProject(files: Record<string, string> = {}) {
  const project = scratch(files);
  const options = { root: project.dir, cwd: project.dir, home: project.env.HEDDLE_HOME, env: project.env, tools: [] };
  const open = (more = {}) => openCatalog({ ...options, ...more });
  return {
    ...project,
    open,
    lock: (discover = async () => []) => lock(options, (catalog) => check(catalog, catalog.projectFiles()), discover),
    async faults(name: string, more = {}) {
      const catalog = open(more);
      const { diagnostics } = await catalog.withRemotes(() => check(catalog, [catalog.workflow(name)]));
      return diagnostics.map(({ code, message }) => `${code} ${message}`);
    },
    /** Commits files to the repository `acme/NAME` beside the project, tags them v1, and gives the commit. */
    publish(name: string, published: Record<string, string>) {
      const folder = `../registry/acme/${name}`;
      for (const [path, text] of Object.entries(published)) project.write(`${folder}/${path}`, text);
      project.write('.heddle/config.yaml', `registry: "file://${project.top}/registry/{owner}/{name}"`);
      project.git('-C', folder, '-c', 'init.defaultBranch=main', 'init', '-q');
      project.git('-C', folder, 'add', '-A');
      project.git('-C', folder, 'commit', '-qm', 'Publish');
      project.git('-C', folder, 'tag', '-fam', 'Release', 'v1');
      return project.git('-C', folder, 'rev-parse', 'HEAD').trim();
    },
  };
}
