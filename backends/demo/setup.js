// One setup on the page: its traffic, and the card that shows it.

import { Client, duration, isDelayed, waited } from './client.js';
import { PROSPECTS, tell } from './story.js';
import { Timeline, WINDOW_MS } from './timeline.js';

/** @typedef {import('./client.js').Trip} Trip */
/** @typedef {import('./story.js').Round} Round */

const POLL_MS = 200;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [within]
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${selector}`);
}

export class Setup {
  /** @type {Trip[]} */
  #trips = [];
  /** @type {Set<Promise<void>>} */
  #inFlight = new Set();
  /** The one that is running. @type {Round | undefined} */
  #round;
  #pool = '';
  #byHandQuery = '';
  /** Set while the first request to a pool is out. @type {Promise<unknown> | undefined} */
  #greeting;

  /** @param {{card: string, pool: string, instances: number, ports: number[]}} options */
  constructor({ card, pool, instances, ports }) {
    this.card = find(card, HTMLElement);
    this.card.append(find('#card', HTMLTemplateElement).content.cloneNode(true));
    this.timeline = new Timeline(find('canvas', HTMLCanvasElement, this.card), instances);
    this.client = new Client(ports);
    this.usePool(pool);
  }

  get unreachable() {
    return this.#trips.slice(-4).some((trip) => trip.failed);
  }

  /** @param {string} pool Its name in conf/demo.yaml, which is also its route's path. */
  usePool(pool) {
    this.#pool = pool;
    this.#round = undefined;
    this.#trips = [];
    this.#showLinks();
    this.#showNoResult(PROSPECTS[pool]);
    // Requests that overlapped before a sticky cookie came back would each get their own.
    const greeting = this.client.send(`/${pool}/`).catch(() => undefined);
    this.#greeting = greeting;
    greeting.then(() => {
      if (this.#greeting === greeting) this.#greeting = undefined;
    });
  }

  /** @param {number} n */
  linkToHeavyPage(n) {
    this.#byHandQuery = `?n=${n}`;
    this.#showLinks();
  }

  sendLight() {
    if (this.#greeting) return;
    const round = this.#round?.heavy.end === undefined ? this.#round : undefined;
    // One connection stays free, for a heavy request or a poll.
    if (this.client.freeConnections > 1) {
      const trip = this.#begin('light', () => this.client.send(`/${this.#pool}/`));
      round?.light.push(trip);
    } else if (round) {
      round.unsent += 1;
    }
  }

  /** @param {number} n */
  sendHeavy(n) {
    return this.#runRound('heavy', () => this.client.send(`/${this.#pool}/blocker?n=${n}`));
  }

  /**
   * @param {number} n
   * @param {(job: {state: string, result?: number}) => void} onPoll
   */
  submitJob(n, onPoll) {
    return this.#runRound('job', async () => {
      let answer = await this.client.send(`/jobs?n=${n}`, 'POST');
      const address = answer.headers.get('Location') ?? '';
      for (;;) {
        const job = JSON.parse(answer.body);
        onPoll(job);
        if (job.state === 'done') return answer;
        if (job.state === 'failed') throw new Error(job.error);
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        answer = await this.client.send(address);
      }
    });
  }

  /** @param {number} now */
  draw(now) {
    this.#trips = this.#trips.filter((trip) => (trip.end ?? now) > now - WINDOW_MS);
    this.timeline.draw(this.#trips, now);
    if (this.#round) this.#showScore(this.#round);
  }

  /**
   * @param {Trip['kind']} kind
   * @param {() => Promise<{headers: Headers}>} send
   */
  #begin(kind, send) {
    /** @type {Trip} */
    const trip = { kind, start: performance.now() };
    this.#trips.push(trip);
    const ended = (async () => {
      const answer = await send().catch(() => undefined);
      trip.end = performance.now();
      trip.instance = answer?.headers.get('X-Instance') ?? undefined;
      trip.failed = !answer;
    })();
    this.#inFlight.add(ended);
    ended.then(() => this.#inFlight.delete(ended));
    return trip;
  }

  /**
   * @param {Trip['kind']} kind
   * @param {() => Promise<{headers: Headers}>} send
   */
  async #runRound(kind, send) {
    await this.#greeting;
    const round = { pool: this.#pool, heavy: this.#begin(kind, send), light: [], unsent: 0 };
    this.#round = round;
    this.#showNoResult(PROSPECTS[round.pool]);
    await Promise.all(this.#inFlight); // The heavy request,
    await Promise.all(this.#inFlight); // and then the light ones that it held up.
    if (this.#round === round) {
      this.#round = undefined;
      this.#showResult(round);
    }
    return round.heavy;
  }

  /** @param {string} selector */
  #part(selector) {
    return find(selector, HTMLElement, this.card);
  }

  #showLinks() {
    this.#part('.light-link').setAttribute('href', `/${this.#pool}/`);
    this.#part('.heavy-link').setAttribute('href', `/${this.#pool}/blocker${this.#byHandQuery}`);
  }

  /** @param {string} story */
  #showNoResult(story) {
    delete this.card.dataset.verdict;
    this.#part('.count').textContent = '–';
    this.#part('.of').textContent = 'delayed';
    this.#part('.story').textContent = story;
    this.#part('tbody').replaceChildren();
  }

  /** @param {Round} round */
  #showScore({ light }) {
    this.#part('.count').textContent = String(light.filter(isDelayed).length);
    this.#part('.of').textContent = `of ${light.length} delayed`;
  }

  /** @param {Round} round */
  #showResult(round) {
    const trips = [round.heavy, ...round.light];
    this.#showScore(round);
    this.card.dataset.verdict = trips.some((trip) => trip.failed || isDelayed(trip))
      ? 'bad'
      : 'good';
    this.#part('.story').textContent = tell(round);
    for (const trip of trips) {
      const row = find('tbody', HTMLTableSectionElement, this.card).insertRow();
      if (trip === round.heavy) row.className = 'heavy';
      if (isDelayed(trip)) row.className = 'delayed';
      const sent = duration(trip.start - round.heavy.start);
      for (const text of [trip.kind, trip.instance ?? 'failed', sent, duration(waited(trip))]) {
        row.insertCell().textContent = text;
      }
    }
  }
}
