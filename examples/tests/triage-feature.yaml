workflow: triage
task: Please add a dark theme.
answers:
  sort: {value: {kind: feature, priority: normal, missing: []}}
  size: {text: 'The colours would have to become variables.'}
expect:
  path: ['sort#1', 'route#1', 'size#1']
  outputs: {kind: feature, reply: 'The colours would have to become variables.'}
