import type { HoldKind } from '../../src/journal/events.ts';
import type { IconName } from '../parts/icon.tsx';

interface Words {
  title: string;
  verb: string;
  icon: IconName;
}

const STOPS: Partial<Record<HoldKind, string>> = {
  max_visits: 'Out of visits',
  max_calls: 'Out of calls',
  no_route: 'No route',
  truncated: 'Reply cut short',
  quota: 'Quota used up',
  interrupted: 'Interrupted',
  budget: 'Out of budget',
};

export function wordsFor(kind: HoldKind): Words {
  if (kind === 'human_gate') return { title: 'Approval', verb: 'Review', icon: 'person' };
  if (kind === 'merge') return { title: 'Merge', verb: 'Review', icon: 'person' };
  if (kind === 'ask' || kind === 'needs_input') return { title: 'Question', verb: 'Answer', icon: 'ask' };
  return { title: STOPS[kind] ?? 'Held', verb: 'Open', icon: 'interrupted' };
}
