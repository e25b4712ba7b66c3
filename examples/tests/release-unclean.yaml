workflow: release
answers:
  changes: {stdout: ' M index.js'}
expect:
  path: ['changes#1', 'unclean#1']
  error: RUN-012
