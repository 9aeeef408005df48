// The table of backends. It shows a page at a time, with those in trouble first.

import { find, html, setText, Table } from './dom.js';
import { counted, duration, exactly } from './format.js';

/** @typedef {import('./main.js').Backend & { pool: string }} Row */
/** @typedef {import('./dom.js').Column<Row>} Column */

const PAGE = 50;
// A stall is mostly over by the next refresh, and would only make the rows jump.
const TROUBLE = { down: 3, absent: 2, drained: 1, stalled: 0, up: 0 };
const names = new Intl.Collator('en', { numeric: true });

/**
 * @param {string} title
 * @param {(row: Row) => number} value
 * @returns {Column}
 */
function figure(title, value, format = exactly) {
  return { title, style: 'number', text: (row) => format(value(row)), order: value };
}

/** @param {Row} row */
function why({ state, cause, backup, stalled_now_seconds: seconds }) {
  if (state === 'stalled') return `for ${duration(seconds)}: ${cause}`;
  return cause || (backup ? 'backup' : '');
}

/** @type {Column} */
const STATE = {
  title: 'State',
  text: ({ state }) => state,
  rowStyle: ({ state }) => `state ${state}`,
  order: (row) => (row.stalled_now_seconds > 2 ? Infinity : TROUBLE[row.state]),
};

/** @type {Column[]} */
const COLUMNS = [
  { title: 'Pool', text: ({ pool }) => pool, order: ({ pool }) => pool },
  { title: 'Backend', text: ({ name }) => name, order: ({ name }) => name },
  STATE,
  { title: 'Why', style: 'wide', text: why },
  figure('In flight', (row) => row.in_flight),
  figure('Tunnels', (row) => row.tunnels),
  figure('Requests', (row) => row.requests),
  figure('Failures', (row) => row.failures),
  figure('Latency', (row) => row.latency_seconds, duration),
  figure('Stalls', (row) => row.stalls),
  figure('Stalled', (row) => row.stalled_seconds, duration),
];

export class Backends {
  constructor() {
    this.table = new Table(find('#backends'), COLUMNS);
    this.filter = /** @type {HTMLInputElement} */ (find('#filter'));
    /** @type {Row[]} */
    this.rows = [];
    this.limit = PAGE;
    this.sortedBy = STATE;
    this.reversed = false;
    COLUMNS.forEach((column, at) => {
      if (!column.order) return;
      const button = html('button', column.title);
      button.addEventListener('click', () => this.sortBy(column));
      this.table.headings[at].replaceChildren(button);
    });
    this.filter.addEventListener('input', () => this.draw());
    find('#more').addEventListener('click', () => {
      this.limit *= 4;
      this.draw();
    });
  }

  /** @param {import('./main.js').Pool[]} pools */
  show(pools) {
    this.rows = pools.flatMap((pool) => pool.backends.map((one) => ({ ...one, pool: pool.name })));
    this.draw();
  }

  /** @param {Column} column */
  sortBy(column) {
    this.reversed = column === this.sortedBy && !this.reversed;
    this.sortedBy = column;
    this.draw();
  }

  /**
   * Names go up and figures down, unless reversed.
   * @param {Row[]} rows
   */
  sort(rows) {
    const order = this.sortedBy.order ?? this.sortedBy.text;
    const isText = rows.length > 0 && typeof order(rows[0]) === 'string';
    /** @type {(a: Row, b: Row) => number} */
    const compare = (a, b) =>
      isText ? names.compare(`${order(a)}`, `${order(b)}`) : Number(order(b)) - Number(order(a));
    rows.sort((a, b) => (this.reversed ? compare(b, a) : compare(a, b)));
    const direction = isText === this.reversed ? 'descending' : 'ascending';
    COLUMNS.forEach((column, at) => {
      this.table.headings[at].ariaSort = column === this.sortedBy ? direction : null;
    });
  }

  draw() {
    const words = this.filter.value.toLowerCase().split(' ');
    const matching = this.rows.filter(({ pool, name, state, cause }) => {
      const text = `${pool} ${name} ${state} ${cause}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
    this.sort(matching);
    const shown = matching.slice(0, this.limit);
    this.table.show(shown);
    find('#more').hidden = shown.length === matching.length;
    const note = `Showing ${exactly(shown.length)} of ${counted(this.rows.length, 'backend')}.`;
    const isAll = shown.length > 0 && shown.length === this.rows.length;
    setText(find('#backends .note span'), isAll ? '' : note);
  }
}
