import { isObject, type Json, own } from './json.ts';

function hasType(type: Json | undefined, value: Json): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

/**
 * True only for a valid value. It knows the keywords that most schemas keep to, so most runs never load the validator.
 * False decides nothing.
 */
export function isPlainlyValid(schema: Json | undefined, value: Json): boolean {
  if (!isObject(schema)) return false;
  const { type, items, required, properties = {} } = schema;
  if (!isObject(properties)) return false;
  return Object.keys(schema).every((keyword) => {
    switch (keyword) {
      case 'description':
      case 'default':
        return true;
      case 'type':
        return Array.isArray(type) ? type.some((each) => hasType(each, value)) : hasType(type, value);
      case 'items':
        return Array.isArray(value) && value.every((item) => isPlainlyValid(items, item));
      case 'required':
        return (
          isObject(value) &&
          Array.isArray(required) &&
          required.every((key) => typeof key === 'string' && Object.hasOwn(value, key))
        );
      case 'properties':
        return (
          isObject(value) &&
          Object.entries(value).every(([key, field]) => isPlainlyValid(own(properties, key) ?? {}, field))
        );
      case 'additionalProperties':
        return isObject(value) && Object.keys(value).every((key) => Object.hasOwn(properties, key));
      default:
        return false;
    }
  });
}
