// An OpenAI-compatible model that calls the tool `look` as often as its name says, and then stops. It prints its port.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const server = createServer(async (request, response) => {
  const body = await text(request);
  const [, model] = /"model":"(\d+)"/.exec(body);
  const made = body.split('"role":"tool"').length - 1;
  const call = {
    index: 0,
    id: `call_${made}`,
    type: 'function',
    function: { name: 'look', arguments: `{"at":${made}}` },
  };
  const [delta, finish_reason] =
    made < Number(model) ? [{ tool_calls: [call] }, 'tool_calls'] : [{ content: 'Done.' }, 'stop'];
  const usage = { prompt_tokens: Math.ceil(body.length / 4), completion_tokens: 10 };
  const chunks = [{ choices: [{ delta }] }, { choices: [{ delta: {}, finish_reason }], usage }];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`);
}).listen(0, '127.0.0.1', () => console.log(server.address().port));

process.stdin.resume().on('end', () => process.exit());
