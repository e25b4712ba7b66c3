import { join, posix } from 'node:path';
import { sha256 } from '../program/digest.ts';
import { own } from '../schema/json.ts';
import type { Address } from './address.ts';
import type { Snapshot } from './download.ts';
import { DAMAGED_LOCKFILE, type Lockfile, type Pin, writeWhole } from './lockfile.ts';
import { type Env, LOCK_FILE } from './places.ts';
import { NotFound, readText, type Shelf } from './shelf.ts';

const DOWNLOADS_AT_ONCE = 4;

function shelfOf(key: string, { files }: Snapshot): Shelf {
  return {
    origin: 'remote',
    prefix: `${key}:`,
    admit: (path) => posix.normalize(path),
    read: (path) => own(files, path),
    list(folder) {
      const start = folder === '.' ? '' : `${folder}/`;
      const below = Object.keys(files).filter((path) => path.startsWith(start));
      return [...new Set(below.map((path) => path.slice(start.length).split('/')[0] as string))];
    },
  };
}

function mismatch(key: string, pinned: Pin, found: Pin): NotFound {
  const message =
    pinned.commit === found.commit
      ? `The files of ${key} do not have the digest that ${LOCK_FILE} pins.`
      : `${key} has moved: it is pinned at ${pinned.commit.slice(0, 12)}, and is now at ${found.commit.slice(0, 12)}.`;
  return new NotFound(message, 'Review what changed there, then run "heddle lock" to accept it.');
}

/** The remote repositories that lookups reach. A lookup never waits: what it lacks is noted for `fetchWanted`. */
export class Remotes {
  /** What each fetched address named, which is what `heddle lock` writes. */
  readonly fetched = new Map<string, Pin>();
  private readonly where: { root: string; home: string; env: Env };
  /** Absent while a new one is being made, when whatever an address names today is taken. */
  private readonly lockfile: Lockfile | undefined;
  private readonly settled = new Map<string, Shelf | NotFound>();
  private readonly wanted = new Map<string, Address>();

  constructor(where: { root: string; home: string; env: Env }, lockfile?: Lockfile) {
    this.where = where;
    this.lockfile = lockfile;
  }

  private copyOf({ digest }: Pin): string {
    return join(this.where.home, 'remotes', `${digest}.json`);
  }

  private pinOf(key: string): Pin | undefined {
    if (!this.lockfile) return undefined;
    const { remotes, damaged } = this.lockfile;
    const pin = own(remotes, key);
    if (pin) return pin;
    if (damaged) throw new NotFound(DAMAGED_LOCKFILE.missing, DAMAGED_LOCKFILE.hint);
    throw new NotFound(`${key} is not pinned.`, `Run "heddle lock", and commit ${LOCK_FILE}.`);
  }

  private stored(key: string): Shelf | undefined {
    const pin = this.pinOf(key);
    const text = pin && readText(this.copyOf(pin), Infinity);
    if (!pin || text === undefined || sha256(text) !== pin.digest) return undefined;
    const snapshot = JSON.parse(text) as Snapshot;
    return snapshot.commit === pin.commit ? shelfOf(key, snapshot) : undefined;
  }

  shelf(address: Address): Shelf {
    const { key } = address;
    const found = this.settled.get(key) ?? this.stored(key);
    if (!found) {
      this.wanted.set(key, address);
      throw new NotFound(`${key} has not been fetched on this machine.`, 'Run "heddle lock" to fetch it.');
    }
    this.settled.set(key, found);
    if (found instanceof NotFound) throw found;
    return found;
  }

  private async fetch(address: Address): Promise<Shelf | NotFound> {
    const { key } = address;
    const { download } = await import('./download.ts');
    const snapshot = await download(address, this.where);
    if (typeof snapshot === 'string') {
      const hint = 'Check the address, the network and your access: "git ls-remote URL" has to list the ref.';
      return new NotFound(`${key} cannot be fetched: ${snapshot}.`, hint);
    }
    const text = JSON.stringify(snapshot);
    const found = { commit: snapshot.commit, digest: sha256(text) };
    const pinned = this.pinOf(key) ?? found;
    if (pinned.commit !== found.commit || pinned.digest !== found.digest) return mismatch(key, pinned, found);
    writeWhole(this.copyOf(found), text, 0o700);
    this.fetched.set(key, found);
    return shelfOf(key, snapshot);
  }

  /** Whether there was anything to fetch. */
  async fetchWanted(): Promise<boolean> {
    const wanted = [...this.wanted.values()];
    const queue = wanted.values();
    this.wanted.clear();
    const work = async (): Promise<void> => {
      for (const address of queue) this.settled.set(address.key, await this.fetch(address));
    };
    await Promise.all(Array.from({ length: DOWNLOADS_AT_ONCE }, work));
    return wanted.length > 0;
  }
}
