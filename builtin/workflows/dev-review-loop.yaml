name: dev-review-loop
description: Implement one piece of work, and revise it until a review approves.
trigger: {agents: [dev]}
inputs:
  - {name: item, type: string, required: false, description: The plan item to carry out; without one the whole task}
# --step can start a run after any step, so nothing here depends on an earlier one having run.
outputs: [implement, review]
output:
  schema:
    type: object
    required: [implement, review]
    properties:
      implement: {type: [string, 'null'], description: The developer's last report}
      review: {type: string, description: The last review}
steps:
  - name: implement
    agent: dev
    inputs:
      item: {ref: input.item, required: false}
    prompt: |
      If the input `item` describes a piece of work, do that piece alone: the task is its background, and the other
      pieces are done separately. Otherwise do the whole task. If a review has rejected the work, resolve its findings.
    next: review

  - name: review
    agent: review
    inputs:
      item: {ref: input.item, required: false}
    prompt: |
      If the input `item` describes a piece of work, judge that piece alone: the workspace may hold earlier pieces,
      which have passed their reviews, and later ones are still to come. Otherwise judge the change against the whole
      task.
    conditions:
      - {on_result: approved, next: null}
      - {on_result: rejected, next: implement}
