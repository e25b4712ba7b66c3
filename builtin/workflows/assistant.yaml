description: One agent does the task, in whatever way it sees fit.
steps:
  - name: assistant
    agent: assistant
    continue: assistant
