name: release
description: Get the tests green, take two reviews at once, and publish once a person agrees.
inputs:
  - {name: tag, type: {enum: [latest, next]}, default: next, description: The npm dist-tag}
steps:
  - name: green
    workflow: fix-until-green

  - name: reviews
    parallel:
      - name: code
        agent: review
        prompt: Review the changes since the last release. Return whether they are safe to publish.
        returns: boolean
      - name: docs
        agent: review
        prompt: Compare the README and the changelog with the code. Return whether they are up to date.
        returns: boolean

  - name: refuse
    inputs: {passed: reviews}
    when: '!(passed.code && passed.docs)'
    end: {status: failed, message: 'A review did not pass: {{ reviews }}'}

  - name: publish
    human_gate: {before: true, message: 'Publish under the tag {{ input.tag }}?'}
    script: {command: npm, args: [publish, --tag, '{{ input.tag }}'], secrets: [NPM_TOKEN], once: true}
