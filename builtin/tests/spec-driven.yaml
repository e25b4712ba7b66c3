workflow: spec-driven
task: Add a greeting.
answers:
  spec: [{result: rejected}, {result: approved}]
  architect_review_context: [{result: rejected}, {result: approved}]
  stub_review: [{result: rejected}, {result: approved}]
  stub_approval: [{result: rejected}, {result: approved}]
  review: [{result: rejected}, {result: approved}]
  '*': {text: Done.}
decisions: {spec: approve, stub_approval: approve}
expect:
  path:
    - spec#1
    - spec#2
    - architect_prepare_context#1
    - context_architect#1
    - architect_review_context#1
    - context_architect#2
    - architect_review_context#2
    - stub#1
    - stub_review#1
    - stub#2
    - stub_review#2
    - stub_approval#1
    - stub#3
    - stub_review#3
    - stub_approval#2
    - implement#1
    - review#1
    - implement#2
    - review#2
