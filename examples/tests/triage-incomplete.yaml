workflow: triage
task: It crashes.
answers:
  sort: {value: {kind: bug, priority: normal, missing: [The version]}}
  ask_reporter: {text: 'Which version do you run?'}
expect:
  path: ['sort#1', 'route#1', 'ask_reporter#1']
  outputs: {kind: bug, reply: 'Which version do you run?'}
