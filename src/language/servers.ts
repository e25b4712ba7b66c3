import type { AcpAgent, McpServer, Server } from '../program/settings.ts';
import { host } from './authority.ts';
import { listOf, mapOf } from './collections.ts';
import { envName, program } from './commands.ts';
import { mismatch, type Read, refine, refuse } from './reader.ts';
import { type Fields, onlyKey, record } from './record.ts';
import { filled, flag, matching, variableName, word } from './scalars.ts';
import { childOf } from './tree.ts';

/** It stands before a `/`, in a model's or a tool's name. */
export const entryName = matching(/^(?!__proto__$)[\w.-]+$/, 'a name', 'Use only letters, digits, "_", "." and "-".');

export const webAddress = refine(filled, (address, node, label, reading) =>
  /^https?:\/\//i.test(address) && URL.canParse(address)
    ? address
    : mismatch(reading, node, label, 'an address that starts with http:// or https://'),
);

const SERVER_KEYS = { command: program, args: listOf(word), env: mapOf(word, envName), secrets: listOf(variableName) };

function serverOf({ command, args = [], env = {}, secrets = [] }: Fields<typeof SERVER_KEYS>): Server | undefined {
  return command === undefined ? undefined : { command, args, env, secrets };
}

export const acpAgent: Read<AcpAgent> = refine(
  record({ ...SERVER_KEYS, hosts: listOf(host), login: listOf(filled) }, { needs: ['command'] }),
  ({ hosts = [], login = [], ...fields }) => {
    const server = serverOf(fields);
    return server && { ...server, hosts, login };
  },
);

const headerName = matching(/^(?!__proto__$)[\w!#$%&'*+.^`|~-]+$/, 'the name of an HTTP header');

export const mcpServer: Read<McpServer> = refine(
  record(
    { ...SERVER_KEYS, trusted: flag, url: webAddress, headers: mapOf(word, headerName) },
    { needs: [['command', 'url']] },
  ),
  (fields, node, label, reading) => {
    const transport = onlyKey(reading, node, label, ['command', 'url']);
    if (!transport) return undefined;
    for (const key of transport === 'url' ? ['args', 'env', 'trusted'] : ['headers']) {
      const stray = childOf(node, key);
      if (stray) refuse(reading, stray.at, `A server with a "${transport}" has no "${key}".`, 'Remove it.');
    }
    const { url, headers = {}, secrets = [], trusted } = fields;
    if (url !== undefined) return { url, headers, secrets };
    const server = serverOf(fields);
    return server && trusted ? { ...server, trusted } : server;
  },
);
