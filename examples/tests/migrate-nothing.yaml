workflow: migrate
task: Replace moment with date-fns.
answers:
  survey: {value: {recipe: No file uses moment., files: []}}
decisions: {survey: approve}
expect:
  path: ['survey#1', 'nothing_to_do#1']
