name: plan-orchestration
description: Plan a large change, then implement and review it item by item.
trigger: {agents: [architect]}
# --step can start a run after any step, so nothing here depends on an earlier one having run.
outputs: {plan: plan, review: final_review}
output:
  schema:
    type: object
    required: [plan, review]
    properties:
      plan: {type: [string, 'null'], description: The plan}
      review: {type: string, description: The last review}
steps:
  - name: architect
    agent: architect
    complexity: low
    prompt: |
      Do not design yet. Say what the task asks for and what would count as done. Take a quick look at the
      repository, then list the few specific questions about it whose answers would decide the design.
    next: context

  - name: context
    agent: context
    prompt: |
      Answer the open questions of the latest report from the repository. If that report is a plan that was turned
      down, find the facts that it lacked or had wrong.
    next: plan

  - name: plan
    agent: architect
    complexity: high
    prompt: |
      Give the design in a few paragraphs, then split the work into numbered items, in the order in which they can be
      done. If you are shown an earlier plan, check it against the repository and revise it.

      Each item goes to a developer and a reviewer who see the task and that item, and nothing else of the plan. So
      each has to stand alone: its goal, its files, the interfaces that it shares with other items, and the tests that
      show that it is done. Each should leave the project working, and be small enough to review at one sitting.

      Give the result `approved` when the plan is ready, or `rejected` to have another turn at it.
    human_gate: true
    conditions:
      - {on_result: approved, next: scaffold}
      - {on_result: rejected, next: plan}

  - name: scaffold
    agent: dev
    complexity: low
    inputs:
      plan: {ref: plan, required: false}
    prompt_replace: true
    prompt: |
      Your one job is to write the approved plan out as the file `tmp_impl/workflow.yaml`. Implement none of it, and
      touch no other file. The file has one step for each item, in the plan's order, named step_1, step_2 and so on,
      in exactly this form:

      steps:
        - name: step_1
          workflow: dev-review-loop
          inputs:
            item:
              str: |
                The whole text of the first item.

      Copy each item in full, since its developer will see no other part of the plan, and add to it any feedback from
      the person who approved the plan that bears on it. If a review has rejected the file, correct what it found.
    next: scaffold_review

  - name: scaffold_review
    agent: review
    complexity: low
    inputs:
      plan: {ref: plan, required: false}
    prompt: |
      Judge only whether `tmp_impl/workflow.yaml` is faithful to the plan, which is already approved. It has to be
      valid YAML with one step for each item, in order, each calling `dev-review-loop` with the item's whole text as
      `item`, and no other step. Reject it too if the scaffold step changed anything outside `tmp_impl/`.
    conditions:
      - {on_result: approved, next: sub_impl}
      - {on_result: rejected, next: scaffold}

  - name: sub_impl
    workflow: tmp_impl/workflow.yaml
    generated: true
    next: sub_clean

  - name: sub_clean
    agent: dev
    complexity: low
    skill: [plan-cleanup]
    prompt: Remove the plan's scaffolding, and do nothing else.
    next: final_review

  - name: final_review
    agent: review
    complexity: high
    inputs:
      plan: {ref: plan, required: false}
    prompt: |
      Each item has passed a review of its own. Now review the change as a whole: whether it fulfils the task and all
      of the plan, and whether its parts agree with each other.
    conditions:
      - {on_result: approved, next: null}
      - {on_result: rejected, next: final_fix}

  - name: final_fix
    agent: dev
    skill: [final-fix]
    inputs:
      plan: {ref: plan, required: false}
    prompt: Resolve the findings of the latest review.
    next: final_review
