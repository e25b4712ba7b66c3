import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  const fallback = `The package has no licence file. Its author is ${author?.name ?? author ?? 'not named'}.`;
  return `${name} ${version} (${license})\n\n${texts.join('\n\n') || fallback}\n`;
}

/** The licence of each package that has code in the outputs of these esbuild metafiles. */
export function noticesFor(root, metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) => Object.values(outputs).flatMap((file) => Object.keys(file.inputs)));
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path) ?? []));
  const notices = new Set([...folders].map((folder) => noticeOf(resolve(root, folder))));
  const heading = 'This package contains code from the packages below, under their own licences.\n';
  return [heading, ...[...notices].sort()].join(`\n${'='.repeat(80)}\n`);
}
