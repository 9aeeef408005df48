// Watches a daemon under a little traffic through its dashboard.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { launchChromium } from './launch.mjs';

const MARKUP = '<img><b>"';
const ENDPOINT = 'GET /reports/{id}/export';

const config = {
  workers: 1,
  dashboard: '127.0.0.1:0',
  listeners: [{ address: '127.0.0.1:0' }],
  pools: {
    app: {
      spawn: {
        command: [process.execPath, fileURLToPath(new URL('stalling_app.mjs', import.meta.url))],
        instances: 2,
      },
    },
    many: { health: 'off', backends: Array.from({ length: 1000 }, (_, i) => `unix:n${i}.sock`) },
    old: { health: { path: '/', interval: '200ms' }, backends: [`unix:${MARKUP}`] },
  },
  routes: [
    { match: { path_prefix: '/many' }, pool: 'many' },
    { match: { path_prefix: '/old' }, pool: 'old' },
    { pool: 'app' },
  ],
};

async function launchDaemon() {
  const folder = mkdtempSync(join(tmpdir(), 'sidestep-browser-'));
  writeFileSync(join(folder, 'sidestep.yaml'), JSON.stringify(config));
  const child = spawn(process.env.SIDESTEP, ['run', '--config', join(folder, 'sidestep.yaml')], {
    env: { ...process.env, RUNTIME_DIRECTORY: folder, XDG_STATE_HOME: folder },
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  const exited = once(child, 'exit').finally(() => rmSync(folder, { recursive: true }));
  const stop = () => {
    child.kill();
    return exited;
  };
  let log = '';
  for await (const line of createInterface(child.stderr)) {
    log += `${line}\n`;
    if (line !== 'ready') continue;
    const port = /listening on .*:(\d+)/.exec(log)[1];
    return { port, url: /dashboard at (\S+)/.exec(log)[1], stop };
  }
  throw new Error(`the daemon did not start:\n${log}`);
}

// Not `fetch`, which would percent-encode the markup.
async function send(port, path) {
  const [response] = await once(get({ host: '127.0.0.1', port, path }), 'response');
  await once(response.resume(), 'end');
}

const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const column = (page, number) => page.locator(`#backends td:nth-child(${number})`).allTextContents();

test('the dashboard', async (t) => {
  const daemon = await launchDaemon();
  t.after(daemon.stop);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (sent) => sent.url().startsWith(daemon.url) || problems.push(sent.url()));
  page.setDefaultTimeout(60_000);
  await page.goto(daemon.url);

  await t.test('draws traffic, latency and errors as they come', async () => {
    await shows(page, '#link', 'live');
    await shows(page, '#endpoints', 'None is known to block');
    for (const path of ['/', '/', '/?status=404', '/old']) await send(daemon.port, path);
    await shows(page, '#tile-traffic', '4 in all');
    await shows(page, '#tile-errors', '1 in all');
    await shows(page, '#errors', 'unreachable: 1');
    for (const line of ['#traffic .line.bad', '#traffic .line.warn', '#latency .line.good']) {
      await page.waitForSelector(line, { state: 'attached' });
    }
    await page.locator('#traffic svg').hover();
    await shows(page, '#traffic .tip', '5xx: ');
  });

  await t.test('finds one backend among a thousand, and shows its name as text', async () => {
    await shows(page, '#backends tbody tr:first-child', `${MARKUP}down`);
    assert.equal(await page.locator('main img, main b').count(), 0);
    await shows(page, '#backends .note', 'Showing 50 of 1,003 backends');
    await page.click('#more');
    assert.equal((await column(page, 2)).length, 200);
    await page.fill('#filter', 'many n987.');
    assert.match((await column(page, 2)).join(' '), /^\S+n987\.sock$/);
    await page.fill('#filter', '');
    await page.getByRole('button', { name: 'Pool' }).click();
    assert.deepEqual((await column(page, 1)).slice(0, 3), ['app', 'app', 'many']);
    await page.getByRole('button', { name: 'Pool' }).click();
    assert.equal((await column(page, 1))[0], 'old');
    await page.selectOption('#pool', 'app');
    await shows(page, '#tile-backends', 'of 2');
    assert.deepEqual(await column(page, 1), ['app', 'app']);
  });

  await t.test('blames the endpoint that blocks', async () => {
    const blamed = page.locator('#timeline .stall.blame-0');
    for (let round = 0; round < 40 && (await blamed.count()) === 0; round += 1) {
      await send(daemon.port, `/reports/${MARKUP}${round}/export?block=400`);
      await pause(100);
    }
    await page.click('#pause');
    await shows(page, '#link', 'paused');
    assert.equal(await page.locator('#endpoints td').first().textContent(), ENDPOINT);
    await shows(page, '#latest td', ENDPOINT);
    await blamed.first().hover();
    await shows(page, '#timeline .tip', ENDPOINT);
    await page.click('#pause');
    await shows(page, '#link', 'live');
  });

  await t.test('follows the colour scheme, and fits a phone', async () => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    assert.notEqual(await background(), light);
    await page.setViewportSize({ width: 380, height: 800 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= 380);
  });

  await t.test('has loaded nothing from elsewhere, and broken no rule', () => {
    assert.deepEqual(problems, []);
  });

  await t.test('says so when the daemon has gone', async () => {
    await daemon.stop();
    await shows(page, '#warning', 'has not answered since');
  });
});
