// All that the page says about stalls: the timeline, the endpoints to blame, and the latest few.

import { find, setText, Table } from './dom.js';
import { clock, counted, duration, exactly } from './format.js';
import { Timeline } from './timeline.js';

/** @typedef {import('./main.js').Pool} Pool */

/**
 * @typedef {object} Stall
 * @property {string} backend
 * @property {number} start
 * @property {number} seconds
 * @property {string} blame
 * @property {string} ink
 * @property {string} key What the legend calls its ink.
 */

/** @typedef {{ name: string, stalls: number, seconds: number, share: number, ink: string }} Culprit */

const INKS = ['blame-0', 'blame-1', 'blame-2', 'blame-3'];
const OTHER = 'blame-other';
const UNKNOWN = { ink: 'blame-none', blame: 'cause unknown', key: 'cause unknown' };
const GOING_ON = { ink: 'bad', blame: 'stalled now', key: 'stalled now' };
const MOST_ROWS = 50;

export class Stalls {
  constructor() {
    this.timeline = new Timeline(find('#timeline'));
    /** @type {Map<string, string>} */
    this.inks = new Map();
    /** @type {Table<Culprit>} */
    this.culprits = new Table(find('#endpoints'), [
      {
        title: 'Endpoint',
        style: 'wide',
        text: ({ name }) => name,
        rowStyle: ({ ink }) => `bar key ${ink}`,
        share: ({ share }) => share,
      },
      { title: 'Blocked', style: 'number', text: ({ seconds }) => duration(seconds) },
      { title: 'Stalls', style: 'number', text: ({ stalls }) => exactly(stalls) },
      { title: 'Each', style: 'number', text: (row) => duration(row.seconds / (row.stalls || 1)) },
    ]);
    /** @type {Table<Stall>} */
    this.latest = new Table(find('#latest'), [
      { title: 'Began', text: ({ start }) => clock(start) },
      { title: 'Backend', text: ({ backend }) => backend },
      { title: 'Lasted', style: 'number', text: ({ seconds }) => duration(seconds) },
      { title: 'To blame', style: 'wide', text: (s) => s.blame, rowStyle: (s) => `key ${s.ink}` },
    ]);
  }

  /**
   * @param {Pool[]} pools
   * @param {import('./plot.js').Period} period
   */
  show(pools, period) {
    /** @type {(pool: Pool, name: string) => string} */
    const inPool = (pool, name) => (pools.length > 1 ? `${pool.name}: ${name}` : name);
    const endpoints = pools
      .flatMap((pool) => pool.blocking_endpoints.map((e) => ({ ...e, name: inPool(pool, e.name) })))
      .sort((a, b) => b.blocked_seconds - a.blocked_seconds);
    this.shareOutInks(endpoints.slice(0, INKS.length).map(({ name }) => name));
    this.showCulprits(endpoints);

    const stalls = pools.flatMap((pool) => this.stallsOf(pool, period.now, inPool));
    const backends = pools.flatMap((pool) => pool.backends.map(({ name }) => inPool(pool, name)));
    this.timeline.draw(backends, stalls, period);
    this.latest.show(stalls.sort((a, b) => b.start - a.start).slice(0, MOST_ROWS));
    setText(find('#latest .note'), stalls.length === 0 ? 'No backend has stalled.' : '');
  }

  /**
   * An endpoint keeps its colour for as long as it is among the worst, however they swap places.
   * @param {string[]} worst
   */
  shareOutInks(worst) {
    this.inks = new Map([...this.inks].filter(([name]) => worst.includes(name)));
    const free = INKS.filter((ink) => ![...this.inks.values()].includes(ink));
    worst.filter((name) => !this.inks.has(name)).forEach((name, i) => this.inks.set(name, free[i]));
  }

  /** @param {Pool['blocking_endpoints']} endpoints */
  showCulprits(endpoints) {
    this.culprits.show(
      endpoints.slice(0, MOST_ROWS).map(({ name, stalls, blocked_seconds: seconds }) => {
        const share = seconds / endpoints[0].blocked_seconds || 0;
        return { name, stalls, seconds, share, ink: this.inks.get(name) ?? OTHER };
      }),
    );
    const hidden = endpoints.length - MOST_ROWS;
    const rest = hidden > 0 ? `Left out: ${counted(hidden, 'endpoint')} that blocked less.` : '';
    setText(find('#endpoints .note'), endpoints.length > 0 ? rest : 'None is known to block.');
  }

  /**
   * Those that are over, and those that are going on.
   * @param {Pool} pool
   * @param {number} now
   * @param {(pool: Pool, name: string) => string} inPool
   * @returns {Stall[]}
   */
  stallsOf(pool, now, inPool) {
    const past = pool.recent_stalls.map(({ backend, start, seconds, endpoint }) => {
      const when = { backend: inPool(pool, backend), start, seconds };
      if (!endpoint) return { ...when, ...UNKNOWN };
      const name = inPool(pool, endpoint);
      const ink = this.inks.get(name);
      return { ...when, blame: endpoint, ink: ink ?? OTHER, key: ink ? name : 'other endpoints' };
    });
    const present = pool.backends
      .filter(({ stalled_now_seconds: seconds }) => seconds > 0)
      .map(({ name, stalled_now_seconds: seconds }) => {
        const when = { backend: inPool(pool, name), start: now - seconds, seconds };
        return { ...when, ...GOING_ON };
      });
    return [...past, ...present];
  }
}
