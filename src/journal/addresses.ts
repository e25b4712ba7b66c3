/** The addresses of the steps that a step lies inside, outermost first. */
export function addressesAbove(address: string): string[] {
  return Array.from(address.matchAll(/[/[]/g), ({ index }) => address.slice(0, index));
}
