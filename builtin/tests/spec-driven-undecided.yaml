workflow: spec-driven
task: Add a greeting.
answers:
  architect_review_context: {result: other}
  stub_review: {result: other}
  stub_approval: {result: other}
  review: {result: approved}
  '*': {text: Done.}
decisions: {spec: approve, stub_approval: approve}
expect:
  path:
    - spec#1
    - architect_prepare_context#1
    - context_architect#1
    - architect_review_context#1
    - stub#1
    - stub_review#1
    - stub_approval#1
    - implement#1
    - review#1
