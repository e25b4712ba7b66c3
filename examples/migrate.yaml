name: migrate
description: Agree on a recipe, apply it to many files side by side, and get the tests green.
types:
  Survey:
    type: object
    required: [recipe, files]
    properties:
      recipe: {type: string, description: The rules of the change with an example of before and after}
      files: {type: array, items: {type: string}, uniqueItems: true, description: Each file that has to change}
outputs: {files: survey.files}
steps:
  - name: survey
    agent: architect
    complexity: high
    prompt: |
      The task describes a migration. Find every file that it concerns, and write one recipe that a developer can apply
      to any of them without seeing the others. Cover the awkward cases that you find.
    returns: Survey
    human_gate: true

  - name: nothing_to_do
    inputs: {files: survey.files}
    when: size(files) == 0
    end: {status: succeeded, message: No file has to change.}

  # Each file gets a worktree. Set merge.verify in the config to a quick check, or each merge waits for a person.
  - name: each
    for_each: {items: survey.files, as: file, concurrency: 4, max_items: 200}
    agent: dev
    complexity: low
    inputs: {recipe: survey.recipe}
    prompt: Apply the recipe to {{ file }}, and change no other file. Others are migrating the rest.
    retry: {attempts: 2}

  - name: green
    workflow: fix-until-green

  - name: review
    agent: review
    inputs: {recipe: survey.recipe}
    prompt: Search for what the migration missed, and check that no behaviour changed that the recipe does not change.
    conditions:
      - {on_result: approved, next: null}
      - {on_result: rejected, next: finish}

  - name: finish
    agent: dev
    max_visits: 3
    inputs: {recipe: survey.recipe, findings: review}
    prompt: Resolve the findings of the review.
    next: green
