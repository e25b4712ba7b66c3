workflow: release
args: {tag: latest}
answers:
  changes: {stdout: ''}
  test: {exit: 0}
  reviews.code: {value: true}
  reviews.docs: {value: true}
  publish: {stdout: + demo@1.2.0}
decisions: {publish: approve}
expect:
  path: ['changes#1', 'unclean#1', 'test#1', 'reviews#1', 'refuse#1', 'publish#1']
