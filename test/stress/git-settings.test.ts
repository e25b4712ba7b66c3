import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { hasSandbox, scratch } from '../scratch.ts';
import { ANSWERS, expectWhole, FILES, nextCommand } from './gauntlet.fixture.ts';

/** Settings that people have, and that change what git prints, accepts or writes. */
const SETTINGS = `color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.external=false diff.context=0
  diff.suppressBlankEmpty=true diff.relative=true apply.whitespace=error apply.ignoreWhitespace=change
  status.showUntrackedFiles=no status.short=true status.branch=true status.showStash=true status.relativePaths=true
  core.autocrlf=input core.safecrlf=true core.untrackedCache=true core.splitIndex=true feature.manyFiles=true
  commit.gpgSign=true merge.conflictStyle=diff3 submodule.recurse=true safe.bareRepository=explicit`.split(/\s+/);

test.skipIf(!hasSandbox)("the user's git settings change nothing of a run with writers", async () => {
  const place = scratch(FILES);
  for (const setting of SETTINGS) place.git('config', '--global', ...setting.split('='));
  let summary = await place.heddle('run', 'gauntlet', ...place.answers(ANSWERS));
  let shown;
  while (summary.status === 'held') {
    shown = JSON.stringify(summary.holds);
    summary = await place.heddle(...nextCommand(summary));
  }
  const project = openProject(place.options);
  onTestFinished(() => project.close());
  await expectWhole(place, project, summary.run);
  expect(shown).toContain(String.raw`--- a/notes.txt\n+++ b/notes.txt`);
});
