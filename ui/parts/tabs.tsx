import type { ReactNode } from 'react';
import { here, Link, useParam } from '../router.tsx';
import { Boundary } from './boundary.tsx';

/** Each tab is a link, so that it has an address. A tab with no content is left out. */
export function Tabs({ param, tabs }: { param: string; tabs: Record<string, ReactNode> }): ReactNode {
  const asked = useParam(param);
  const names = Object.keys(tabs).filter((name) => tabs[name]);
  const shown = names.find((name) => name.toLowerCase() === asked) ?? names[0];
  if (shown === undefined) return null;
  return (
    <>
      <nav className="tabs" aria-label={param}>
        {names.map((name) => (
          <Link key={name} to={here({ [param]: name.toLowerCase() })} aria-current={name === shown || undefined}>
            {name}
          </Link>
        ))}
      </nav>
      <div className="tab" key={shown}>
        <Boundary>{tabs[shown]}</Boundary>
      </div>
    </>
  );
}
