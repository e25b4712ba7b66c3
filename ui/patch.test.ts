import { expect, test } from 'vitest';
import { changesIn } from './patch.ts';

test("a file's content cannot pass for a patch's own lines, or be hidden as them", () => {
  const lines = ['--- a/gone', '+++ b/added', '+x\rdiff --git a/z b/z', ' index 1'];
  const patch = `diff --git a/a b.txt b/a b.txt\nindex 1..2\n--- a/a b.txt\n+++ b/a b.txt\n@@ -7,2 +7,3 @@\n${lines.join('\n')}
diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n`;
  const shown = changesIn(patch).map(({ path, lines }) => [
    path,
    ...lines.map((line) => Object.values(line).join(' ').trim()),
  ]);
  expect(shown).toEqual([
    [
      'a b.txt',
      'remark @@ -7,2 +7,3 @@',
      'removed -- a/gone',
      'added ++ b/added 7',
      'added x\rdiff --git a/z b/z 8',
      'same index 1 9',
    ],
    ['run.sh', 'remark old mode 100644', 'remark new mode 100755'],
  ]);
});
