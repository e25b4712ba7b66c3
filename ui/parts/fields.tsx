import type { KeyboardEvent, ReactNode } from 'react';
import type { Field, Filled } from '../../src/server/views.ts';

/** Keeps an input's name apart from those of the form's own controls. */
const PREFIX = 'input.';
const HINTS: Partial<Record<Field['control'], string>> = { lines: 'one on each line', json: 'as JSON' };

export function textIn(form: HTMLFormElement, name: string): string {
  const value = new FormData(form).get(name);
  return typeof value === 'string' ? value.replaceAll('\r\n', '\n') : '';
}

export function filledIn(form: HTMLFormElement, fields: Field[]): Filled {
  return Object.fromEntries(fields.map(({ name }) => [name, textIn(form, PREFIX + name)]));
}

export function submitOnControlEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

export function Labelled({
  label,
  aside,
  help,
  children,
}: {
  label: string;
  aside?: string;
  help?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <label className="field">
      <span>
        <b>{label}</b> {aside && <span className="dim">{aside}</span>}
      </span>
      {children}
      {help && <small className="dim">{help}</small>}
    </label>
  );
}

function Control({ field }: { field: Field }): ReactNode {
  const { control, required, usual, choices } = field;
  const common = { name: PREFIX + field.name, required: required && control !== 'lines' };
  if (control === 'number') return <input {...common} type="number" step="any" placeholder={usual} />;
  if (control !== 'choice') {
    return (
      <textarea
        {...common}
        className={control}
        rows={control === 'text' ? 1 : 2}
        placeholder={usual}
        spellCheck={control === 'text'}
      />
    );
  }
  return (
    <select {...common}>
      <option value="">{usual === undefined ? 'Choose…' : `${usual} (default)`}</option>
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </select>
  );
}

export function Fields({ fields }: { fields: Field[] }): ReactNode {
  return fields.map((field) => {
    const aside = [field.control !== 'choice' && field.type, HINTS[field.control], !field.required && 'optional'];
    return (
      <Labelled key={field.name} label={field.name} aside={aside.filter(Boolean).join(' · ')} help={field.description}>
        <Control field={field} />
      </Labelled>
    );
  });
}
