import type { DriveOptions } from '../project/api.ts';

// A reply is in the journal only once it is whole. Until then the process that drives the run passes its text on.

/** More of the reply that a step's model is writing. With no `text`, that reply has ended. */
export interface Piece {
  run: string;
  address: string;
  text?: string;
}

/** Of a longer text, the page shows the end. */
const SHOWN_CHARACTERS = 20_000;

export function continued(text: string | undefined, more: string): string {
  return ((text ?? '') + more).slice(-SHOWN_CHARACTERS);
}

/** For the process that drives a run. */
export function passingText(watching: DriveOptions, pass: (piece: Piece) => void): DriveOptions {
  let run = '';
  return {
    ...watching,
    onText: (text, address) => pass({ run, address, text }),
    onEvent(event, id) {
      run = id;
      watching.onEvent?.(event, id);
      if (event.type === 'effect.finished' && event.kind === 'model') pass({ run, address: event.address });
    },
  };
}

/** The replies that are being written, as the server has heard them. */
export class Writing {
  readonly #bySource = new Map<object, Map<string, string>>();

  hear(source: object, { run, address, text }: Piece): void {
    const texts = this.#bySource.get(source) ?? new Map<string, string>();
    const key = `${run} ${address}`;
    this.#bySource.set(source, texts);
    if (text === undefined) texts.delete(key);
    else texts.set(key, continued(texts.get(key), text));
  }

  forget(source: object): void {
    this.#bySource.delete(source);
  }

  at(run: string, address: string): string {
    return Array.from(this.#bySource.values(), (texts) => texts.get(`${run} ${address}`) ?? '').join('');
  }
}
