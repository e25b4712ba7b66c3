import { statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type Catalog, openCatalog } from '../../catalog/catalog.ts';
import { TESTS_FOLDER, WORKFLOWS_FOLDER } from '../../catalog/places.ts';
import { bytesToRead, readText } from '../../catalog/shelf.ts';
import { check } from '../../check/check.ts';
import type { SourceFile } from '../../check/sources.ts';
import { parseData } from '../../language/data.ts';
import { isObject } from '../../schema/json.ts';
import { type Context, catalogOptions } from '../context.ts';
import { checkTest } from '../testing/checking.ts';
import { outlineOf } from '../testing/outline.ts';
import type { Definition, Draft, DraftTest, NameKind } from './draft.ts';

const listed = new WeakMap<Context, { stamp: string; names: string[] }>();

/** Finding the implementations takes every file's name, so it is done again only when a folder has changed. */
function implementedIn(context: Context, catalog: Catalog, path: string): string[] {
  const folders = [join(context.root, WORKFLOWS_FOLDER), dirname(path)];
  const stamp = folders.map((one) => [one, statSync(one, { bigint: true, throwIfNoEntry: false })?.mtimeNs]).join();
  const known = listed.get(context);
  const names = known?.stamp === stamp ? known.names : catalog.implemented();
  listed.set(context, { stamp, names });
  return names;
}

function definitionOf(
  catalog: Catalog,
  from: SourceFile,
  kind: Exclude<NameKind, 'workflow'>,
  name: string,
): Definition | undefined {
  if (kind === 'tool') {
    const tool = catalog.tools.find((one) => one.name === name);
    return tool && { description: tool.description, inputs: tool.input, outputs: tool.output };
  }
  const found = kind === 'agent' ? catalog.role(name, from) : catalog.skill(name, from);
  return 'missing' in found
    ? undefined
    : { description: found.description, path: catalog.promptPath(`${kind}s`, name) };
}

async function workflowNamed(catalog: Catalog, name: string, from?: SourceFile): Promise<Definition | undefined> {
  const file = catalog.workflow(name, from);
  if ('missing' in file) return undefined;
  const { description = '', contract, steps = [] } = (await check(catalog, [file])).outline(file) ?? {};
  const { inputs, outputs } = contract ?? {};
  return {
    description,
    path: catalog.pathOf(file.id),
    contract,
    inputs,
    outputs,
    steps: steps.map((step) => step.name),
  };
}

async function testsReaching(context: Context, about: SourceFile, texts: Map<string, string>): Promise<DraftTest[]> {
  const { root } = context;
  const { testsIn } = await import('../testing/suite.ts');
  const paths = new Set([
    ...testsIn(join(root, TESTS_FOLDER)),
    ...Array.from(texts.keys(), (file) => join(root, file)),
  ]);
  return [...paths].flatMap((path) => {
    const catalog = openCatalog({ ...catalogOptions({ ...context, cwd: dirname(path) }), unsaved: texts });
    const text =
      texts.get(relative(root, path)) ?? readText(path, bytesToRead(catalog.settings.limits.max_file_mb)) ?? '';
    const { value } = parseData({ file: path, text });
    if (!isObject(value) || typeof value.workflow !== 'string') return [];
    const outline = outlineOf(catalog, value.workflow, about);
    return outline.all.some(({ known }) => known) ? { path, text, ...outline } : [];
  });
}

/** `unsaved` has the text of open files, by real path. Throws where the config is broken. */
export function openDraft(context: Context, path: string, unsaved: Map<string, string>, isTest: boolean): Draft {
  const { root } = context;
  const texts = new Map(Array.from(unsaved, ([file, text]) => [relative(root, file), text]));
  const beside = { ...context, cwd: dirname(path) };
  const opened = openCatalog({ ...catalogOptions(beside), unsaved: texts });
  const catalog: Catalog = { ...opened, implemented: () => implementedIn(context, opened, path) };
  const source = catalog.draft(relative(root, path));
  // The files beside a test are other tests, so its names are the project's.
  const caller = isTest ? undefined : source;
  return {
    async check() {
      if (isTest) return { diagnostics: checkTest(beside, source).diagnostics, typeAt: () => undefined };
      const checked = await check(catalog, [source]);
      return {
        diagnostics: checked.diagnostics,
        contract: checked.outline(source)?.contract,
        typeAt: (at, reference) => checked.typeAt(source, at, reference),
      };
    },
    names(kind) {
      if (kind === 'tool') return catalog.tools.map(({ name }) => name);
      if (kind === 'workflow') return catalog.workflowNames(caller);
      return kind === 'agent' ? catalog.roleNames(source) : catalog.skillNames(source);
    },
    lookUp: async (kind, name) =>
      kind === 'workflow' ? workflowNamed(catalog, name, caller) : definitionOf(catalog, source, kind, name),
    tests: () => testsReaching(context, source, texts),
  };
}
