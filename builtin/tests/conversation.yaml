workflow: conversation
task: Add a greeting.
answers:
  assistant: {text: Done.}
decisions:
  you: [{answer: Now test it.}, {answer: /exit}]
expect:
  path: ['assistant#1', 'you#1', 'assistant#2', 'you#2']
