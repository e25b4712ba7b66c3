name: spec-driven-impl
description: Plan a change, agree on its stubs and tests, then implement it.
trigger: {agents: [architect]}
# --step can start a run after any step, so nothing here depends on an earlier one having run.
outputs: [plan, implement]
output:
  schema:
    type: object
    required: [plan, implement]
    properties:
      plan: {type: [string, 'null'], description: The plan}
      implement: {type: string, description: The developer's last report}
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
    conditions:
      - {on_result: approved, next: stub}
      - {on_result: rejected, next: context}

  - name: stub
    agent: dev
    skill: [stub-only]
    inputs:
      plan: {ref: plan, required: false}
    prompt: Write the stubs and tests for the plan. If they have been sent back, revise them as asked.
    next: stub_review

  - name: stub_review
    agent: review
    inputs:
      plan: {ref: plan, required: false}
    prompt: |
      These are stubs, so the new tests are meant to fail. Judge whether the interfaces follow the plan,
      whether each requirement has a test that a wrong implementation would fail, and that no logic has been written.
    conditions:
      - {on_result: approved, next: stub_approval}
      - {on_result: rejected, next: stub}
      - {on_result: default, next: stub_approval}

  - name: stub_approval
    agent: architect
    inputs:
      plan: {ref: plan, required: false}
    prompt: |
      A person will now decide whether to build on these stubs. Read them, and give that person the interfaces, what
      the tests pin down, and the choices that will be costly to undo. If the stubs have to change, as they do when
      feedback asks for a change, say exactly how and give the result `rejected`, which sends them back to the
      developer. Otherwise give `approved`.
    human_gate: true
    conditions:
      - {on_result: approved, next: implement}
      - {on_result: rejected, next: stub}
      - {on_result: default, next: implement}

  - name: implement
    agent: dev
    inputs:
      plan: {ref: plan, required: false}
    prompt: |
      Fill in the approved stubs until their tests pass and none is left unimplemented. A person has approved the
      interfaces and the tests, so change one only if it is wrong, and say so.
    next: null
