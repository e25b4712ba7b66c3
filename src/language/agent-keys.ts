import type { OutputField } from '../program/program.ts';
import { listOf, oneOrMany, someOf } from './collections.ts';
import { hooks } from './commands.ts';
import { either, type Read, refine, refuse, shaped } from './reader.ts';
import { record } from './record.ts';
import { filled, flag, located, matching, name, oneOf, text } from './scalars.ts';
import type { SkillsSyntax } from './syntax.ts';
import { template } from './templates.ts';

export const modelName = matching(
  /^[^\s/]+\/\S+$/,
  'a provider and a model',
  'Write PROVIDER/MODEL, as in anthropic/claude-sonnet-4-5 or acp/claude.',
);

export const models = oneOrMany(modelName, someOf);

const skillName = located(filled);
const injected = refine(skillName, (skill): Partial<SkillsSyntax> => ({ inject: [skill] }));
const grouped = record(
  { inject: oneOrMany(skillName), discover: oneOrMany(skillName) },
  { needs: [['inject', 'discover']] },
);

export const skills: Read<SkillsSyntax> = refine(
  oneOrMany(
    shaped(either(injected, grouped), (node, label, reading) =>
      (node.kind === 'mapping' ? grouped : injected)(node, label, reading),
    ),
  ),
  (groups) => ({
    inject: groups.flatMap(({ inject = [] }) => inject),
    discover: groups.flatMap(({ discover = [] }) => discover),
  }),
);

const sectionFields = record(
  {
    name: matching(
      /^[a-z][a-z0-9_]*$/,
      'the name of a section',
      'Start with a to z, and go on with those, digits or "_".',
    ),
    type: oneOf('text', 'table'),
    description: text,
    heading: filled,
    title: flag,
    collapsed: flag,
    required: flag,
    columns: listOf(filled),
  },
  { needs: ['name'] },
);

const section: Read<OutputField> = (node, label, reading) => {
  const before = reading.refusals;
  const given = sectionFields(node, label, reading);
  if (given?.name === undefined) return undefined;
  const { name: id, type = 'text', description = '', title = false, collapsed = false, required = true } = given;
  const { columns = [], heading = id.charAt(0).toUpperCase() + id.slice(1).replaceAll('_', ' ') } = given;
  const field = { name: id, type, description, heading, title, collapsed, required, columns };
  if (reading.refusals > before) return field;
  if (type === 'text') {
    if (columns.length > 0) refuse(reading, node.at, `"${id}" has columns, but is not a table.`, 'Add "type: table".');
  } else if (title) refuse(reading, node.at, `The table "${id}" cannot be the title.`, 'Give "title" to a text field.');
  else if (columns.length === 0)
    refuse(reading, node.at, `The table "${id}" has no columns.`, 'Add "columns: [a, b]".');
  return field;
};
section.shape = sectionFields.shape;

const sections = refine(someOf(located(section)), (all, _node, _label, reading) => {
  const names = new Set<string>();
  let titled = false;
  for (const { value, at } of all) {
    if (names.has(value.name)) refuse(reading, at, `There are two fields named "${value.name}".`, 'Rename one.');
    if (titled && value.title)
      refuse(reading, at, 'A report has one title at most.', 'Remove "title" from this field.');
    names.add(value.name);
    titled ||= value.title;
  }
  return all.map(({ value }) => value);
});

const output = record(
  { fields: sections },
  {
    needs: ['fields'],
    mistaken: { schema: { means: 'fields', hint: 'The type of a step\'s value is its "returns".' } },
  },
);

/** The keys that only an agent step has. */
export const AGENT_KEYS = {
  prompt: template('prompt'),
  prompt_replace: flag,
  output: refine(output, ({ fields }) => fields),
  model: models,
  tools: listOf(located(filled)),
  workflows: listOf(located(filled)),
  continue: located(name),
  pre_hook: hooks,
  post_hook: hooks,
  isolation: oneOf('worktree'),
};
