name: think
description: Research a question or a design, and change nothing.
trigger: {agents: [architect]}
outputs: [plan]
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
      Nothing will be implemented: your report is the answer, and has to stand alone. For a question, give the answer
      first and then the evidence. For a change, give the design that you recommend, its costs and its alternatives.
      Give the result `approved` when the answer is complete. If it depends on facts that you cannot quickly find,
      list them as questions and give `rejected`, and they will be researched.
    conditions:
      - {on_result: approved, next: null}
      - {on_result: rejected, next: context}
