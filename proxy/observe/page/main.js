// Asks the daemon for its status once a second, and shows it.

import { Backends } from './backends.js';
import { Chart, linear, logarithmic } from './chart.js';
import { find, html, setText } from './dom.js';
import { clock, counted, duration, exactly, roughly } from './format.js';
import { Stalls } from './stalls.js';

/** @typedef {import('./chart.js').Point} Point */

/**
 * @typedef {object} Backend
 * @property {string} name
 * @property {'up' | 'stalled' | 'down' | 'drained' | 'absent'} state
 * @property {string} cause
 * @property {boolean} backup
 * @property {number} in_flight
 * @property {number} tunnels
 * @property {number} requests
 * @property {number} failures
 * @property {number} latency_seconds
 * @property {number} stalls
 * @property {number} stalled_seconds
 * @property {number} stalled_now_seconds
 */

/**
 * @typedef {object} Traffic
 * @property {number} requests
 * @property {Record<string, number>} responses
 * @property {Record<string, number>} errors
 */

/**
 * @typedef {object} Pool
 * @property {string} name
 * @property {string} policy
 * @property {number} queued
 * @property {Traffic} traffic
 * @property {Backend[]} backends
 * @property {{ name: string, stalls: number, blocked_seconds: number }[]} blocking_endpoints
 * @property {{ backend: string, start: number, seconds: number, endpoint: string }[]} recent_stalls
 */

/**
 * @typedef {object} Status
 * @property {string} version
 * @property {number} pid
 * @property {number} workers
 * @property {boolean} stopping
 * @property {number} time
 * @property {number} uptime_seconds
 * @property {number} connections
 * @property {number} refused_connections
 * @property {{ dropped: number } | null} access_log
 * @property {Traffic} unpooled
 * @property {Pool[]} pools
 */

const REFRESH_MS = 1000;
const PATIENCE_MS = 5000;
const TILE_SECONDS = 5;

const poolChoice = /** @type {HTMLSelectElement} */ (find('#pool'));
const spanChoice = /** @type {HTMLSelectElement} */ (find('#span'));
const backends = new Backends();
const stalls = new Stalls();
const charts = [
  new Chart(
    find('#traffic'),
    [
      { label: 'all', ink: 'accent', value: (point) => point.requests },
      { label: '4xx', ink: 'warn', value: (point) => point.client_errors || undefined },
      { label: '5xx', ink: 'bad', value: (point) => point.server_errors || undefined },
    ],
    roughly,
    linear,
  ),
  new Chart(
    find('#latency'),
    [
      { label: 'mean', ink: 'good', value: (p) => (p.requests > 0 ? p.mean : undefined) },
      { label: '99th percentile', ink: 'accent', value: (p) => p.p99 || undefined },
    ],
    duration,
    logarithmic,
  ),
];

/** @type {{ status: Status, history: Point[], pool: string } | undefined} */
let latest;
let paused = false;
let timer = 0;
let round = 0;

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} value
 */
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

/**
 * @param {string} name
 * @param {string} figure
 * @param {string} detail
 */
function showTile(name, figure, detail, ink = '') {
  const tile = find(`#tile-${name}`);
  tile.className = ink;
  setText(tile.children[1], figure);
  setText(tile.children[2], detail);
}

/**
 * @param {Point[]} history
 * @param {Traffic[]} traffic
 */
function showTrafficTiles(history, traffic) {
  const recent = history.slice(-TILE_SECONDS);
  const requests = sum(recent, (point) => point.requests);
  const failed = sum(recent, (point) => point.server_errors) / (requests || 1);
  const mean = sum(recent, (point) => point.mean * point.requests) / requests;
  const worst = Math.max(0, ...recent.map(({ p99 }) => p99));
  const rate = `${roughly(requests / (recent.length || 1))}/s`;
  const allRequests = exactly(sum(traffic, (one) => one.requests));
  const allFailed = exactly(sum(traffic, (one) => one.responses['5xx']));
  showTile('traffic', rate, `${allRequests} in all`);
  showTile('errors', `${roughly(failed * 100)}%`, `${allFailed} in all`, failed > 0 ? 'bad' : '');
  showTile('latency', duration(mean), worst > 0 ? `p99 up to ${duration(worst)}` : 'no requests');
}

/**
 * @param {Status} status
 * @param {Pool[]} pools
 */
