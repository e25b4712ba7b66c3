workflow: triage
task: Saving twice loses the second edit.
answers:
  sort: {value: {kind: bug, priority: normal, missing: []}}
  diagnose: {text: 'The cache is not cleared.'}
expect:
  path: ['sort#1', 'route#1', 'diagnose#1']
  outputs: {kind: bug, reply: 'The cache is not cleared.'}
