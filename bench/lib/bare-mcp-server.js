// The SDK's own server, with the tools of a JSON file. Each gives back its `text`.
import { readFileSync } from 'node:fs';
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const echo = ({ text }) => ({ content: [{ type: 'text', text }], structuredContent: { text } });

serveStdio(() => {
  const server = new McpServer({ name: 'bare', version: '1' });
  for (const { name, inputSchema, outputSchema, ...rest } of JSON.parse(readFileSync(process.argv[2], 'utf8'))) {
    const schemas = {
      inputSchema: fromJsonSchema(inputSchema),
      outputSchema: outputSchema && fromJsonSchema(outputSchema),
    };
    server.registerTool(name, { ...rest, ...schemas }, echo);
  }
  return server;
});
