// The least that a checker has to do: read each file of a folder, and parse it.
import { readdirSync, readFileSync } from 'node:fs';
import { load } from 'js-yaml';

const folder = process.argv[2];
readdirSync(folder).map((name) => load(readFileSync(`${folder}/${name}`, 'utf8')));
