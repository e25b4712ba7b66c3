name: release
description: Run the tests, take two reviews at once, and publish once a person agrees.
inputs:
  - {name: tag, type: {enum: [latest, next]}, default: next, description: The npm dist-tag}
steps:
  # No agent writes here, so what is published is what was committed.
  - name: changes
    script: {command: git, args: [status, --porcelain]}
    returns: string

  - name: unclean
    inputs: [changes]
    when: changes != ''
    end: {status: failed, message: 'Commit or remove these changes first: {{ changes }}'}

  - name: test
    script: {command: npm, args: [test]}

  - name: reviews
    parallel:
      - name: code
        agent: review
        prompt: |
          Review the changes since the last release tag. Return whether they are safe to publish under the version in
          package.json. A breaking change needs a new major version.
        returns: boolean
      - name: docs
        agent: review
        prompt: Compare the README and the changelog with the code. Return whether they are up to date.
        returns: boolean

  - name: refuse
    inputs: {passed: reviews}
    when: '!(passed.code && passed.docs)'
    end: {status: failed, message: 'A review did not pass: {{ reviews }}'}

  # After a crash, a "once" command waits for a person and does not publish twice.
  - name: publish
    human_gate: {before: true, message: 'Publish under the tag {{ input.tag }}?'}
    script: {command: npm, args: [publish, --tag, '{{ input.tag }}'], secrets: [NPM_TOKEN], once: true}
