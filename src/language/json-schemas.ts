import { isObject, type Json, own, type Schema } from '../schema/json.ts';
import { config } from './config.ts';
import { GLOSSARY } from './glossary.ts';
import { shapeOf } from './reader.ts';
import { stepFields } from './steps.ts';
import { testFields } from './test-file.ts';
import { workflowFields } from './workflow.ts';

export type FileKind = keyof typeof GLOSSARY;

function described(kind: FileKind, shape: Json, outer: string): Json {
  if (Array.isArray(shape)) return shape.map((one) => described(kind, one, outer));
  if (!isObject(shape)) return shape;
  const field = ([key, inner]: [string, Json]): [string, Json] => {
    const description = own(GLOSSARY[kind], `${outer}.${key}`) ?? own(GLOSSARY[kind], key);
    return [key, { ...(description && { description }), ...(described(kind, inner, key) as Schema) }];
  };
  const entries = Object.entries(shape).map(([keyword, value]) => [
    keyword,
    keyword === 'properties'
      ? Object.fromEntries(Object.entries(value as Schema).map(field))
      : described(kind, value, outer),
  ]);
  return Object.fromEntries(entries) as Json;
}

/** Made from the readers themselves. It is draft 7, which every editor knows, and takes all that they take. */
export function jsonSchemaOf(kind: FileKind): Schema {
  const read = { workflow: workflowFields, config, test: testFields }[kind];
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: `Heddle ${kind}`,
    ...(described(kind, shapeOf(read), '$') as Schema),
    ...(kind === 'workflow' && { definitions: { step: described(kind, shapeOf(stepFields), 'step') } }),
  };
}
