// Turns one ES module, as esbuild prints it, into the function that bin/load.js runs. A file holds some of those, by name.
import { transform } from 'esbuild';

export const TARGET = 'node20.19';

const [OPENING, CLOSING] = ["'use strict';({", '})\n'];
const EXPORTS = /^export \{([^}]*)\};\n?$(?![^])/m;
const DECLARED = /^(?:var ([\w$]+) = |(?:async )?function\*? ([\w$]+)\()/gm;
const CHANGED =
  /(?<![\w$.])(?<!(?:var|let|const) )([\w$]+)\s*(?:[-+*/%|&^?]{0,2}=(?![=>])|\+\+|--)|(?:\+\+|--)([\w$]+)/g;
const STATIC_IMPORT = /^(import|import \{[^}]*\} from) "\.\/([\w.-]+)\.js";$/gm;
const DYNAMIC_IMPORT = /\bimport\("\.\/([\w.-]+)\.js"\)/g;

/** A plain object, since esbuild's own getters take longer to set up than most modules take to run. */
function withPlainExports(text) {
  const namesIn = (pattern) => new Set(Array.from(text.matchAll(pattern), ([, first, second]) => first ?? second));
  const [declared, changed] = [namesIn(DECLARED), namesIn(CHANGED)];
  return text.replace(EXPORTS, (_, list) => {
    const properties = list.split(',').map((item) => {
      const [local, name = local] = item.trim().split(' as ');
      return declared.has(local) && !changed.has(local) ? `${name}: ${local}` : `get ${name}() { return ${local}; }`;
    });
    return `__module.exports = { ${properties.join(', ')} };`;
  });
}

/** `pieces` says of each piece whether running it does nothing but define its exports. Such a one can wait. */
export async function memberOf({ name: own, text }, pieces) {
  const linked = withPlainExports(text)
    .replace(STATIC_IMPORT, (all, head, name) => {
      if (!pieces.get(name)) return all;
      return head === 'import' ? '' : `${head} "later:./${name}.js";`;
    })
    .replace(DYNAMIC_IMPORT, (all, name) => (pieces.has(name) ? `(async () => require("./${name}.js"))()` : all));
  const { code } = await transform(linked, {
    format: 'cjs',
    target: TARGET,
    supported: { 'dynamic-import': false },
    define: { 'import.meta': '__importMeta' },
    minifyWhitespace: true,
  });
  return `${JSON.stringify(own)}(__module, require, __importMeta) {\n${code}},\n`;
}

export function fileOf(members) {
  return `${OPENING}${members.join('')}${CLOSING}`;
}

export function membersIn(file) {
  return file.slice(OPENING.length, -CLOSING.length);
}
