name: audit
description: Audit files side by side, and fail if any is too risky.
inputs:
  - {name: file, type: 'string[]', description: A file to audit; repeat it for more}
  - {name: limit, type: integer, default: 6, description: The highest risk that passes}
outputs: {audits: each}
budget: {agent_turns: 50}
steps:
  # A second run on an unchanged workspace takes each audit from the cache.
  - name: each
    for_each: {items: input.file, as: file, concurrency: 4, max_items: 50}
    workflow: audit-file
    args: {path: '{{ file }}'}
    cache: true

  - name: too_risky
    inputs: {audits: each, limit: input.limit}
    when: audits.exists(audit, audit.risk > limit)
    end: {status: failed, message: 'A file is over the limit: {{ each }}'}
