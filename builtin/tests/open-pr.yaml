workflow: open-pr
task: Add a greeting.
answers:
  open: {value: {number: 7, url: 'https://github.com/example/app/pull/7'}}
expect:
  path: ['open#1']
  outputs: {number: 7}
