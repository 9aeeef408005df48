// Starts programs, waits for them, and sees that none outlives its row.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { family, now } from './machine.mjs';

const running = new Set();
const folders = new Set();

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'sidestep-bench-'));
  folders.add(folder);
  return folder;
}

export async function until(condition, what, timeoutMs = 20_000) {
  for (const deadline = now() + timeoutMs; now() < deadline; await sleep(5)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`timed out waiting for ${what}`);
}

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function accepts(port) {
  const socket = net.connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}

// A program in a session of its own, so that all it starts can be measured and ended with it.
export class Program {
  log = '';
  status = undefined;

  constructor(command, args, { cpu, stdout = 'ignore', ipc = false, env } = {}) {
    const pin = cpu === undefined ? [] : ['taskset', '-c', cpu];
    const [file, ...rest] = [...pin, command, ...args].map(String);
    this.name = basename(command);
    this.child = spawn(file, rest, {
      detached: true,
      stdio: ['ignore', stdout, 'pipe', ...(ipc ? ['ipc'] : [])],
      env: { ...process.env, ...env },
    });
    this.child.stderr.on('data', (text) => (this.log += text));
    // Comes once every process that shares its standard error has gone.
    this.ended = once(this.child, 'close')
      .then(([code, signal]) => code ?? signal)
      .catch((error) => error.message)
      .then((status) => {
        running.delete(this);
        this.status = status;
      });
    running.add(this);
  }

  processes() {
    return family(this.child.pid);
  }

  #failure() {
    return new Error(`${this.name} ended (${this.status}): ${this.log.trim().slice(-2000)}`);
  }

  #waitFor(condition, what) {
    const attempt = () => {
      if (this.status !== undefined) throw this.#failure();
      return condition();
    };
    return until(attempt, `${this.name} to ${what}`);
  }

  logs(pattern) {
    return this.#waitFor(() => pattern.exec(this.log), `log ${pattern}`);
  }

  listens(port) {
    return this.#waitFor(() => accepts(port), 'listen');
  }

  async succeeds() {
    await this.ended;
    if (this.status !== 0) throw this.#failure();
  }

  signal(name) {
    try {
      if (this.child.pid && this.status === undefined) process.kill(-this.child.pid, name);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }

  async stop() {
    this.signal('SIGTERM');
    const timer = setTimeout(() => this.signal('SIGKILL'), 2000);
    await this.ended;
    clearTimeout(timer);
  }
}

function removeFolders() {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  folders.clear();
}

export async function stopAll() {
  await Promise.all([...running].map((program) => program.stop()));
  removeFolders();
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130));
process.on('exit', () => {
  for (const program of running) program.signal('SIGKILL');
  removeFolders();
});
