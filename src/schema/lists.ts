/** As `flatMap`, which takes V8 ten times as long, and which every step with a type would call dozens of times. */
export function gathered<T, U>(list: readonly T[], expand: (entry: T, index: number) => readonly U[]): U[] {
  const all: U[] = [];
  for (let index = 0; index < list.length; index++) for (const one of expand(list[index] as T, index)) all.push(one);
  return all;
}
