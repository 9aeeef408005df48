// Line charts of the traffic.

import { html } from './dom.js';
import { clock } from './format.js';
import { Plot } from './plot.js';

/** @typedef {import('./plot.js').Period} Period */

/**
 * One second of traffic.
 * @typedef {object} Point
 * @property {number} age
 * @property {number} requests
 * @property {number} client_errors
 * @property {number} server_errors
 * @property {number} mean
 * @property {number} p99
 */

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {string} ink
 * @property {(point: Point) => number | undefined} value Nothing leaves a gap.
 */

const CEILING = 8;
const FLOOR = 140;
const GUTTER = 56;

/**
 * Fits an axis to the values: where its lines are, and how high a value is, from 0 to 1.
 * @typedef {(values: number[]) => { levels: number[], height: (value: number) => number }} Scale
 */

/** @type {Scale} */
export function linear(values) {
  const most = Math.max(2, ...values);
  const decade = 10 ** Math.floor(Math.log10(most));
  const top = decade * ([1, 2, 3, 4, 6, 8].find((times) => times * decade >= most) ?? 10);
  return { levels: [0, top / 2, top], height: (value) => value / top };
}

/**
 * For times, where a stall would otherwise flatten all else.
 * @type {Scale}
 */
export function logarithmic(values) {
  const powers = values.map((value) => Math.log10(Math.max(value, 1e-4)));
  const low = Math.floor(Math.min(-3, ...powers));
  const high = Math.ceil(Math.max(-2, ...powers));
  return {
    levels: Array.from({ length: high - low + 1 }, (_, step) => 10 ** (low + step)),
    height: (value) => Math.max(Math.log10(value) - low, 0) / (high - low),
  };
}

export class Chart {
  /**
   * @param {HTMLElement} section
   * @param {Series[]} series The first is shaded.
   * @param {(value: number) => string} format
   * @param {Scale} scale
   */
  constructor(section, series, format, scale) {
    /** @type {Plot} */
    this.plot = new Plot(section, (x) => this.describe(x));
    this.plot.showLegend(series);
    this.series = series;
    this.format = format;
    this.scale = scale;
    /** @type {Point[]} */
    this.points = [];
  }

  /**
   * @param {Point[]} points
   * @param {Period} period
   */
  draw(points, period) {
    const { plot, series } = this;
    this.points = points.filter(({ age }) => age <= period.span + 1);
    const values = series.flatMap(({ value }) => this.points.flatMap((one) => value(one) ?? []));
    const { levels, height } = this.scale(values);
    const y = (/** @type {number} */ value) => FLOOR - height(value) * (FLOOR - CEILING);

    plot.clear(period, GUTTER, FLOOR);
    for (const level of levels) {
      const label = this.format(level);
      plot.add('line', { class: 'grid', x1: GUTTER, x2: plot.right, y1: y(level), y2: y(level) });
      plot.add('text', { x: GUTTER - 6, y: y(level) + 4, 'text-anchor': 'end' }, label);
    }
    for (const one of series) {
      for (const run of this.runsOf(one)) {
        const corners = run.map(({ x, value }) => `${x.toFixed(1)} ${y(value).toFixed(1)}`);
        const line = `M${corners.join('L')}h0`;
        plot.add('path', { class: `line ${one.ink}`, d: line });
        if (one !== series[0]) continue;
        plot.add('path', { class: `area ${one.ink}`, d: `${line}V${FLOOR}H${run[0].x}Z` });
      }
    }
    plot.showTip();
  }

  /**
   * The stretches between a series' gaps.
   * @param {Series} series
   */
  runsOf(series) {
    /** @type {{ x: number, value: number }[][]} */
    const runs = [[]];
    for (const point of this.points) {
      const value = series.value(point);
      if (value === undefined) runs.push([]);
      else runs[runs.length - 1].push({ x: this.plot.x(point.age), value });
    }
    return runs.filter((run) => run.length > 0);
  }

  /** @param {number} x */
  describe(x) {
    if (this.points.length === 0) return [];
    const distance = (/** @type {Point} */ { age }) => Math.abs(this.plot.x(age) - x);
    const point = this.points.reduce((a, b) => (distance(a) < distance(b) ? a : b));
    return [
      html('div', clock(this.plot.period.now - point.age), 'muted'),
      ...this.series.map(({ label, ink, value }) =>
        html('div', `${label}: ${this.format(value(point) ?? 0)}`, `key ${ink}`),
      ),
    ];
  }
}
