workflow: fix-until-green
answers:
  test: [{exit: 1, stdout: 1 failing}, {exit: 0}]
  fix: {text: The sum was off by one.}
expect:
  path: ['test#1', 'fix#1', 'test#2']
