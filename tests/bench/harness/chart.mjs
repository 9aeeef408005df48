// The stall scenarios that are judged by p99, as bars on one scale.
import { figure } from './report.mjs';

const scenarios = {
  blocker: 'Light requests answer at once; heavy ones block for 300 ms',
  mixed: 'Light requests wait 20 ms on I/O; heavy ones block for 300 ms',
  late: 'The same, but heavy requests wait 15 ms before they block',
};
const width = 720;
const labelWidth = 200;
const barRoom = 440;
const pitch = 22;

const style = `
  text { font: 13px system-ui, sans-serif; fill: #1f2328 }
  .title { font-weight: 600 } .label { text-anchor: end }
  .page { fill: #fff } .peer { fill: #9aa4af } .ours { fill: #0969da }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .page { fill: #0d1117 } .peer { fill: #59636e } .ours { fill: #4493f8 }
  }`;

function bar({ contender, p99, failed }, y, scale) {
  const length = failed > 0 ? 0 : Math.max(1, Math.round(p99 * scale));
  const value = failed > 0 ? `fails ${figure(failed)} requests` : figure(p99, ' ms');
  const kind = contender.program === 'sidestep' ? 'ours' : 'peer';
  return (
    `<text class="label" x="${labelWidth - 8}" y="${y}">${contender.name}</text>` +
    `<rect class="${kind}" x="${labelWidth}" y="${y - 12}" width="${length}" height="15" rx="2"/>` +
    `<text x="${labelWidth + length + 6}" y="${y}">${value}</text>`
  );
}

export function stallChart(rows) {
  const shown = rows.filter((row) => row.name in scenarios && row.figures);
  const served = shown.flatMap((row) => row.figures).filter(({ failed }) => failed === 0);
  const scale = barRoom / Math.max(...served.map(({ p99 }) => p99));
  const title =
    'p99 latency of light requests: four Node backends, 1,000 light and 4 heavy a second';
  let y = 26;
  const parts = [`<text class="title" x="16" y="${y}">${title}</text>`];
  for (const { name, figures } of shown) {
    y += 1.5 * pitch;
    parts.push(
      `<text x="16" y="${y}"><tspan class="title">${name}.</tspan> ${scenarios[name]}</text>`,
    );
    for (const result of figures) parts.push(bar(result, (y += pitch), scale));
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${y + 18}" width="${width}" role="img">
<title>${title}</title>
<style>${style}
</style>
<rect class="page" width="100%" height="100%"/>
${parts.join('\n')}
</svg>
`;
}
