workflow: pr-review
args: {base: develop}
answers:
  diff: {stdout: ''}
expect:
  path: ['diff#1', 'no_change#1']
  outputs: {findings: null}
