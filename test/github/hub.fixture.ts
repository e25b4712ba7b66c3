import { onTestFinished } from 'vitest';
import { openHub } from './hub.js';

export const GATED = `
steps:
  - {name: plan, agent: architect, human_gate: true}
  - {name: build, agent: dev}
`;

export const writing = (path, content) => ({
  text: `Wrote ${path}.`,
  calls: [{ tool: 'write_file', args: { path, content } }],
});

export const ANSWERS = { plan: { text: 'The plan.' }, build: writing('built.txt', 'built\n') };

export async function hubWith(files, options) {
  const hub = await openHub(files, options);
  onTestFinished(() => hub.close());
  return hub;
}

/** Issue 1, whose run is held at its gate. */
export async function heldHub(files = {}) {
  const hub = await hubWith({ gated: GATED, ...files }, { answers: ANSWERS });
  const opened = await hub.open('owner', 'Build it', '/heddle gated');
  await hub.run(opened);
  return Object.assign(hub, { opened });
}

/** The first line of each comment, less what differs from run to run. */
export async function headlines(hub, number) {
  const lines = (await hub.posted(number)).map((body) => body.split('\n')[0]);
  return lines.map((line) => line.replaceAll(/[*`]| as `issue-.*| \[The job.*|, [\d.]+ s|\(http.*\)/g, ''));
}

export const pathOf = (hub, run = 'issue-1') => hub.show(run).steps.map(({ address }) => address);
