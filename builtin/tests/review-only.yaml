workflow: review-only
task: Add a greeting.
answers:
  review: {text: It is sound., result: approved}
  '*': {text: Done.}
expect:
  path: ['review#1']
  outputs: {review: It is sound.}
