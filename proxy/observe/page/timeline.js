// A lane for each backend, with a bar for each stall in the colour of the endpoint to blame.

import { Plot } from './plot.js';
import { find, html, setText } from './dom.js';
import { clock, counted, duration, shortened } from './format.js';

/** @typedef {import('./stalls.js').Stall} Stall */
/** @typedef {{ name: string, stalls: Stall[], seconds: number }} Lane */

const LANE = 22;
const MOST_LANES = 16;
const LETTER = 7.2; // A generous width, as measuring each label would force a layout.
const NEAR = 8;

export class Timeline {
  /** @param {HTMLElement} section */
  constructor(section) {
    /** @type {Plot} */
    this.plot = new Plot(section, (x, y) => this.describe(x, y));
    this.note = find('.note', section);
    /** @type {Lane[]} */
    this.lanes = [];
  }

  /**
   * @param {string[]} backends
   * @param {Stall[]} allStalls
   * @param {import('./plot.js').Period} period
   */
  draw(backends, allStalls, period) {
    const { plot } = this;
    const stalls = allStalls.filter((one) => one.start + one.seconds > period.now - period.span);
    this.chooseLanes(backends, stalls);
    const longest = Math.max(0, ...this.lanes.map(({ name }) => name.length));
    plot.box.hidden = this.lanes.length === 0;
    const letters = Math.min(longest, Math.floor(plot.box.clientWidth / 3 / LETTER));
    plot.clear(period, letters * LETTER + 8, this.lanes.length * LANE);
    this.lanes.forEach((lane, index) => this.drawLane(lane, index * LANE, letters));

    const keys = new Map(stalls.map(({ ink, key }) => [ink, { ink, label: key }]));
    plot.showLegend([...keys.values()].sort((a, b) => a.ink.localeCompare(b.ink)));
    plot.showTip();
  }

  /**
   * Every backend of a small pool, and of a large one those that stalled longest.
   * @param {string[]} backends
   * @param {Stall[]} stalls
   */
  chooseLanes(backends, stalls) {
    /** @type {Map<string, Lane>} */
    const lanes = new Map();
    const laneOf = (/** @type {string} */ name) => {
      const lane = lanes.get(name) ?? { name, stalls: [], seconds: 0 };
      lanes.set(name, lane);
      return lane;
    };
    if (backends.length <= MOST_LANES) backends.forEach(laneOf);
    for (const stall of stalls) {
      const lane = laneOf(stall.backend);
      lane.stalls.push(stall);
      lane.seconds += stall.seconds;
    }
    const worst = [...lanes.values()].sort((a, b) => b.seconds - a.seconds).slice(0, MOST_LANES);
    this.lanes = worst.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));

    const hidden = lanes.size - worst.length;
    const notes = [];
    if (stalls.length === 0) notes.push('No backend stalled in this time.');
    if (hidden > 0) notes.push(`Left out: ${counted(hidden, 'backend')} that stalled less.`);
    setText(this.note, notes.join(' '));
  }

  /**
   * @param {Lane} lane
   * @param {number} top
   * @param {number} letters
   */
  drawLane({ name, stalls }, top, letters) {
    const { plot } = this;
    const band = { y: top + 2, height: LANE - 4, rx: 2 };
    const y = top + LANE / 2 + 4;
    plot.add('text', { class: 'name', x: 0, y }, shortened(name, letters));
    plot.add('rect', { class: 'lane', x: plot.left, width: plot.right - plot.left, ...band });
    for (const stall of stalls) {
      const { x, width } = this.place(stall);
      plot.add('rect', { class: `stall ${stall.ink}`, x, width, ...band });
      const room = Math.floor((width - 8) / LETTER);
      if (room >= 8) plot.add('text', { class: 'blame', x: x + 4, y }, shortened(stall.blame, room));
    }
  }

  /** @param {Stall} stall */
  place({ start, seconds }) {
    const age = this.plot.period.now - start;
    const x = this.plot.x(age);
    return { x, width: Math.max(this.plot.x(age - seconds) - x, 2) };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  describe(x, y) {
    const distance = (/** @type {Stall} */ stall) => {
      const bar = this.place(stall);
      return Math.max(bar.x - x, x - bar.x - bar.width);
    };
    const near = this.lanes[Math.floor(y / LANE)]?.stalls.filter((one) => distance(one) < NEAR);
    const stall = near?.sort((a, b) => distance(a) - distance(b))[0];
    if (!stall) return [];
    return [
      html('div', `${clock(stall.start)} on ${stall.backend}`, 'muted'),
      html('div', `Stalled for ${duration(stall.seconds)}`),
      html('div', stall.blame, `key ${stall.ink}`),
    ];
  }
}
