name: fix-until-green
description: Have an agent fix the code until the tests pass, in three attempts at most.
steps:
  - name: test
    script: {command: npm, args: [test]}
    conditions:
      - {on_result: pass, next: null}
      - {on_result: fail, next: fix}

  # It keeps its conversation, so a second attempt knows what the first one tried.
  - name: fix
    agent: dev
    continue: fix
    max_visits: 3
    inputs: {failure: test}
    prompt: |
      Find out why the tests fail, and fix the cause. Do not skip, delete or weaken a test to make it pass. If a test
      is itself wrong, correct it and say why.
    next: test
    conditions:
      - {on_result: exhausted, next: give_up}

  - name: give_up
    end: {status: failed, message: The tests still fail after three attempts.}
