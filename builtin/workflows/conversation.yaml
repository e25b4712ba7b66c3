description: The assistant does the task, then each further thing that you ask, until you say /exit.
max_visits: 1000
steps:
  - name: assistant
    agent: assistant
    continue: assistant
  - name: you
    ask: What next? /exit ends the conversation.
    conditions:
      - {on_result: /exit, next: null}
      - {on_result: default, next: assistant}
