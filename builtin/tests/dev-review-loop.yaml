workflow: dev-review-loop
task: Add a greeting.
answers:
  review: [{result: rejected}, {result: approved}]
  '*': {text: Done.}
expect:
  path: ['implement#1', 'review#1', 'implement#2', 'review#2']
