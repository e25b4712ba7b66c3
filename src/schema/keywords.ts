import { isObject, type Json } from './json.ts';
import { HOLDS_LIST, HOLDS_NAMED, HOLDS_ONE } from './refs.ts';

export const JSON_TYPES = ['string', 'integer', 'number', 'boolean', 'object', 'array', 'null'];

interface Rule {
  /** Completes "KEYWORD takes …". */
  takes: string;
  accepts(value: Json): boolean;
}

function isPattern(value: Json): boolean {
  try {
    return typeof value === 'string' && new RegExp(value, 'u').unicode;
  } catch {
    return false;
  }
}

const isText = (value: Json): boolean => typeof value === 'string';
const isNames = (value: Json): boolean => Array.isArray(value) && value.every(isText);
const isFilled = (value: Json): value is Json[] => Array.isArray(value) && value.length > 0;
const isJsonType = (value: Json): boolean => typeof value === 'string' && JSON_TYPES.includes(value);

function rule(keywords: string[], takes: string, accepts: Rule['accepts']): [string, Rule][] {
  return keywords.map((keyword) => [keyword, { takes, accepts }]);
}

/** The keywords of JSON Schema 2020-12, and the value that each takes. */
export const KEYWORDS = new Map<string, Rule>([
  ...rule(HOLDS_ONE, 'one type', (value) => !Array.isArray(value)),
  ...rule(HOLDS_LIST, 'a list of types', isFilled),
  ...rule(HOLDS_NAMED, 'a mapping from names to types', isObject),
  ...rule(
    ['patternProperties'],
    'a mapping from regular expressions to types',
    (value) => isObject(value) && Object.keys(value).every(isPattern),
  ),
  ...rule(
    ['type'],
    `a type's name, or a list of ${JSON_TYPES.join(', ')} ("null" in quotes)`,
    (value) => isText(value) || (isFilled(value) && value.every(isJsonType)),
  ),
  ...rule(['enum'], 'a list of at least one value', isFilled),
  ...rule(['examples'], 'a list', Array.isArray),
  ...rule(['const', 'default'], 'any value', () => true),
  ...rule(['required'], 'a list of property names', isNames),
  ...rule(
    ['dependentRequired'],
    'a mapping from a name to a list of names',
    (value) => isObject(value) && Object.values(value).every(isNames),
  ),
  ...rule(['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'], 'a number', Number.isFinite),
  ...rule(['multipleOf'], 'a number above 0', (value) => Number.isFinite(value) && Number(value) > 0),
  ...rule(
    ['Length', 'Items', 'Properties', 'Contains'].flatMap((counted) => [`min${counted}`, `max${counted}`]),
    'a whole number, 0 or more',
    (value) => Number.isInteger(value) && Number(value) >= 0,
  ),
  ...rule(['pattern'], 'a regular expression', isPattern),
  ...rule(
    ['uniqueItems', 'deprecated', 'readOnly', 'writeOnly'],
    'true or false',
    (value) => typeof value === 'boolean',
  ),
  ...rule(['title', 'description', 'format', 'contentEncoding', 'contentMediaType'], 'text', isText),
  ...rule(['$ref', '$schema', '$id', '$anchor', '$comment'], 'text', isText),
]);
