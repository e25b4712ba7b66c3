name: open-pr
description: Commit and push the run's changes, and open their pull request.
inputs:
  - {name: title, type: string, default: '', description: The default is the task's first line}
  - {name: body, type: string, default: '', description: The default is the task}
  - {name: base, type: string, default: '', description: The branch to merge into; the default is the repository's}
  - {name: draft, type: boolean, default: false, description: Open it as a draft}
outputs: {number: open.number, url: open.url}
steps:
  - name: open
    invoke:
      tool: open_pull_request
      args:
        title: '{{ input.title }}'
        body: '{{ input.body }}'
        base: '{{ input.base }}'
        draft: '{{ input.draft }}'
    next: null
