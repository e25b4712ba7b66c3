workflow: spec-driven-impl
task: Add a greeting.
answers:
  plan: [{result: rejected}, {result: approved}]
  stub_review: [{result: rejected}, {result: approved}]
  stub_approval: [{result: rejected}, {result: approved}]
  '*': {text: Done.}
decisions: {stub_approval: approve}
expect:
  path:
    - analyze#1
    - context#1
    - plan#1
    - context#2
    - plan#2
    - stub#1
    - stub_review#1
    - stub#2
    - stub_review#2
    - stub_approval#1
    - stub#3
    - stub_review#3
    - stub_approval#2
    - implement#1
