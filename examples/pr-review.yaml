name: pr-review
description: Have three reviewers read a branch at once, and fail if a confirmed finding blocks it.
types:
  Findings:
    type: array
    items:
      type: object
      required: [place, problem, blocking]
      properties:
        place: {type: string, description: A path and a line}
        problem: {type: string, description: What goes wrong and for which input}
        blocking: {type: boolean, description: The branch must not be merged with it}
inputs:
  - {name: base, default: main, description: The branch that this one will be merged into}
outputs:
  findings: {ref: confirm, required: false}
budget: {agent_turns: 10}
steps:
  - name: diff
    script: {command: git, args: [diff, --merge-base, --end-of-options, '{{ input.base }}', --]}
    returns: string

  - name: no_change
    inputs: [diff]
    when: diff == ''
    end: {status: succeeded, message: 'Nothing differs from {{ input.base }}.'}

  - name: reviews
    parallel:
      - name: correctness
        agent: review
        inputs: [diff]
        prompt: Look only for wrong behaviour. Follow each changed function to its callers, and try its edge cases.
        returns: Findings
      - name: security
        agent: review
        inputs: [diff]
        prompt: Look only at security. Follow untrusted input to where it is used, and check each permission and secret.
        returns: Findings
      - name: tests
        agent: review
        inputs: [diff]
        prompt: Look only at the tests. Name each changed behaviour that could break with no test failing.
        returns: Findings

  # Reviewers repeat each other and raise false alarms, so a fourth checks their findings against the code.
  - name: confirm
    agent: review
    complexity: high
    inputs: [diff, reviews]
    prompt: |
      Check each finding against the code. Drop those that you cannot confirm, merge those that say the same, and return
      the rest, gravest first. Write your report as the comment that the author will read.
    returns: Findings

  - name: blocked
    inputs: {findings: confirm}
    when: findings.exists(finding, finding.blocking)
    end: {status: failed, message: 'A finding blocks this branch: {{ confirm }}'}
