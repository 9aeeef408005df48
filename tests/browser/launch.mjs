// Starts what a browser test needs.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';

import { chromium } from 'playwright-core';

export function launchChromium() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = candidates.find(existsSync);
  if (!executablePath) throw new Error('chromium is not on PATH');
  return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}

// Runs the program in SIDESTEP, and waits for it to print an address.
export async function launchDemo() {
  const folder = mkdtempSync(join(tmpdir(), 'sidestep-browser-'));
  const child = spawn(process.env.SIDESTEP, ['demo'], {
    env: { ...process.env, XDG_RUNTIME_DIR: folder },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit').finally(() => rmSync(folder, { recursive: true }));
  const stop = () => {
    child.kill('SIGINT');
    return exited;
  };
  for await (const line of createInterface(child.stdout))
    return { url: /http:\S+/.exec(line)[0], stop };
  throw new Error('the demo did not start');
}
