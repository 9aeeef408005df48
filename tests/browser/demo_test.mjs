// Uses `sidestep demo` as a visitor would. Waits are judged against the length of the heavy
// request, not the clock, so that a loaded machine changes nothing.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { launchChromium, launchDemo } from './launch.mjs';

const idle = (page) => page.waitForSelector('#heavy[aria-disabled="false"]');
const text = (page, selector) => page.locator(selector).textContent();

function milliseconds(duration) {
  return parseFloat(duration) * (duration.endsWith('ms') ? 1 : 1000);
}

// What a card says of the last heavy request. `caught` is the light ones that sat it out.
async function roundOn(page, card) {
  const cells = await page.$$eval(`${card} tbody tr`, (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
  );
  const [heavy, ...light] = cells.map(([, instance, sent, waited]) => ({
    instance,
    sent: milliseconds(sent),
    waited: milliseconds(waited),
  }));
  assert.ok(![heavy, ...light].some((trip) => trip.instance === 'failed'), `${card}: ${cells}`);
  const early = light.filter(
    (trip) => trip.sent > heavy.waited * 0.1 && trip.sent < heavy.waited * 0.6,
  );
  const caught = early.filter((trip) => trip.sent + trip.waited > heavy.waited * 0.9);
  const delayed = Number(await text(page, `${card} .count`));
  return { heavy, light, early, caught, delayed, detail: `${card}: ${cells.join(' | ')}` };
}

// The page corrects `n` after each round, which a machine whose load keeps changing may need.
async function sendHeavy(page, cards) {
  const seen = new Map();
  for (let attempt = 0; seen.size < cards.length; attempt += 1) {
    assert.ok(attempt < 12, 'the heavy request never lasted long enough to see');
    await page.locator('#heavy').press('Enter');
    await idle(page);
    for (const card of cards.filter((each) => !seen.has(each))) {
      const round = await roundOn(page, card);
      if (round.heavy.waited >= 1000 && round.early.length >= 3) seen.set(card, round);
    }
  }
  return cards.map((card) => seen.get(card));
}

test('the demo', async (t) => {
  const demo = await launchDemo();
  t.after(demo.stop);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const errors = [];
  const hosts = new Set();
  page.on('pageerror', (error) => errors.push(error));
  page.on('request', (request) => hosts.add(new URL(request.url()).hostname));
  await page.goto(demo.url);
  await idle(page);

  await t.test('setup 1 freezes, 2 delays some requests, and 3 and 4 stay responsive', async () => {
    const [single, plain, defaults, worker] = await sendHeavy(page, [
      '#single',
      '#plain',
      '#defaults',
      '#worker',
    ]);
    assert.deepEqual(single.caught, single.early, single.detail);
    assert.ok(single.delayed >= single.caught.length, single.detail);
    assert.match(await text(page, '#single .story'), /could answer nobody/);

    assert.ok(plain.caught.length > 0 && plain.caught.length < plain.early.length, plain.detail);
    assert.ok(
      plain.caught.every((trip) => trip.instance === plain.heavy.instance),
      plain.detail,
    );

    assert.deepEqual(defaults.caught, [], defaults.detail);
    assert.deepEqual(worker.caught, [], worker.detail);
  });

  await t.test('setup 3 learns which request blocks', async () => {
    const learned = () => text(page, '#learned');
    assert.match(await learned(), /^Learn/);
    for (let press = 0; press < 8 && (await learned()).startsWith('Learning'); press += 1) {
      await page.locator('#heavy').press('Enter');
      await idle(page);
    }
    assert.equal(await learned(), 'Learned: GET /defaults/blocker blocks.');
  });

  await t.test('the keyboard switches to sticky, which holds on every port', async () => {
    await page.locator('[value=round-robin]').press('ArrowRight');
    await page.keyboard.press('ArrowRight');
    assert.equal(await page.getAttribute('#plain .light-link', 'href'), '/sticky/');
    const [sticky] = await sendHeavy(page, ['#plain']);
    assert.match(sticky.heavy.instance, /^sticky-/);
    assert.ok(
      sticky.light.every((trip) => trip.instance === sticky.heavy.instance),
      sticky.detail,
    );
  });

  await t.test('a job finishes', async () => {
    await page.locator('#job').press('Space');
    await idle(page);
    assert.match(await text(page, '#job-state'), /^done: \d+$/);
  });

  await t.test('it fits a phone, loads nothing from elsewhere and throws nothing', async () => {
    await page.setViewportSize({ width: 360, height: 740 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.deepEqual([...hosts], ['127.0.0.1']);
    assert.deepEqual(errors, []);
  });

  await t.test('Ctrl-C stops it, and the page says so', async () => {
    assert.deepEqual(await demo.stop(), [0, null]);
    await page.waitForSelector('#trouble:visible');
  });
});
