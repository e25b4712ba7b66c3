workflow: demo-composition
task: Add a greeting.
answers:
  '*': {text: Done.}
expect:
  path: ['analyze#1', 'subtask#1', 'subtask#1/review#1', 'finalize#1']
