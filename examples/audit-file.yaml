name: audit-file
description: Look for faults in one file, and rate the risk.
types:
  Audit:
    type: object
    properties:
      risk: {type: integer, minimum: 0, maximum: 10, description: 0 is harmless and 10 must be fixed today}
      findings: {type: array, items: {type: string}}
    required: [risk, findings]
inputs:
  - {name: path, description: The file to audit}
outputs: {path: input.path, risk: audit.risk, findings: audit.findings}
steps:
  - name: audit
    agent: review
    tools: [read_file, search]
    prompt: Audit {{ input.path }} as it stands. Report only faults that you have confirmed.
    returns: Audit
