import { serveMcp } from '../../mcp/serve.ts';
import { parsePort, requireAnswers } from '../flag-values.ts';
import { flag, type Invocation, isOn, misuse } from '../invocation.ts';

export async function mcp(invocation: Invocation): Promise<void> {
  const http = isOn(invocation, 'http');
  const given = flag(invocation, 'port');
  if (given !== undefined && !http) throw misuse('--port is for the HTTP server. Add --http.');
  const port = parsePort(given);
  const answers = flag(invocation, 'answers');
  requireAnswers(answers);
  // A client that closes its end of a pipe has left, which is no failure.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  await serveMcp(await invocation.project(), { http, port, answers });
}
