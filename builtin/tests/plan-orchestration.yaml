workflow: plan-orchestration
task: Add a greeting.
answers:
  plan: [{result: rejected}, {result: approved}]
  scaffold:
    calls:
      - tool: write_file
        args:
          path: tmp_impl/workflow.yaml
          content: 'steps: [{name: step_1, workflow: dev-review-loop, inputs: {item: {str: Print it.}}}]'
  scaffold_review: [{result: rejected}, {result: approved}]
  step_1.review: {result: approved}
  final_review: [{result: rejected}, {result: approved}]
  '*': {text: Done.}
decisions: {plan: approve}
expect:
  path:
    - architect#1
    - context#1
    - plan#1
    - plan#2
    - scaffold#1
    - scaffold_review#1
    - scaffold#2
    - scaffold_review#2
    - sub_impl#1
    - sub_impl#1/step_1#1
    - sub_clean#1
    - final_review#1
    - final_fix#1
    - final_review#2
