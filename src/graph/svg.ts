import type { Box } from './arrange.ts';
import { caption, label } from './labels.ts';
import { layOut, type PlacedEdge, type PlacedNode } from './layout.ts';
import type { Graph } from './model.ts';

// Attributes carry every colour, since many viewers drop a style sheet. A ground of its own suits any page.
const COLOURS = {
  ground: '#f8f8f6',
  card: '#fff',
  border: '#c9c9c2',
  line: '#7d7d76',
  dim: '#5f5f58',
  gate: '#b7791f',
};

function escaped(text: string): string {
  return text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function rect({ x, y, width, height }: Box, look: string): string {
  const [left, top, wide, high] = [x, y, width, height].map(Math.round);
  return `<rect x="${left}" y="${top}" width="${wide}" height="${high}" ${look}/>`;
}

function text(x: number, y: number, words: string, look: string): string {
  return `<text x="${Math.round(x)}" y="${Math.round(y)}" ${look}>${escaped(words)}</text>`;
}

function pill(box: Box, words: string, look: string): string {
  const centred = `text-anchor="middle" fill="${COLOURS.dim}"`;
  return rect(box, `rx="10" ${look}`) + text(box.x + box.width / 2, box.y + box.height / 2 + 4, words, centred);
}

function nodeOf({ node, ...box }: PlacedNode): string {
  const border = node.gate ? `stroke="${COLOURS.gate}" stroke-width="2"` : `stroke="${COLOURS.border}"`;
  const look = `fill="${node.inside ? COLOURS.ground : COLOURS.card}" ${border}`;
  if (node.kind === 'start' || node.kind === 'finish') return pill(box, node.name, look);
  return [
    rect(box, `rx="8" ${look}`),
    text(box.x + 14, box.y + 22, node.name, 'font-size="14" font-weight="600" fill="#1c1c1a"'),
    text(box.x + 14, box.y + 40, caption(node), `fill="${COLOURS.dim}"`),
  ].join('');
}

function edgeOf({ path }: PlacedEdge): string {
  return `<path d="${path}" fill="none" stroke="${COLOURS.line}" stroke-width="1.25" marker-end="url(#arrow)"/>`;
}

export function toSvg(graph: Graph, title: string): string {
  const { nodes, edges, ...size } = layOut(graph);
  const [width, height] = [Math.ceil(size.width), Math.ceil(size.height)];
  const frame = `width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${frame} role="img" font-family="system-ui, sans-serif" font-size="12">`,
    `<title>${escaped(label(title))}</title>`,
    '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">',
    `<path d="M0 0L8 4L0 8z" fill="${COLOURS.line}"/></marker>`,
    rect({ x: 0, y: 0, width, height }, `rx="8" fill="${COLOURS.ground}"`),
    ...nodes.map(nodeOf),
    ...edges.map(edgeOf),
    ...edges.flatMap(({ label: box }) => (box.text ? pill(box, box.text, `fill="${COLOURS.ground}"`) : [])),
    '</svg>\n',
  ].join('\n');
}
