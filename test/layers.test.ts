import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE } from './scratch.ts';

const PURE = ['schema', 'program', 'language', 'check', 'journal', 'engine'];
const LAYERS = [...PURE, 'workspace', 'tools', 'javascript', 'agents', 'store', 'catalog', 'graph', 'project'];
const BENEATH_THE_PROJECT = ['check', 'engine', 'workspace', 'agents', 'store', 'catalog'];

const source = path.join(PACKAGE, 'src');
const folderOf = (file) => file.split(path.sep)[0];
const imports = fs
  .readdirSync(source, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.includes(path.sep) && /(?<!\.test|\.fixture)\.ts$/.test(file))
  .flatMap((file) => {
    const text = fs.readFileSync(path.join(source, file), 'utf8');
    return [...text.matchAll(/(?:\bfrom |\bimport\()'([^']+)'/g)].map(([, name]) => ({
      shown: `${file} imports ${name}`,
      from: folderOf(file),
      to: name.startsWith('.') ? folderOf(path.join(path.dirname(file), name)) : name,
    }));
  });

function breaches(applies, allowed) {
  const governed = imports.filter(applies);
  expect(governed).not.toEqual([]);
  return governed.filter((each) => !allowed(each)).map(({ shown }) => shown);
}

test('a layer imports only those before it', () => {
  const folders = new Set(imports.map(({ from }) => from));
  const between = ({ from, to }) => LAYERS.includes(from) && folders.has(to);
  expect(breaches(between, ({ from, to }) => LAYERS.slice(0, LAYERS.indexOf(from) + 1).includes(to))).toEqual([]);
});

test('the first six layers do no I/O', () => {
  const ofNode = ({ from, to }) => PURE.includes(from) && to.startsWith('node:');
  expect(breaches(ofNode, ({ to }) => /^node:(crypto|events|path|stream|util)$/.test(to))).toEqual([]);
});

test('front ends go through the project', () => {
  const ofFrontEnd = ({ from }) => !LAYERS.includes(from);
  expect(breaches(ofFrontEnd, ({ to }) => !BENEATH_THE_PROJECT.includes(to))).toEqual([]);
});
