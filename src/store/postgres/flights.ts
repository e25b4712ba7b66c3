import type { Flight, Store } from '../store.ts';
import type { Postgres } from './connection.ts';
import { IS_LEASED } from './leases.ts';

/** A run that waits for a worker is in flight too. */
const CLEAR_DEAD = `DELETE FROM heddle.flights WHERE context = $1 AND workflow = $2 AND implementation <> $3 AND NOT EXISTS
  (SELECT FROM heddle.runs WHERE run = flights.run AND (status = 'held' OR wake IS NOT NULL OR ${IS_LEASED}))`;
const RIVAL = 'SELECT * FROM heddle.flights WHERE context = $1 AND workflow = $2 AND implementation <> $3 LIMIT 1';

export function flying(postgres: Postgres): Pick<Store, 'takeOff' | 'land'> {
  return {
    takeOff: ({ context, workflow, implementation, run }) =>
      postgres.transaction(async (query) => {
        const values = [context, workflow, implementation];
        await query('SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))', context, workflow);
        await query(CLEAR_DEAD, ...values);
        const [rival] = await query<Flight>(RIVAL, ...values);
        if (!rival)
          await query('INSERT INTO heddle.flights VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING', ...values, run);
        return rival;
      }),
    async land({ context, workflow, implementation, run }) {
      const sql = 'DELETE FROM heddle.flights WHERE (context, workflow, implementation, run) = ($1, $2, $3, $4)';
      await postgres.query(sql, context, workflow, implementation, run);
    },
  };
}
