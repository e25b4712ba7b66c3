import { figure } from './measure.js';

const PANEL = { width: 450, label: 120, bar: 210, row: 19, heading: 26, gap: 22 };
const MARGIN = 16;
/** A bar is cut at this many times the fastest of the others, so that the close ones can still be told apart. */
const WIDEST = 6;

function panelsOf({ workloads, columns }) {
  const panel = ([name, title], isCommand) => ({
    title: isCommand ? `${title}, as commands` : title,
    bars: columns
      .filter((column) => column.isCommand === isCommand && column.cells[name])
      .map(({ title: engine, version, cells }) => ({ engine, isOurs: !version, ...cells[name] }))
      .sort((a, b) => (a.ms ?? a.over) - (b.ms ?? b.over)),
  });
  const all = [false, true].flatMap((isCommand) => workloads.map((workload) => panel(workload, isCommand)));
  return all.filter(({ bars }) => bars.length > 0);
}

function draw({ title, bars }, x, y) {
  const lengths = bars.map(({ ms, over }) => ms ?? over);
  const full = Math.min(Math.max(...lengths), WIDEST * (lengths[1] ?? lengths[0]));
  const rows = bars.map(({ engine, isOurs, over }, at) => {
    const top = PANEL.heading + at * PANEL.row;
    const width = Math.max(1, Math.round((PANEL.bar * Math.min(lengths[at], full)) / full));
    const cut = lengths[at] > full ? `<path d="M${PANEL.label + width - 14} ${top + 14}l6 -15" class="cut"/>` : '';
    return `<text x="${PANEL.label - 8}" y="${top + 11}" text-anchor="end">${engine}</text>
<rect x="${PANEL.label}" y="${top}" width="${width}" height="13" rx="2" fill="${isOurs ? '#0969da' : '#afb8c1'}"/>${cut}
<text x="${PANEL.label + width + 6}" y="${top + 11}">${over ? 'over ' : ''}${figure(lengths[at])} ms</text>`;
  });
  return `<g transform="translate(${x} ${y})"><text y="14" font-weight="600">${title}</text>\n${rows.join('\n')}</g>`;
}

/** A panel of bars for each workload, two abreast. */
export function chartOf(peers) {
  const panels = panelsOf(peers);
  const drawn = [];
  let y = MARGIN;
  for (let at = 0; at < panels.length; at += 2) {
    const pair = panels.slice(at, at + 2);
    drawn.push(...pair.map((panel, side) => draw(panel, MARGIN + side * PANEL.width, y)));
    y += PANEL.heading + PANEL.row * Math.max(...pair.map(({ bars }) => bars.length)) + PANEL.gap;
  }
  const width = 2 * (PANEL.width + MARGIN);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${y}" viewBox="0 0 ${width} ${y}">
<style>text { font-family: sans-serif; font-size: 12px; fill: #1f2328 } .cut { stroke: #fff; stroke-width: 4 }</style>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
${drawn.join('\n')}
</svg>
`;
}
