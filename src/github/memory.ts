import type { Relay } from '../project/relay/relay.ts';

/** A comment that has yet to be posted. */
export interface Draft {
  /** The same whichever job writes it. */
  id: string;
  body: string;
  /** It is a notice of the holds at these addresses. A failure has the empty one. */
  shows?: string[];
}

/** What an issue's branch keeps beside its runs. */
interface Notes {
  /** The last comment that has been dealt with. The issue's own text is 0. */
  cursor: number;
  /** The newest run. `isAhead` says that its branch had commits before it. */
  current: { run: string; starter?: string; branch: string; isAhead: boolean };
  /** Its latest stop. There is none while it is driven. `askedBy` is the comment that asked to deliver it again. */
  stop: { seq: number; wake?: number; isAnnounced?: boolean; askedBy?: number };
  isUndelivered: true;
  /** How often it was taken up again since a step last finished. */
  stalls: number;
  /** `comment` is the notice that first showed it. */
  [hold: `hold/${string}`]: { comment?: number; isReported?: boolean };
  [draft: `draft/${string}`]: Draft;
}

export interface Memory {
  get<Key extends keyof Notes>(key: Key): Notes[Key] | undefined;
  set<Key extends keyof Notes>(key: Key, value: Notes[Key] | undefined): void;
  /** Oldest first. */
  drafts(): Draft[];
}

export function memoryIn(relay: Relay): Memory {
  return {
    get: <Key extends keyof Notes>(key: Key) => relay.notes.get(key) as Notes[Key] | undefined,
    set(key, value) {
      if (value !== relay.notes.get(key)) relay.note(key, value);
    },
    drafts: () => [...relay.notes].filter(([key]) => key.startsWith('draft/')).map(([, draft]) => draft as Draft),
  };
}
