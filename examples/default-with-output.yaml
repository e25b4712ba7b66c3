name: default-with-output
description: The default workflow, with a fixed shape for each report that a person reads.
outputs:
  title: implement.headline
  verdict: review.headline
steps:
  - name: analyze
    agent: architect
    complexity: low
    prompt: Do not design yet. Work out what the task needs, and what has to be known about the repository.
    output:
      fields:
        - {name: headline, title: true}
        - {name: goal, description: What is asked and what would count as done.}
        - {name: questions, description: The questions whose answers would decide the design.}
    next: context

  # Only other agents read this report, so it takes whatever shape the facts have.
  - name: context
    agent: context
    inputs: {questions: analyze.questions}
    prompt: Answer the questions. If a plan was turned down, find the facts that it lacked or had wrong.
    next: plan

  - name: plan
    agent: architect
    complexity: high
    prompt: Plan the change. Give the result `rejected` if you need more research first, and otherwise `approved`.
    output:
      fields:
        - {name: headline, title: true}
        - {name: cause, description: The cause or the need and the evidence for it.}
        - {name: design, description: What will be built and which interfaces change.}
        - {name: alternatives, type: table, columns: [approach, why not], required: false}
        - {name: steps, collapsed: true, description: The work in order with its files and tests.}
    human_gate: true
    conditions:
      - {on_result: approved, next: implement}
      - {on_result: rejected, next: context}

  - name: implement
    agent: dev
    inputs: [plan]
    prompt: Carry out "{{ plan.headline }}", with its tests.
    output:
      fields:
        - {name: headline, title: true, description: A title for the commit.}
        - {name: changes, description: Each change with its path.}
        - {name: checks, type: table, columns: [command, outcome]}
        - {name: open_points, heading: Left open, required: false}
    next: review

  - name: review
    agent: review
    inputs: [plan, implement]
    prompt: Review the change against the task and the plan.
    output:
      fields:
        - {name: headline, title: true, description: The verdict in one line.}
        - {name: summary}
        - {name: findings, type: table, columns: [place, problem, fix], required: false}
    next: null
