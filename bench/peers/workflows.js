const yaml = (steps, head = '') => `${head}steps:\n${steps.map((step) => `  - {${step}}\n`).join('')}`;

const numbered = (size, step) => Array.from({ length: size }, (_, index) => `name: s${index}, ${step}`);

/** Heddle's files for a workload. `step` is the YAML of the one unit of work. */
export function workflowsFor(workload, size, step) {
  const loop = (body, then) =>
    `name: step, ${body}, max_visits: ${size}, next: step, conditions: [{on_result: exhausted, next: ${then}}]`;
  const gate = `name: last, ${step}, human_gate: {before: true}`;
  const steps = {
    cold: () => numbered(size, step),
    chain: () => numbered(size, step),
    payload: () => numbered(size, step),
    loop: () => [loop(step, null)],
    nested: () => [loop('workflow: outer', null)],
    approve: () => [loop(step, 'last'), gate],
    'fan-out': () => [`name: each, ${step}, for_each: {items: input.items, concurrency: ${size}, max_items: ${size}}`],
  }[workload]();
  const items = () => `inputs: [{name: items, type: 'integer[]', default: [${[...Array(size).keys()].join()}]}]\n`;
  return {
    main: yaml(steps, workload === 'fan-out' ? items() : ''),
    nothing: yaml(['name: pause, wait: 0']),
    outer: yaml(['name: call, workflow: middle']),
    middle: yaml(['name: call, workflow: inner']),
    inner: yaml([`name: leaf, ${step}`]),
  };
}
