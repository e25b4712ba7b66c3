name: default
description: Plan a change, wait for approval, then implement and review it.
trigger: {agents: [architect]}
# --step can start a run after any step, so nothing here depends on an earlier one having run.
outputs: [plan, implement, review]
output:
  schema:
    type: object
    required: [plan, implement, review]
    properties:
      plan: {type: [string, 'null'], description: The plan}
      implement: {type: [string, 'null'], description: The developer's last report}
      review: {type: string, description: The last review}
steps:
  - name: analyze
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
      Write the plan that a developer will follow:
      - the cause of the problem, or the need, with the evidence;
      - the design, and any serious alternative with the reason against it;
      - the interfaces that are new or change;
      - the steps in order, each with its files;
      - the tests that will show that it works, and the risks.
      Give the result `approved` when the plan is ready. If it depends on facts that you cannot quickly find, list
      them as questions and give `rejected`, and they will be researched.
    human_gate: true
    conditions:
      - {on_result: approved, next: implement}
      - {on_result: rejected, next: context}

  - name: implement
    agent: dev
    inputs:
      plan: {ref: plan, required: false}
    prompt: Carry out the approved plan, with its tests.
    next: review

  - name: review
    agent: review
    inputs:
      plan: {ref: plan, required: false}
    prompt: |
      Review the change against the task and the plan. Yours is the last report, and a person will read it to decide
      whether to merge, so open with your verdict.
    next: null
