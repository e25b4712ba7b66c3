import type { ClusterSettings } from '../program/cluster.ts';
import { type Read, refine, refuse, shaped, shapeOf } from './reader.ts';
import { record } from './record.ts';
import { filled, flag, matching, numberThat } from './scalars.ts';

const files = refine(
  record({ ca: filled, cert: filled, key: filled, server_name: filled }),
  (given, node, label, reading) =>
    (given.cert === undefined) === (given.key === undefined)
      ? given
      : refuse(reading, node.at, `${label} needs both "cert" and "key", or neither.`, 'Add the one that is missing.'),
);

const tls: Read<ClusterSettings['tls']> = shaped(
  () => ({ anyOf: [shapeOf(flag), shapeOf(files)] }),
  (node, label, reading) => (node.kind === 'mapping' ? files : flag)(node, label, reading),
);

/** The message does not repeat the value, which may hold a password. */
const database = refine(filled, (url, node, label, reading) =>
  /^postgres(ql)?:\/\//.test(url) && URL.canParse(url)
    ? url
    : refuse(
        reading,
        node.at,
        `${label} has to be a PostgreSQL URL.`,
        'Write it as postgres://USER@HOST:5432/DATABASE.',
      ),
);

export const cluster = record(
  {
    temporal: matching(
      /^([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?$/,
      'HOST:PORT',
      'Write it as temporal.example.com:7233.',
    ),
    postgres: database,
    name: matching(/^[\w.-]{1,100}$/, 'a name of letters, digits, ".", "_" and "-"'),
    namespace: filled,
    tls,
    lease_seconds: numberThat('a number from 2 to 3600', (value) => value >= 2 && value <= 3600),
  },
  { needs: ['temporal', 'postgres'] },
);
