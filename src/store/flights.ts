import type { Db } from './database.ts';
import type { Flight } from './store.ts';

export function land(db: Db, flight: Flight): void {
  db.run(
    `DELETE FROM flights
     WHERE context = @context AND workflow = @workflow AND implementation = @implementation AND run = @run`,
    flight,
  );
}

/** Gives the flight that is in the way, if any. Those of dead runs are cleared as they are met. */
export function takeOff(db: Db, flight: Flight, isOwned: (run: string) => boolean): Flight | undefined {
  const rivals = db.all<Flight & { status: string | null }>(
    `SELECT flights.*, status FROM flights LEFT JOIN runs USING (run)
     WHERE context = @context AND workflow = @workflow AND implementation <> @implementation`,
    flight,
  );
  for (const { status, ...rival } of rivals) {
    if (status === 'held' || isOwned(rival.run)) return rival;
    land(db, rival);
  }
  db.run('INSERT OR IGNORE INTO flights VALUES (@context, @workflow, @implementation, @run)', flight);
  return undefined;
}
