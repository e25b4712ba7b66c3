workflow: spec-driven-impl
task: Add a greeting.
answers:
  plan: {result: approved}
  stub_review: {result: other}
  stub_approval: {result: other}
  '*': {text: Done.}
decisions: {stub_approval: approve}
expect:
  path: ['analyze#1', 'context#1', 'plan#1', 'stub#1', 'stub_review#1', 'stub_approval#1', 'implement#1']
