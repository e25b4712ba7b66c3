workflow: default-with-output
task: Add a greeting.
answers:
  analyze: {fields: {headline: A greeting, goal: It prints one., questions: Which file starts the program}}
  context: {text: main.js does.}
  plan:
    - {result: rejected, fields: &plan {headline: Greet, cause: None yet., design: One line., steps: Edit main.js.}}
    - {result: approved, fields: *plan}
  implement:
    fields:
      headline: Print a greeting
      changes: main.js prints it.
      checks: |
        | command | outcome |
        | --- | --- |
        | npm test | passed |
  review: {fields: {headline: Ready to merge, summary: It follows the plan.}}
decisions: {plan: approve}
expect:
  path: ['analyze#1', 'context#1', 'plan#1', 'context#2', 'plan#2', 'implement#1', 'review#1']
  outputs: {title: Print a greeting, verdict: Ready to merge}
