const LAYERS =
  'schema program language check journal engine workspace tools javascript agents store catalog project'.split(' ');
const FRONT_ENDS = ['cli', 'mcp', 'github', 'server', 'lsp', 'cluster'];
const PURE = LAYERS.slice(0, 6);
const folders = (names) => `^src/(${names.join('|')})/`;

module.exports = {
  forbidden: [
    ...LAYERS.map((layer, at) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: 'error',
      from: { path: folders([layer]) },
      to: { path: folders([...LAYERS.slice(at + 1), ...FRONT_ENDS]) },
    })),
    {
      name: 'the-first-layers-do-no-io',
      severity: 'error',
      from: { path: folders(PURE) },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?(crypto|events|path)$' },
    },
    {
      name: 'front-ends-go-through-the-project',
      severity: 'error',
      from: { path: folders(FRONT_ENDS) },
      to: { path: folders(['check', 'engine', 'workspace', 'agents', 'store', 'catalog']) },
    },
  ],
  options: { exclude: '\\.(test|fixture)\\.ts$', doNotFollow: 'node_modules' },
};
