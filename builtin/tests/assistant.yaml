workflow: assistant
task: Add a greeting.
answers:
  assistant: {text: Done.}
expect:
  path: ['assistant#1']
  outputs: {answer: Done.}
