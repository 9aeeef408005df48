// Sends requests and times them.

// A browser opens this many connections to a port, and silently holds further requests back.
// That wait would be the browser's, not the server's, so no port is ever given more.
const CONNECTIONS = 6;
const GROWTH = (1 + Math.sqrt(5)) / 2; // Of the work, for each step up in n.
const LARGEST_N = 50;

export const DELAYED_MS = 250;

/**
 * @typedef {object} Trip One request, or one job, as the browser saw it.
 * @property {'light' | 'heavy' | 'job'} kind
 * @property {number} start
 * @property {number} [end]
 * @property {string} [instance]
 * @property {boolean} [failed]
 */

/** @param {Trip} trip */
export const waited = (trip) => (trip.end ?? performance.now()) - trip.start;

/** @param {Trip} trip */
export const isDelayed = (trip) => trip.kind === 'light' && waited(trip) > DELAYED_MS;

/** Instances are named after their pool and slot, as in `sticky-2`. @param {Trip} trip */
export const slotOf = (trip) => Number(trip.instance?.split('-').at(-1));

/** @param {number} ms */
export const duration = (ms) =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;

export class Client {
  /** @param {number[]} offsets Which ports after the page's own are this client's. */
  constructor(offsets) {
    this.ports = offsets.map((offset) => ({ number: Number(location.port) + offset, busy: 0 }));
  }

  get freeConnections() {
    return this.ports.reduce((free, port) => free + CONNECTIONS - port.busy, 0);
  }

  /**
   * Rejects unless the answer is a success.
   * @param {string} path
   * @param {string} [method]
   */
  async send(path, method = 'GET') {
    const port = this.ports.reduce((best, other) => (other.busy < best.busy ? other : best));
    port.busy += 1;
    try {
      const url = `http://${location.hostname}:${port.number}${path}`;
      // Without `no-store`, a browser makes requests for one URL wait for each other.
      const response = await fetch(url, { method, cache: 'no-store', credentials: 'include' });
      const body = await response.text();
      if (!response.ok) throw new Error(`${path} answered ${response.status}`);
      return { body, headers: response.headers };
    } finally {
      port.busy -= 1;
    }
  }
}

/**
 * The n that should take `targetMs`, given what another took.
 * @param {number} n
 * @param {number} tookMs
 * @param {number} targetMs
 */
export function scaleN(n, tookMs, targetMs) {
  return Math.min(LARGEST_N, n + Math.round(Math.log(targetMs / tookMs) / Math.log(GROWTH)));
}

/**
 * Finds the n that takes about `targetMs` while `together` requests share this machine's CPUs.
 * @param {number} together
 * @param {number} targetMs
 */
export async function chooseN(together, targetMs) {
  const client = new Client([0]);
  const time = async (/** @type {number} */ n) => {
    const start = performance.now();
    await Promise.all(Array.from({ length: together }, () => client.send(`/blocker?n=${n}`)));
    return performance.now() - start;
  };
  // A short run is mostly noise, and a long one may be a hiccup, so it has to happen twice.
  const enough = targetMs / 8;
  for (let n = 28; ; n += 2) {
    const first = await time(n);
    const took = first > enough ? Math.min(first, await time(n)) : first;
    if (took > enough) return scaleN(n, took, targetMs);
  }
}
