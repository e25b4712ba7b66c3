workflow: release
args: {tag: latest}
answers:
  changes: {stdout: ''}
  test: {exit: 0}
  reviews.code: {value: true}
  reviews.docs: {text: The changelog lacks this version., value: false}
expect:
  path: ['changes#1', 'unclean#1', 'test#1', 'reviews#1', 'refuse#1']
  error: RUN-012
