import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function fileOf(home: string, port: number): string {
  return join(home, 'ports', String(port));
}

/** Keeps every command with a list of hosts from this port, until the result is called or this process ends. */
export function closePort(home: string, port: number): () => void {
  mkdirSync(join(home, 'ports'), { recursive: true, mode: 0o700 });
  writeFileSync(fileOf(home, port), String(process.pid));
  return () => rmSync(fileOf(home, port), { force: true });
}

export function isClosedPort(home: string, port: number): boolean {
  try {
    return process.kill(Number(readFileSync(fileOf(home, port), 'utf8')), 0);
  } catch {
    return false;
  }
}
