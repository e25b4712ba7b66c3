import { caption, label } from './labels.ts';
import type { Graph, GraphNode } from './model.ts';

const SHAPES: Partial<Record<GraphNode['kind'], [string, string]>> = {
  start: ['([', '])'],
  finish: ['([', '])'],
  agent: ['(', ')'],
  call: ['[[', ']]'],
  decide: ['{{', '}}'],
  ask: ['[/', '/]'],
};

/** Mermaid reads Markdown, HTML, icons and directives in a label, so all but plain words go in as entities. */
function escaped(text: string): string {
  return text.replace(/[^\p{L}\p{N} ,.·…-]|(?<=direction) /gu, (character) => `#${character.codePointAt(0)};`);
}

export function toMermaid(graph: Graph): string {
  const lines = ['flowchart TD'];
  // A step may be named `end`, or anything else that Mermaid keeps for itself.
  const ids = new Map<string, string>();
  const gated: string[] = [];
  const write = ({ nodes, edges }: Graph, indent: string): void => {
    for (const node of nodes) {
      const id = `n${ids.size}`;
      ids.set(node.id, id);
      if (node.gate) gated.push(id);
      // An underscore inside a word is no emphasis, and is common in names.
      const texts = [node.name, caption(node)].filter(Boolean).map((text) => escaped(text).replace(/\b#95;\b/g, '_'));
      const [open, close] = SHAPES[node.kind] ?? ['[', ']'];
      if (node.inside) {
        lines.push(`${indent}subgraph ${id}["${texts.join(' · ')}"]`, `${indent}  direction TB`);
        write(node.inside, `${indent}  `);
        lines.push(`${indent}end`);
      } else lines.push(`${indent}${id}${open}"${texts.join('<br>')}"${close}`);
    }
    for (const edge of edges) {
      const text = edge.label.trim() && `|"${escaped(label(edge.label))}"|`;
      lines.push(`${indent}${ids.get(edge.from)} -->${text} ${ids.get(edge.to)}`);
    }
  };
  write(graph, '  ');
  if (gated.length > 0)
    lines.push('  classDef gate stroke:#b7791f,stroke-width:2px', `  class ${gated.join(',')} gate`);
  return `${lines.join('\n')}\n`;
}
