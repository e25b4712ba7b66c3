import { parseProgram } from './program.ts';

/** A model's script as a workflow file that does the same: isolated, and with the workflows that it names. */
export function asWorkflowFile(text: string, offered: string[]): string {
  const named = offered.filter((name) => text.includes(name));
  const keys = `isolated: true, workflows: ${JSON.stringify(named)}`;
  const parsed = parseProgram(text);
  const meta = Array.isArray(parsed) ? undefined : parsed.meta;
  if (meta?.type !== 'ObjectExpression')
    return `export const meta = { ${keys} };\n${text.replace(/^#!/, '//').trimEnd()}\n`;
  // Last, so that they count whatever the model wrote.
  const last = meta.properties.at(-1);
  const at = last?.end ?? meta.start + 1;
  return `${text.slice(0, at)}${last ? ', ' : ''}${keys}${text.slice(at).trimEnd()}\n`;
}
