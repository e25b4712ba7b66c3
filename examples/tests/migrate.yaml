workflow: migrate
task: Replace moment with date-fns.
answers:
  survey: {value: {recipe: Call format from date-fns., files: [a.js, b.js]}}
  green.test: {exit: 0}
  review: [{text: c.js still imports moment., result: rejected}, {text: None is left., result: approved}]
  '*': {text: Done.}
decisions: {survey: approve}
expect:
  path:
    - survey#1
    - nothing_to_do#1
    - each#1
    - each#1[0]
    - each#1[1]
    - green#1
    - review#1
    - finish#1
    - green#2
    - review#2
  outputs: {files: [a.js, b.js]}
