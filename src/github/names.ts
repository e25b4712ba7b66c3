export const STATE_BRANCHES = 'heddle/state/';
/** The type of the event with which one job starts another. */
export const DISPATCH = 'heddle';

/** An issue's run ids start with this, and alone it stands for the newest. */
export function nameOf(issue: number): string {
  return `issue-${issue}`;
}
