workflow: default
task: Add a greeting.
answers:
  plan: [{result: rejected}, {result: approved}]
  '*': {text: Done.}
decisions: {plan: approve}
expect:
  path: ['analyze#1', 'context#1', 'plan#1', 'context#2', 'plan#2', 'implement#1', 'review#1']
