import { existsSync, readFileSync } from 'node:fs';
import { systemProgram } from '../programs.ts';
import type { Site } from '../site.ts';
import type { Job } from './sandbox.ts';

const PROXY_PORT = 61_080;
const MOST_RELAYS = 64;
const FIRST_OPEN_PORT = 1024;

/** Starts socat for each pair of addresses before `--`, waits until all listen, and becomes the command. */
const START = `socat=$1; shift; relays=0; tries=0
  while [ "$1" != -- ]; do ("$socat" "$1" "$2" </dev/null >/dev/null 2>&1 &); relays=$((relays + 1)); shift 2; done
  shift
  listening() { n=0; while read -r a b c state d; do [ "$state" = 0A ] && n=$((n + 1)); done </proc/net/tcp; }
  while listening; [ $n -lt $relays ] && [ $tries -lt 2000 ]; do command -p sleep 0.002; tries=$((tries + 1)); done
  exec "$@"`;

export function proxyEnv(url: string): Record<string, string> {
  const names = ['http_proxy', 'https_proxy', 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  return {
    ...Object.fromEntries(names.map((name) => [name, url])),
    no_proxy: '',
    NO_PROXY: '',
    NODE_USE_ENV_PROXY: '1',
  };
}

/** The ports on which this machine takes connections to a loopback address. */
function listeningPorts(address: string, host: string): number[] {
  const hex = Buffer.from(address.split('.').map(Number).reverse()).toString('hex').toUpperCase();
  const ipv6Loopback = host === 'localhost' ? '|0{24}01000000' : '';
  const row = new RegExp(`^ *\\d+: (?:${hex}|0+${ipv6Loopback}):(\\w+) \\S+ 0A `, 'gm');
  return ['/proc/net/tcp', '/proc/net/tcp6']
    .filter((table) => existsSync(table))
    .flatMap((table) => [...readFileSync(table, 'utf8').matchAll(row)])
    .map(([, port = '']) => Number.parseInt(port, 16))
    .filter((port) => port >= FIRST_OPEN_PORT);
}

/**
 * A command with a list of hosts has a network of its own, with a way to the proxy and nothing else. The servers on a
 * listed loopback host are also relayed to their usual ports, since few clients of those know of proxies.
 */
export function bridged(site: Site, job: Job, socket: string): { argv: string[]; env: Record<string, string> } {
  const relays = new Map([[`${PROXY_PORT},bind=127.0.0.1`, `UNIX-CONNECT:${socket}`]]);
  const relay = (address: string, host: string, port: number): void => {
    const listener = `${port},bind=${address}`;
    if (!relays.has(listener)) relays.set(listener, `PROXY:127.0.0.1:${host}:${port},proxyport=${PROXY_PORT}`);
  };
  for (const port of job.command.agent?.ports ?? []) relay('127.0.0.1', '127.0.0.1', port);
  for (const host of job.rules.net === true ? [] : job.rules.net) {
    const address = host === 'localhost' ? '127.0.0.1' : host;
    if (/^127(\.\d{1,3}){3}$/.test(address))
      for (const port of listeningPorts(address, host)) relay(address, host, port);
  }
  const pairs = [...relays]
    .slice(0, MOST_RELAYS)
    .flatMap(([from, to]) => [`TCP4-LISTEN:${from},fork,reuseaddr,backlog=128`, to]);
  const socat = systemProgram('socat', site.env) ?? 'socat';
  return {
    argv: ['/bin/sh', '-c', START, 'sh', socat, ...pairs, '--', ...job.argv],
    env: proxyEnv(`http://127.0.0.1:${PROXY_PORT}`),
  };
}
