// A drawing with time running across it.

import { find, html, svg } from './dom.js';
import { clock } from './format.js';

/**
 * The time that is shown, in seconds.
 * @typedef {{ now: number, span: number }} Period
 */

const AXIS = 20;

// The time axis, the legend and the tip that follows the pointer.
export class Plot {
  /**
   * @param {HTMLElement} section
   * @param {(x: number, y: number) => HTMLElement[]} describe Gives the tip's lines.
   */
  constructor(section, describe) {
    this.box = find('.plot', section);
    this.legend = find('.legend', section);
    this.describe = describe;
    this.picture = svg('svg', { role: 'img', 'aria-label': find('h2', section).innerText });
    this.cursor = svg('line', { class: 'cursor', y1: 0 });
    this.tip = Object.assign(html('div', '', 'tip'), { hidden: true });
    this.box.append(this.picture, this.tip);
    this.left = this.right = 0;
    this.period = { now: 0, span: 1 };
    /** @type {{ x: number, y: number } | undefined} */
    this.pointer = undefined;
    this.box.addEventListener('pointermove', ({ clientX, clientY }) => {
      const { left, top } = this.box.getBoundingClientRect();
      this.pointer = { x: clientX - left, y: clientY - top };
      this.showTip();
    });
    this.box.addEventListener('pointerleave', () => {
      this.pointer = undefined;
      this.showTip();
    });
  }

  /**
   * Starts a new drawing, with the time axis below `floor`.
   * @param {Period} period
   * @param {number} left
   * @param {number} floor
   */
  clear(period, left, floor) {
    Object.assign(this, { period, left, right: Math.max(this.box.clientWidth - 1, left + 1) });
    this.picture.setAttribute('height', `${floor + AXIS}`);
    this.cursor.setAttribute('y2', `${floor}`);
    this.picture.replaceChildren(this.cursor);
    const roomy = (/** @type {number} */ step) => this.x(0) - this.x(step) > 80;
    const step = [10, 20, 30, 60].find(roomy) ?? 120;
    for (let age = period.now % step; age < period.span; age += step) {
      const x = this.x(age);
      if (x > this.right - 28) continue;
      const time = clock(Math.round(period.now - age));
      this.add('line', { class: 'grid', x1: x, x2: x, y1: floor, y2: floor + 4 });
      this.add('text', { x, y: floor + AXIS - 3, 'text-anchor': 'middle' }, time);
    }
  }

  /** @param {Parameters<typeof svg>} shape */
  add(...shape) {
    this.cursor.before(svg(...shape));
  }

  /** @param {number} age */
  x(age) {
    return this.right - Math.min(age / this.period.span, 1) * (this.right - this.left);
  }

  /** @param {{ label: string, ink: string }[]} keys */
  showLegend(keys) {
    this.legend.replaceChildren(...keys.map(({ label, ink }) => html('li', label, `key ${ink}`)));
  }

  showTip() {
    const { x, y } = this.pointer ?? { x: -1, y: -1 };
    const lines = x >= this.left ? this.describe(x, y) : [];
    this.tip.hidden = lines.length === 0;
    this.tip.replaceChildren(...lines);
    const onLeft = x > this.right / 2;
    this.tip.style.left = onLeft ? '' : `${x + 12}px`;
    this.tip.style.right = onLeft ? `${this.right - x + 12}px` : '';
    this.tip.style.top = `${y - 12}px`;
    this.cursor.setAttribute('transform', `translate(${this.tip.hidden ? -1 : x})`);
  }
}
