import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../context.ts';
import { callables } from './describing.ts';
import { docComment, translator } from './typescript.ts';

export async function writeDeclarations(context: Context): Promise<string> {
  const { typeOf, aliases } = translator();
  const members = (await callables(context)).flatMap(({ name, description, inputs, outputs, implementations }) => {
    const signature = `{\n      inputs: ${typeOf(inputs)};\n      outputs: ${typeOf(outputs)};\n    }`;
    const names = [name, ...implementations.map((implementation) => `${name}@${implementation}`)];
    return names.map((each) => `    ${docComment(description)}${JSON.stringify(each)}: ${signature};`);
  });
  const lines = [
    '// Written by "heddle types". Run that again when the inputs or outputs of a workflow change.',
    "import type { Json } from 'heddle';",
    '',
    ...aliases,
    "declare module 'heddle' {",
    '  interface Workflows {',
    ...members,
    '  }',
    '}',
    '',
  ];
  const folder = join(context.root, '.heddle');
  const path = join(folder, 'workflows.d.ts');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, lines.join('\n'));
  return path;
}
