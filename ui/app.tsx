import { type ReactNode, useLayoutEffect, useState } from 'react';
import type { About, RunList } from '../src/server/views.ts';
import { useApi, useConnection } from './api.ts';
import { Inbox } from './pages/inbox.tsx';
import { Run } from './pages/run.tsx';
import { Runs } from './pages/runs.tsx';
import { Workflow } from './pages/workflow.tsx';
import { Workflows } from './pages/workflows.tsx';
import { Empty } from './parts/empty.tsx';
import { Icon } from './parts/icon.tsx';
import { Link, usePlace } from './router.tsx';

const THEME = 'heddle-theme';

function ThemeSwitch(): ReactNode {
  const [theme, setTheme] = useState(localStorage.getItem(THEME));
  useLayoutEffect(() => {
    if (theme) localStorage.setItem(THEME, (document.documentElement.dataset.theme = theme));
  }, [theme]);
  const isDark = (): boolean => (theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches);
  return (
    <button
      type="button"
      className="quiet"
      aria-label="Switch between light and dark"
      onClick={() => setTheme(isDark() ? 'light' : 'dark')}
    >
      <Icon name="theme" />
    </button>
  );
}

function decoded(segment: string): string {
  return new URLSearchParams(`name=${segment.replaceAll('+', '%2B')}`).get('name') ?? '';
}

function View({
  section,
  name,
  about,
  inbox,
}: {
  section: string;
  name: string;
  about?: About;
  inbox?: RunList;
}): ReactNode {
  if (section === '') return <Inbox inbox={inbox} />;
  if (section === 'runs') return name ? <Run key={name} id={name} /> : <Runs />;
  if (section === 'workflows')
    return name ? <Workflow key={name} name={name} scripted={about?.scripted} /> : <Workflows />;
  return (
    <Empty icon="ask" title="There is no such page">
      <Link to="/">Go to the inbox</Link>
    </Empty>
  );
}

export function App(): ReactNode {
  const [, section = '', name = ''] = usePlace().pathname.split('/');
  const connection = useConnection();
  const { data: about } = useApi<About>('/about', 60_000);
  const { data: inbox } = useApi<RunList>('/inbox', 1500);
  const waiting = inbox?.runs.reduce((sum, { holds }) => sum + Math.max(1, holds.length), 0) ?? 0;
  const tab = (to: string, children: ReactNode): ReactNode => (
    <Link to={`/${to}`} aria-current={section === to ? 'page' : undefined}>
      {children}
    </Link>
  );
  return (
    <>
      <header className="top">
        <span className="brand">
          <img src="/icon.svg" alt="" width="22" height="22" />
          <b>Heddle</b>
        </span>
        <nav aria-label="Sections">
          {tab('', <>Inbox {waiting > 0 && <span className="count">{waiting}</span>}</>)}
          {tab('runs', 'Runs')}
          {tab('workflows', 'Workflows')}
        </nav>
        <span className="project dim" title={about?.root}>
          {about?.root.split('/').at(-1)}
        </span>
        <ThemeSwitch />
      </header>
      {connection === 'down' && (
        <p className="banner" role="alert">
          The server does not answer, so this may be out of date. Runs go on without it.
        </p>
      )}
      <main tabIndex={-1}>
        {connection === 'locked' ? (
          <Empty icon="lock" title="This page needs its link">
            Open the link that <code>heddle ui</code> printed. It prints a new one each time it starts.
          </Empty>
        ) : (
          <View section={section} name={decoded(name)} about={about} inbox={inbox} />
        )}
      </main>
    </>
  );
}
