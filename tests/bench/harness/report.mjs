// Progress, targets, and results as Markdown.
const began = Date.now();

export function progress(text) {
  console.error(`[${new Date(Date.now() - began).toISOString().slice(14, 19)}] ${text}`);
}

export function figure(value, unit = '') {
  if (!Number.isFinite(value)) return '–';
  const digits =
    Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString('en-US', digits) + unit;
}

export const check = (what, measured, target, met) => ({ what, measured, target, met });

export const atLeast = (what, value, limit, unit) =>
  check(what, figure(value, unit), `≥ ${figure(limit, unit)}`, value >= limit);

export const atMost = (what, value, limit, unit) =>
  check(what, figure(value, unit), `≤ ${figure(limit, unit)}`, value <= limit);

export const none = (what, count) => check(what, figure(count), '0', count === 0);

// Several checks as one line: the first, and any other that was missed.
export function together(first, ...others) {
  const missed = others.filter(({ met }) => !met);
  const details = missed.map(({ what, measured, target }) => `${what} ${measured} (${target})`);
  const measured = [first.measured, ...details].join('; ');
  return { ...first, measured, met: first.met && missed.length === 0, others };
}

// Lines with the same columns share a table.
function tables(lines) {
  const format = (cells) => `| ${cells.join(' | ')} |\n`;
  const byHead = new Map();
  for (const line of lines) {
    const columns = Object.keys(line);
    const head = format(columns) + format(columns.map(() => '---'));
    byHead.set(head, (byHead.get(head) ?? head) + format(Object.values(line)));
  }
  return [...byHead.values()];
}

export function markdown({ title, seconds, rows }) {
  const lines = rows.flatMap((row) => row.lines.map((line) => ({ Row: row.name, ...line })));
  const checks = rows.flatMap((row) =>
    row.checks.map(({ what, measured, target, met }) => ({
      Row: row.name,
      What: what,
      Measured: measured,
      Target: target,
      Met: met ? 'yes' : '**no**',
    })),
  );
  return [`## ${title} (${Math.round(seconds)} s)\n`, ...tables([...lines, ...checks])].join('\n');
}
