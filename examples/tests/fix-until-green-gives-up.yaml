workflow: fix-until-green
answers:
  test: {exit: 1, stdout: 1 failing}
  fix: {text: Another try.}
expect:
  path: ['test#1', 'fix#1', 'test#2', 'fix#2', 'test#3', 'fix#3', 'test#4', 'give_up#1']
  error: RUN-012
