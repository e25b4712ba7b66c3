name: fix-until-green
description: Have an agent fix the code until the tests pass, in three attempts at most.
steps:
  - name: test
    script: {command: npm, args: [test]}
    conditions:
      - {on_result: pass, next: null}
      - {on_result: fail, next: fix}

  - name: fix
    agent: dev
    continue: fix
    max_visits: 3
    inputs: {failure: test}
    prompt: Find out why the tests fail, and fix the cause.
    next: test
    conditions:
      - {on_result: exhausted, next: give_up}

  - name: give_up
    end: {status: failed, message: The tests still fail after three attempts.}
