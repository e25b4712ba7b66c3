import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BLANK, SET } from './exits.ts';
import { dominance, reach, reversed } from './graph.ts';
import { stretchesOf, valueGraph, vertexOf, waysOf } from './ways.ts';

const END = 5;
const PLACES = [...Array(END).keys()];
const SEEDED = { seed: 3, numRuns: 1000 };
const nameOf = (place) => (place === END ? null : `s${place}`);

/** Most steps go on to the one below, and some have other ways out as well. */
const step = fc.record({
  goesOn: fc.nat(9).map((roll) => roll > 0),
  others: fc.array(fc.tuple(fc.nat(END), fc.constantFrom(0, BLANK, SET), fc.boolean()), { maxLength: 1 }),
  exhausted: fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: fc.nat(END) }),
});

const flows = fc.array(step, { minLength: END, maxLength: END }).map((all) => {
  const steps = all.map(({ exhausted }, place) => {
    const conditions = exhausted === undefined ? [] : [{ result: 'exhausted', next: nameOf(exhausted) }];
    return { place, step: { name: nameOf(place), conditions } };
  });
  return waysOf({ steps, places: new Map(PLACES.map((place) => [nameOf(place), place])) }, (place, exit) => {
    if (all[place].goesOn) exit(nameOf(place + 1), ['pass'], SET, {});
    for (const [to, leaves, rare] of all[place].others) exit(nameOf(to), ['pass'], leaves, { rare });
  });
});

test('every path to a step has the value of each earlier step of its stretch', () => {
  const property = fc.property(flows, fc.boolean(), (ways, strictly) => {
    const passes = dominance(valueGraph(ways, strictly));
    stretchesOf(ways).forEach((start, goal) => {
      for (const place of PLACES.slice(start, goal)) expect(passes([vertexOf(place, SET)], vertexOf(goal))).toBe(true);
    });
  });
  fc.assert(property, SEEDED);
});

test('in a workflow that runs down, each step is reached and can end', () => {
  const property = fc.property(flows, ({ runsDown, graph }) => {
    fc.pre(runsDown);
    expect([reach(graph(), 0).length, reach(reversed(graph()), END).length]).toEqual([END + 1, END + 1]);
  });
  fc.assert(property, SEEDED);
});
