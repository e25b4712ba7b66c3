import { expect, test } from 'vitest';
import { DEFAULT_LIMITS, DEFAULT_SETTINGS } from '../program/settings.ts';
import { parseConfig } from './config.ts';

const parse = (text) => parseConfig({ file: 'config.yaml', text });

test.each(['', '# Nothing yet.\n', 'providers:\nlimits:\nx-note: 1'])('%j gives the defaults', (text) => {
  expect(parse(text)).toEqual({ settings: DEFAULT_SETTINGS, diagnostics: [] });
});

test('every key is read, from a Windows file too', () => {
  const text = `model: local/qwen
providers: {local: {type: openai-compatible, base_url: "http://127.0.0.1:8080/v1", api_key_env: KEY}}
prices: {local/qwen: {input: 0, output: 0.6}}
acp_agents: {mine: {command: my-agent, args: [--port, 080], hosts: [example.com]}}
agents: {dev: {tools: ["mcp:docs/*"], complexity_overrides: {high: {model: a/b, reasoning: high}}}}
mcp_servers:
  docs: {command: docs, env: {DEBUG: 1}}
  web: {url: "https://example.com/mcp", headers: {x-api-key: "{{ secrets.KEY }}"}, secrets: [KEY]}
registry: "file:///srv/{owner}/{name}"
sandbox: off
budget: {usd: 5}
permits: {read: ["**"]}
allow: {env: [CI]}
setup: [[npm, ci]]
limits: {max_file_mb: 0.5}
`;
  const settings = {
    model: ['local/qwen'],
    providers: { local: { type: 'openai-compatible', base_url: 'http://127.0.0.1:8080/v1', api_key_env: 'KEY' } },
    prices: { 'local/qwen': { input: 0, output: 0.6 } },
    acp_agents: {
      mine: { command: 'my-agent', args: ['--port', '080'], env: {}, secrets: [], hosts: ['example.com'], login: [] },
    },
    agents: { dev: { tools: ['mcp:docs/*'], complexity_overrides: { high: { model: ['a/b'], reasoning: 'high' } } } },
    mcp_servers: {
      docs: { command: 'docs', args: [], env: { DEBUG: '1' }, secrets: [] },
      web: { url: 'https://example.com/mcp', headers: { 'x-api-key': '{{ secrets.KEY }}' }, secrets: ['KEY'] },
    },
    registry: 'file:///srv/{owner}/{name}',
    sandbox: 'off',
    budget: { usd: 5 },
    permits: { read: ['**'], write: [], exec: [], net: [], tools: [], secrets: [] },
    allow: { net: [], read: [], write: [], env: ['CI'] },
    setup: [['npm', 'ci']],
    limits: { ...DEFAULT_LIMITS, max_file_mb: 0.5 },
  };
  for (const form of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
    expect(parse(form)).toStrictEqual({ settings, diagnostics: [] });
  }
});
