import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Places } from './places.ts';

test('a name has the place where it first stands, and any other has none', () => {
  const name = fc.string({ unit: fc.constantFrom('a', 'b', 'é'), maxLength: 3 });
  const property = fc.property(fc.array(name, { maxLength: 30 }), name, (names, asked) => {
    const places = new Places(names);
    expect(places.size).toBe(new Set(names).size);
    for (const one of [...names, asked]) expect(places.get(one) ?? -1).toBe(names.indexOf(one));
  });
  fc.assert(property, { seed: 5 });
});
