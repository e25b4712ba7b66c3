/** Whether a step's `when` may read the input of this name. */
export function readsInput(when: string | undefined, name: string): boolean {
  return when?.match(/\w+/g)?.includes(name) ?? false;
}
