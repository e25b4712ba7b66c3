workflow: triage
task: Where is the config kept?
answers:
  sort: {value: {kind: question, priority: normal, missing: []}}
  explain: {text: 'In the home folder.'}
expect:
  path: ['sort#1', 'route#1', 'explain#1']
  outputs: {kind: question, reply: 'In the home folder.'}
