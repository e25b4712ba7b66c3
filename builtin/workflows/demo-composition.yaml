name: demo-composition
description: Call review-only as one step of a larger workflow.
trigger: {agents: [architect]}
outputs: [finalize]
steps:
  - name: analyze
    agent: architect
    complexity: low
    prompt: Say briefly which code the task concerns, and where you expect its risks to lie.
    next: subtask

  # The callee sees the task, and not the analysis, so its review is a second opinion.
  - name: subtask
    workflow: review-only
    next: finalize

  - name: finalize
    agent: architect
    inputs:
      review: {ref: subtask, required: false}
    prompt: Weigh the independent review against the analysis, and recommend what to do next, most important first.
    next: null