function showLoadTiles(status, pools) {
  const all = pools.flatMap((pool) => pool.backends);
  const count = (/** @type {string} */ state) => all.filter((one) => one.state === state).length;
  const others = ['stalled', 'down', 'drained', 'absent'].filter(count);
  const trouble = others.map((state) => `${count(state)} ${state}`).join(', ');
  const ink = count('down') > 0 ? 'bad' : trouble && 'warn';
  const queued = sum(pools, (pool) => pool.queued);
  const tunnels = sum(all, (one) => one.tunnels);
  const waiting = `${exactly(queued)} queued, ${counted(tunnels, 'tunnel')}`;
  showTile('flight', exactly(sum(all, (one) => one.in_flight)), waiting);
  showTile('backends', `${count('up')} of ${all.length}`, trouble || 'none in trouble', ink);
  const refused = `${exactly(status.refused_connections)} refused`;
  showTile('connections', exactly(status.connections), refused);
}

/** @param {Traffic[]} traffic */
function showErrors(traffic) {
  const causes = [...new Set(traffic.flatMap(({ errors }) => Object.keys(errors)))]
    .map((cause) => ({ cause, count: sum(traffic, ({ errors }) => errors[cause] ?? 0) }))
    .sort((a, b) => b.count - a.count);
  find('#errors').hidden = causes.length === 0;
  find('.causes').replaceChildren(
    ...causes.map(({ cause, count }) => html('li', `${cause}: ${exactly(count)}`, 'key bad')),
  );
}

/** @param {Pool[]} pools */
function offerPools(pools) {
  const options = pools.map(({ name, policy }) => new Option(`${name} (${policy})`, name));
  options.unshift(new Option('All pools', ''));
  // Replacing them would close the list under a reader who has it open.
  if (poolChoice.textContent === options.map(({ text }) => text).join('')) return;
  const chosen = poolChoice.value;
  poolChoice.replaceChildren(...options);
  poolChoice.value = pools.some(({ name }) => name === chosen) ? chosen : '';
}

function draw() {
  if (!latest) return;
  const { status, history, pool } = latest;
  const pools = status.pools.filter(({ name }) => !pool || name === pool);
  const traffic = [...pools.map((one) => one.traffic), ...(pool ? [] : [status.unpooled])];
  const period = { now: status.time, span: Number(spanChoice.value) };
  const facts = [`version ${status.version}`, `pid ${status.pid}`];
  facts.push(counted(status.workers, 'worker'), `up ${duration(status.uptime_seconds)}`);
  setText(find('#daemon'), facts.join(' · '));
  offerPools(status.pools);
  showTrafficTiles(history, traffic);
  showLoadTiles(status, pools);
  for (const chart of charts) chart.draw(history, period);
  stalls.show(pools, period);
  backends.show(pools);
  showErrors(traffic);
}

/** @param {'live' | 'paused' | 'stopping' | 'offline'} state */
function showLink(state) {
  find('#link').className = `state ${state}`;
  setText(find('#link'), state);
  find('main').classList.toggle('stale', state === 'offline');
  const dropped = latest?.status.access_log?.dropped;
  let warning = dropped ? `The access log has dropped ${counted(dropped, 'line')}.` : '';
  if (state === 'offline') {
    warning = `The daemon has not answered${latest ? ` since ${clock(latest.status.time)}` : ''}.`;
  }
  setText(find('#warning'), warning);
  find('#warning').hidden = !warning;
}

/** @param {string} path */
async function fetchJson(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.json();
}

async function refresh() {
  clearTimeout(timer);
  const thisRound = ++round;
  const pool = poolChoice.value;
  const paths = ['status.json', `history.json?pool=${pool}`];
  const answers = await Promise.all(paths.map(fetchJson)).catch(() => undefined);
  if (thisRound !== round) return;
  if (!paused && !document.hidden) timer = setTimeout(refresh, REFRESH_MS);
  if (!answers) return showLink('offline');
  latest = { status: answers[0], history: answers[1], pool };
  const running = latest.status.stopping ? 'stopping' : 'live';
  showLink(paused ? 'paused' : running);
  draw();
}

find('#pause').addEventListener('click', () => {
  paused = !paused;
  setText(find('#pause'), paused ? 'Resume' : 'Pause');
  if (!paused) return refresh();
  clearTimeout(timer);
  ++round;
  showLink('paused');
});
poolChoice.addEventListener('change', refresh);
spanChoice.addEventListener('change', draw);
addEventListener('resize', draw);
document.addEventListener('visibilitychange', () => document.hidden || paused || refresh());
refresh();
