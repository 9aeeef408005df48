// Puts what was measured into words.

import { duration, isDelayed, slotOf, waited } from './client.js';

/**
 * @typedef {object} Round A heavy request, and the light ones sent while it ran.
 * @property {string} pool
 * @property {import('./client.js').Trip} heavy
 * @property {import('./client.js').Trip[]} light
 * @property {number} unsent Light requests for which the browser had no connection free.
 */

/** What to expect of each pool. @type {Record<string, string>} */
export const PROSPECTS = {
  single: 'While it computes, its loop can answer nobody else.',
  'round-robin': 'Each instance takes its turn, whether or not it is frozen.',
  random: 'Each request goes to any instance, whether or not it is frozen.',
  sticky: 'A cookie keeps this browser on one instance, whether or not it is frozen.',
  'least-loaded': 'Each request goes to the instance with the fewest in flight.',
  defaults: 'sidestep probes an instance that falls silent, and learns which requests block.',
  worker: 'A thread does the computing, so the loop stays free to answer.',
};

/**
 * @param {Round} round
 * @param {string} busy The instance that took the heavy request.
 * @param {string} time How long that took.
 * @param {boolean} caught Whether any light request was delayed behind it.
 */
function cause({ pool, heavy, light }, busy, time, caught) {
  if (heavy.kind === 'job') return `The job was accepted at once, and done ${time} later.`;
  if (pool === 'worker') return `A thread computed for ${time} while the loop kept answering.`;
  if (pool === 'single') return `The loop computed for ${time} and could answer nobody.`;
  if (pool === 'sticky') return `A cookie ties this browser to ${busy}, which froze for ${time}.`;
  if (pool === 'defaults') {
    const others = light.filter((trip) => trip.instance !== heavy.instance).length;
    return `While ${busy} froze for ${time}, sidestep sent ${others} of ${light.length} requests around it.`;
  }
  if (caught) return `For ${time} ${busy} was frozen, and ${pool} kept sending it requests.`;
  return pool === 'least-loaded'
    ? `With the others idle, frozen ${busy} looked the busiest. Under real load it would not.`
    : `For ${time} ${busy} was frozen, and by luck ${pool} missed it.`;
}

/** @param {Round} round A finished one. */
export function tell(round) {
  const { heavy, light, unsent } = round;
  const failed = [heavy, ...light].filter((trip) => trip.failed).length;
  if (failed) return `${failed} of ${light.length + 1} requests failed.`;

  const delayed = light.filter(isDelayed);
  const caught = delayed.some((trip) => trip.instance === heavy.instance);
  const sentences = [cause(round, `instance ${slotOf(heavy)}`, duration(waited(heavy)), caught)];
  const longest = duration(Math.max(0, ...light.map(waited)));
  if (light.length) {
    sentences.push(
      delayed.length
        ? `Light requests waited up to ${longest}.`
        : `No light request took over ${longest}.`,
    );
  }
  if (unsent) sentences.push(`The browser had no connection free for ${unsent} more.`);
  return sentences.join(' ');
}
