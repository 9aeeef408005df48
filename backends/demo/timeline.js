// Draws the last few seconds of one setup: a bar for each request's wait, and below it a row for
// each instance with a dot for each request that it took.

import { duration, isDelayed, slotOf, waited } from './client.js';

/** @typedef {import('./client.js').Trip} Trip */

export const WINDOW_MS = 10_000;
const TALLEST_MS = 2000;
const GUTTER = 66;
const ROW = 13;
const TOP = 7;
const COLOURS = ['line', 'muted', 'quick', 'delayed', 'heavy']; // From demo.css.
const MOST_INSTANCES = 3; // Every chart leaves room for as many, so that their scales match.

export class Timeline {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} instances
   */
  constructor(canvas, instances) {
    this.canvas = canvas;
    this.instances = instances;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    this.style = getComputedStyle(canvas);
    /** @type {Map<string, string>} */
    this.colours = new Map();
    this.width = 0;
    this.floor = 0;
    this.now = 0;
  }

  /**
   * @param {Trip[]} trips
   * @param {number} now The time at the right edge.
   */
  draw(trips, now) {
    const { canvas, pen } = this;
    this.now = now;
    this.width = canvas.clientWidth;
    this.floor = canvas.clientHeight - MOST_INSTANCES * ROW - 6;
    const [width, height] = [this.width, canvas.clientHeight].map((css) =>
      Math.round(css * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.colours = new Map(COLOURS.map((name) => [name, this.style.getPropertyValue(`--${name}`)]));
    pen.save();
    pen.clearRect(0, 0, width, height);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${this.style.fontFamily}`;
    pen.textBaseline = 'middle';

    this.#drawAxes();
    pen.beginPath();
    pen.rect(GUTTER, 0, this.width, canvas.clientHeight);
    pen.clip();
    for (const trip of trips) if (trip.kind !== 'light') this.#drawHeavy(trip);
    for (const trip of trips) if (trip.kind === 'light') this.#drawLight(trip);
    pen.restore();
  }

  /** @param {number} time */
  #x(time) {
    return this.width - 4 - ((this.now - time) / WINDOW_MS) * (this.width - GUTTER);
  }

  /** @param {number} wait */
  #y(wait) {
    return this.floor - Math.min(1, wait / TALLEST_MS) * (this.floor - TOP);
  }

  /** @param {number} slot */
  #rowY(slot) {
    return this.floor + 5 + ((slot - 0.5) * ROW * MOST_INSTANCES) / this.instances;
  }

  /** @param {string} name One of COLOURS. */
  #use(name) {
    this.pen.fillStyle = this.colours.get(name) ?? '';
  }

  /**
   * @param {string} label
   * @param {number} y
   */
  #drawRule(label, y) {
    this.#use('line');
    this.pen.fillRect(GUTTER, Math.round(y) - 1, this.width, 1);
    this.#use('muted');
    this.pen.fillText(label, GUTTER - 7, y);
  }

  #drawAxes() {
    this.pen.textAlign = 'right';
    this.#drawRule('waited 2 s', this.#y(2000));
    this.#drawRule('1 s', this.#y(1000));
    this.#drawRule('0', this.floor - 1);
    for (let slot = 1; slot <= this.instances; slot += 1) {
      this.#drawRule(`instance ${slot}`, this.#rowY(slot));
    }
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  #fillRounded(x, y, width, height) {
    this.pen.beginPath();
    this.pen.roundRect(x, y, width, height, Math.min(width, height) / 2);
    this.pen.fill();
  }

  /** @param {Trip} trip */
  #drawHeavy(trip) {
    const { pen } = this;
    const left = this.#x(trip.start);
    const width = this.#x(trip.end ?? this.now) - left;
    this.#use('heavy');
    pen.fillText(`${trip.kind} ${duration(waited(trip))}`, left - 5, TOP + 9);
    pen.globalAlpha = 0.12;
    pen.fillRect(left, TOP, width, this.floor - TOP);
    pen.globalAlpha = 0.4;
    if (trip.instance) this.#fillRounded(left - 3, this.#rowY(slotOf(trip)) - 6, width + 6, 11);
    pen.globalAlpha = 1;
  }

  /** @param {Trip} trip */
  #drawLight(trip) {
    const size = Math.min(5, Math.max(2.5, this.width / 130));
    const left = this.#x(trip.start) - size / 2;
    const top = Math.min(this.floor - size, this.#y(waited(trip)));
    this.#use(trip.failed ? 'muted' : isDelayed(trip) ? 'delayed' : 'quick');
    this.#fillRounded(left, top, size, this.floor - top);
    if (trip.instance)
      this.#fillRounded(left, this.#rowY(slotOf(trip)) - (size + 1) / 2, size, size);
  }
}
