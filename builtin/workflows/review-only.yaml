name: review-only
description: Review code once, and change nothing.
trigger: {agents: [review]}
outputs: [review]
steps:
  - name: review
    agent: review
    prompt: |
      Review what the task names. If it names nothing, review the current change. Open your report with the verdict,
      and give it as your result too.
    next: null
