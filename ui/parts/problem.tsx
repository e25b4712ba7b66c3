import type { ReactNode } from 'react';
import type { Problem } from '../api.ts';
import { legible } from '../format.ts';

export function Trouble({ problem }: { problem: Problem | undefined }): ReactNode {
  if (!problem) return null;
  const { code, message, diagnostics } = problem;
  return (
    <div className="note failed" role="alert">
      {diagnostics?.map((each, at) => (
        <div key={at}>
          <code>{each.code}</code> {each.file}:{each.line}:{each.column}
          <p>
            {each.message} {each.hint}
          </p>
          {each.source && <pre>{each.source}</pre>}
        </div>
      )) ?? (
        <p>
          {code && <code>{code}</code>} {legible(message)}
        </p>
      )}
    </div>
  );
}

export function Warnings({ texts }: { texts: string[] }): ReactNode {
  return texts.map((text, at) => (
    <p key={at} className="note held">
      {legible(text)}
    </p>
  ));
}
