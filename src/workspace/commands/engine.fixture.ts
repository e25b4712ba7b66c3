import { buildSync } from 'esbuild';

/** A program that opens the scratch project `s` as `workspace`, runs `command` in it, and goes on with `rest`. */
export function engineFor(s, command, rest = '') {
  const outfile = `${s.base}/engine.mjs`;
  const contents = `import { openWorkspace } from '../workspace.ts';
    const workspace = openWorkspace(${JSON.stringify({ ...s, run: 'r1' })});
    await workspace.run(${JSON.stringify(command)}, { signal: new AbortController().signal }); ${rest}`;
  const external = process.platform === 'linux' ? ['@anthropic-ai/*'] : [];
  const banner = { js: "import {createRequire} from 'module'; const require = createRequire(import.meta.url);" };
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile, external, banner, bundle: true, platform: 'node', format: 'esm' });
  return outfile;
}
