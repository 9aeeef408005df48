import { chooseN, DELAYED_MS, duration, scaleN, waited } from './client.js';
import { find, Setup } from './setup.js';

const LIGHT_EVERY_MS = 1000 / 7;
const BLOCK_MS = 1500;
const FRAME_MS = 40; // Drawing shares the CPUs with the servers that it shows.

// A setup that can freeze whole needs a connection for every request sent meanwhile.
const single = new Setup({ card: '#single', pool: 'single', instances: 1, ports: [1, 2, 3] });
const plain = new Setup({ card: '#plain', pool: 'round-robin', instances: 3, ports: [4, 5, 6] });
const defaults = new Setup({ card: '#defaults', pool: 'defaults', instances: 3, ports: [7] });
const worker = new Setup({ card: '#worker', pool: 'worker', instances: 1, ports: [8] });
const setups = [single, plain, defaults, worker];

const heavyButton = find('#heavy', HTMLButtonElement);
const jobButton = find('#job', HTMLButtonElement);
const pauseButton = find('#pause', HTMLButtonElement);
const trouble = find('#trouble', HTMLElement);
const lastPort = Number(location.port) + 9;

/** @type {number | undefined} */
let pausedAt;

/** @param {boolean} paused */
function setPaused(paused) {
  pausedAt = paused ? performance.now() : undefined;
  pauseButton.textContent = paused ? 'Resume' : 'Pause';
}

// `disabled` would take the keyboard's focus away from the button just pressed.
/** @param {boolean} busy */
function setBusy(busy) {
  for (const button of [heavyButton, jobButton]) button.setAttribute('aria-disabled', String(busy));
}

/**
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} action
 */
function onPress(button, action) {
  button.addEventListener('click', async () => {
    if (button.getAttribute('aria-disabled') === 'true') return;
    setPaused(false);
    setBusy(true);
    await action().finally(() => setBusy(false));
  });
}

/** @param {number} n */
function showWork(n) {
  find('#work', HTMLElement).textContent = `It computes fibonacci(${n}), the slow way.`;
}

function draw() {
  for (const setup of setups) setup.draw(pausedAt ?? performance.now());
  trouble.hidden = !setups.some((setup) => setup.unreachable);
  setTimeout(() => requestAnimationFrame(draw), FRAME_MS);
}

/**
 * @typedef {object} PoolStatus
 * @property {string} name
 * @property {{name: string}[]} blocking_endpoints
 * @property {unknown[]} recent_stalls
 */

// sidestep steers around the first stall, but takes a few to blame an endpoint.
async function showLearned() {
  /** @type {{pools: PoolStatus[]}} */
  const status = await (await fetch('/dashboard/status.json')).json();
  const pool = status.pools.find(({ name }) => name === 'defaults');
  const culprit = pool?.blocking_endpoints[0]?.name;
  const stalls = pool?.recent_stalls.length;
  if (!stalls) return;
  const line = find('#learned', HTMLElement);
  line.className = 'learned';
  line.textContent = culprit
    ? `Learned: ${culprit} blocks.`
    : `Learning from ${stalls} ${stalls === 1 ? 'stall' : 'stalls'} so far. Send it again.`;
}

/** @param {{state: string, result?: number}} job */
function showJob({ state, result }) {
  find('#job-state', HTMLOutputElement).value = result ? `${state}: ${result}` : state;
}

find('#threshold', HTMLElement).textContent = duration(DELAYED_MS);
find('#dashboard', HTMLAnchorElement).href = `http://${location.hostname}:${lastPort}/`;
trouble.textContent =
  'Requests are failing. Is sidestep demo still running? If you reach it through forwarded ports, ' +
  `forward all of ${location.port} to ${lastPort}.`;
pauseButton.addEventListener('click', () => setPaused(pausedAt === undefined));
find('.choices', HTMLElement).addEventListener('change', () => {
  plain.usePool(find('.choices :checked', HTMLInputElement).value);
});
draw();

// One request alone gets more of the machine than each of four does.
const nAlone = await chooseN(1, BLOCK_MS);
let n = await chooseN(setups.length, BLOCK_MS);
for (const setup of setups) setup.linkToHeavyPage(nAlone);
showWork(n);

setInterval(() => {
  if (pausedAt === undefined && !document.hidden) for (const setup of setups) setup.sendLight();
}, LIGHT_EVERY_MS);
onPress(jobButton, () => worker.submitJob(nAlone, showJob));
onPress(heavyButton, async () => {
  showWork(n);
  const blocks = await Promise.all(setups.map((setup) => setup.sendHeavy(n)));
  if (blocks.some((block) => block.failed)) return;
  // What else the machine is doing may have changed since it was timed.
  const mean = blocks.reduce((sum, block) => sum + waited(block), 0) / blocks.length;
  n = scaleN(n, mean, BLOCK_MS);
  await showLearned();
});
setBusy(false);
