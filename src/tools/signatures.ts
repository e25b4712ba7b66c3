import type { ToolSignature } from '../program/contract.ts';
import type { JsonObject, Schema } from '../schema/json.ts';

const TEXT = { type: 'string' };

function object(properties: JsonObject, required: string[] = []): Schema {
  return { type: 'object', properties, required, additionalProperties: false };
}

const text = (description: string): Schema => ({ type: 'string', description });
const filled = (description: string): Schema => ({ type: 'string', minLength: 1, description });
const flag = (description: string): Schema => ({ type: 'boolean', description });
const count = (description: string): Schema => ({ type: 'integer', minimum: 1, description });

const FILE = filled('The file, relative to the workspace.');
const POSITION = {
  offset: count('The first line, from 1.'),
  column: count('The first character of that line, where a page ended inside it.'),
};
const GLOB = text(
  'Keeps the paths that match, such as src/**/*.ts. Without a slash, as in *.ts, it matches file names.',
);

export const OPEN_PULL_REQUEST: ToolSignature = {
  name: 'open_pull_request',
  description: "Commits and pushes the run's changes, and gives their pull request, which it opens if there is none.",
  input: object({ title: TEXT, body: TEXT, base: text('The branch to merge into.'), draft: { type: 'boolean' } }),
  output: object({ number: { type: 'integer' }, url: TEXT }, ['number', 'url']),
  needs: 'tools',
  once: false,
  forSteps: true,
};

export const BUILTIN_SIGNATURES: ToolSignature[] = [
  {
    name: 'read_file',
    description: 'Reads a text file. A long one comes in pages, and each page ends with the offset of the next.',
    input: object({ path: FILE, ...POSITION, limit: count('How many lines.') }, ['path']),
    output: TEXT,
    needs: 'read',
  },
  {
    name: 'list_files',
    description:
      'Lists the files under a folder, at any depth. What .gitignore excludes is left out, unless `path` is inside it.',
    input: object({
      path: text('The folder. The default is the whole workspace.'),
      glob: GLOB,
      depth: count('How many levels to show. A folder at the last level is one entry that ends in a slash.'),
      offset: count('The first entry, from 1.'),
    }),
    output: { type: 'array', items: TEXT },
    needs: 'read',
  },
  {
    name: 'search',
    description:
      'Finds the lines that match a regular expression, with their files and line numbers. ' +
      'Binary files are left out, and so is what .gitignore excludes, unless `path` is inside it.',
    input: object(
      {
        pattern: filled('A JavaScript regular expression, tried on each line.'),
        path: text('A folder or a file. The default is the whole workspace.'),
        glob: GLOB,
        literal: flag('Takes the pattern as plain text.'),
        ignore_case: flag('Makes no difference between upper and lower case.'),
        context: { type: 'integer', minimum: 0, maximum: 20, description: 'Lines to show around each match.' },
        offset: count('The first match, from 1.'),
      },
      ['pattern'],
    ),
    output: {
      type: 'array',
      items: object(
        {
          path: TEXT,
          line: { type: 'integer' },
          text: TEXT,
          before: { type: 'array', items: TEXT },
          after: { type: 'array', items: TEXT },
        },
        ['path', 'line', 'text', 'before', 'after'],
      ),
    },
    needs: 'read',
  },
  {
    name: 'write_file',
    description: 'Creates or replaces a file, and creates its folders. To change part of a file, use edit_file.',
    input: object({ path: FILE, content: text('The whole text.') }, ['path', 'content']),
    output: TEXT,
    needs: 'write',
  },
  {
    name: 'edit_file',
    description:
      'Replaces one exact piece of a file. Copy it from read_file, with enough lines around it to occur only once. ' +
      'The file keeps its line endings.',
    input: object(
      {
        path: FILE,
        old_string: filled('The text to replace, with its indentation.'),
        new_string: text('What takes its place.'),
        replace_all: flag('Replaces every occurrence.'),
      },
      ['path', 'old_string', 'new_string'],
    ),
    output: TEXT,
    needs: 'write',
  },
  {
    name: 'shell',
    description:
      'Runs a shell command in a sandbox, and gives its stdout and stderr. Each call starts afresh in the workspace, ' +
      'with no terminal or input, and whatever it left running is ended.',
    input: object(
      {
        command: filled('The command line.'),
        timeout_minutes: { type: 'number', exclusiveMinimum: 0, maximum: 60, description: 'The default is 10.' },
      },
      ['command'],
    ),
    output: TEXT,
    needs: 'exec',
  },
  {
    name: 'fetch',
    description: 'Reads a page from a permitted host. HTML comes as plain text, and a long page comes in parts.',
    input: object(
      {
        url: filled('An http or https address.'),
        raw: flag('Leaves HTML as it is.'),
        ...POSITION,
      },
      ['url'],
    ),
    output: TEXT,
    needs: 'net',
  },
];
