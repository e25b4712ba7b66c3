name: spec-driven
description: Agree on a specification, then on stubs and tests, then implement and review.
trigger: {agents: [po]}
# --step can start a run after any step, so nothing here depends on an earlier one having run.
outputs: [spec, implement, review]
output:
  schema:
    type: object
    required: [spec, implement, review]
    properties:
      spec: {type: [string, 'null'], description: The specification}
      implement: {type: [string, 'null'], description: The developer's last report}
      review: {type: string, description: The last review}
steps:
  - name: spec
    agent: po
    prompt: |
      Write the specification for the task. Give the result `approved` when it is ready for a person to read, or
      `rejected` to have another turn at it.
    human_gate: true
    conditions:
      - {on_result: approved, next: architect_prepare_context}
      - {on_result: rejected, next: spec}

  - name: architect_prepare_context
    agent: architect
    complexity: low
    inputs:
      spec: {ref: spec, required: false}
    prompt: |
      Do not design yet. Take a quick look at the repository, then list the few specific questions about it whose
      answers would decide how to build this specification.
    next: context_architect

  - name: context_architect
    agent: context
    inputs:
      spec: {ref: spec, required: false}
    prompt: Answer the open questions of the architect's latest report from the repository.
    next: architect_review_context

  - name: architect_review_context
    agent: architect
    complexity: high
    inputs:
      spec: {ref: spec, required: false}
    prompt: |
      If the design still depends on facts that you cannot quickly find, list them as questions and give the result
      `rejected`. Otherwise write the design and give `approved`: the files, types and signatures to add or change,
      and the test for each acceptance criterion.
    conditions:
      - {on_result: approved, next: stub}
      - {on_result: rejected, next: context_architect}
      - {on_result: default, next: stub}

  - name: stub
    agent: dev
    skill: [stub-only]
    inputs:
      spec: {ref: spec, required: false}
      design: {ref: architect_review_context, required: false}
    prompt: Write the stubs and tests for the design. If they have been sent back, revise them as asked.
    next: stub_review

  - name: stub_review
    agent: review
    inputs:
      spec: {ref: spec, required: false}
      design: {ref: architect_review_context, required: false}
    prompt: |
      These are stubs, so the new tests are meant to fail. Judge whether the interfaces follow the design,
      whether each requirement has a test that a wrong implementation would fail, and that no logic has been written.
    conditions:
      - {on_result: approved, next: stub_approval}
      - {on_result: rejected, next: stub}
      - {on_result: default, next: stub_approval}

  - name: stub_approval
    agent: architect
    inputs:
      spec: {ref: spec, required: false}
      design: {ref: architect_review_context, required: false}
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
      spec: {ref: spec, required: false}
      design: {ref: architect_review_context, required: false}
    prompt: |
      Fill in the approved stubs until their tests pass and none is left unimplemented. A person has approved the
      interfaces and the tests, so change one only if it is wrong, and say so.
      If a review has rejected the work, resolve its findings.
    next: review

  - name: review
    agent: review
    inputs:
      spec: {ref: spec, required: false}
      design: {ref: architect_review_context, required: false}
    prompt: Review the change against each acceptance criterion. No stub may be left, and no approved test weakened.
    conditions:
      - {on_result: approved, next: null}
      - {on_result: rejected, next: implement}
