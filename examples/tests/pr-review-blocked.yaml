workflow: pr-review
answers:
  diff: {stdout: +eval(request.body)}
  '*': {value: [{place: 'app.js:9', problem: It runs what a request sends., blocking: true}]}
expect:
  path: ['diff#1', 'no_change#1', 'reviews#1', 'confirm#1', 'blocked#1']
  error: RUN-012
