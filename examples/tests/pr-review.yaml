workflow: pr-review
answers:
  diff: {stdout: +return a / b}
  correctness: {value: [{place: 'math.js:3', problem: A false alarm., blocking: true}]}
  confirm: {value: [{place: 'math.js:3', problem: No test divides by zero., blocking: false}]}
  '*': {value: []}
expect:
  path: ['diff#1', 'no_change#1', 'reviews#1', 'confirm#1', 'blocked#1']
  outputs:
    findings: [{place: 'math.js:3', problem: No test divides by zero., blocking: false}]
