description: One agent does the task, in whatever way it sees fit.
outputs: {answer: assistant}
steps:
  - name: assistant
    agent: assistant
    continue: assistant
