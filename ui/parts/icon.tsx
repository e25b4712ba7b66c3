import type { ReactNode } from 'react';

const RING = 'M8 2a6 6 0 1 0 .01 0';

const PATHS = {
  succeeded: `${RING}M5.5 8.2l1.8 1.8 3.2-3.7`,
  failed: `${RING}M6 6l4 4M10 6l-4 4`,
  held: `${RING}M6.6 6v4M9.4 6v4`,
  running: 'M8 2a6 6 0 1 0 6 6',
  interrupted: `${RING}M8 5v3.3M8 10.8v.1`,
  cancelled: `${RING}M4 12l8-8`,
  skipped: `${RING}M5.5 8h5`,
  agent: 'M8 1.8l1.6 4.6L14.2 8l-4.6 1.6L8 14.2 6.4 9.6 1.8 8l4.6-1.6z',
  script: 'M3 4.5l3.5 3.5L3 11.5M8.5 12H13',
  javascript: 'M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5',
  call: 'M2.5 2.5h5v5h-5zM8.5 8.5h5v5h-5zM5 7.5V11h3.5',
  tool: 'M6 2v3M10 2v3M4 5h8v3a4 4 0 0 1-8 0zM8 12v2.5',
  decide: 'M8 2l6 6-6 6-6-6z',
  ask: 'M2.5 3h11v8H8l-3 2.5V11H2.5z',
  wait: `${RING}M8 5v3l2 1.5`,
  end: 'M4 14V2.5h8l-2 3 2 3H4',
  parallel: 'M3.5 3v10M8 3v10M12.5 3v10',
  for_each: 'M2.5 5.5L8 2.5l5.5 3L8 8.5zM2.5 8.5L8 11.5l5.5-3M2.5 11L8 14l5.5-3',
  person: 'M8 2.5a2.5 2.5 0 1 0 .01 0M3 14c.4-5.3 9.6-5.3 10 0',
  lock: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
  theme: `${RING}M8 2v12M8 5.5l3-2M8 9l5-3.3M8 12.5l6-4`,
  search: 'M7 2.5a4.5 4.5 0 1 0 .01 0M10.5 10.5L14 14',
  left: 'M10 3.5L5.5 8l4.5 4.5',
  right: 'M6 3.5L10.5 8 6 12.5',
  down: 'M3.5 6L8 10.5 12.5 6',
  close: 'M4 4l8 8M12 4l-8 8',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
