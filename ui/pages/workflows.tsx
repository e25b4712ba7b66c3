import type { ReactNode } from 'react';
import type { CatalogEntry } from '../../src/project/api.ts';
import { useApi } from '../api.ts';
import { Empty } from '../parts/empty.tsx';
import { Trouble } from '../parts/problem.tsx';
import { Search } from '../parts/search.tsx';
import { Link, useParam, useTitle, workflowPath } from '../router.tsx';

function Shelf({ title, entries }: { title: string; entries: CatalogEntry[] }): ReactNode {
  if (entries.length === 0) return null;
  return (
    <section>
      <h2 className="caption">{title}</h2>
      <div className="cards">
        {entries.map(({ name, description, broken }) => (
          <Link key={name} to={workflowPath(name)}>
            <b>{name}</b> {broken && <span className="badge failed">has errors</span>}
            <p className="dim">{description}</p>
          </Link>
        ))}
      </div>
    </section>
  );
}

export function Workflows(): ReactNode {
  useTitle('Workflows');
  const wanted = (useParam('q') ?? '').toLowerCase();
  const { data, problem } = useApi<CatalogEntry[]>('/workflows');
  const found = data?.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(wanted)) ?? [];
  return (
    <div className="sheet">
      <h1>Workflows</h1>
      <div className="filters">
        <Search label="Search the workflows" />
      </div>
      <Trouble problem={problem} />
      <Shelf title="This project" entries={found.filter(({ builtin }) => !builtin)} />
      <Shelf title="Built in" entries={found.filter(({ builtin }) => builtin)} />
      {data && found.length === 0 && (
        <Empty icon="search" title="No workflow matches">
          <Link to="/workflows">Show them all</Link>
        </Empty>
      )}
    </div>
  );
}
