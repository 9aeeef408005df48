// Starts a contender. Its setup has `program`, `backends` (ports), and what applies of:
//   cpu          the one CPU that it may use
//   workers      1 unless given
//   protocol     of its clients: http1, http2, grpc or websocket
//   tls, log     whether it ends TLS, and writes an access log
//   connections  how many clients it must take
// Each program's file names the settings that are its own.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import { portsOf } from '../harness/backends.mjs';
import { product, tool } from '../harness/options.mjs';
import { freePort, Program, scratchFolder, until } from '../harness/processes.mjs';
import { startHaproxy } from './haproxy.mjs';
import { startNginx } from './nginx.mjs';
import { startSidestep } from './sidestep.mjs';

async function startRelay({ backends, cpu }) {
  const program = new Program(tool('relay'), [backends[0]], { cpu });
  return { program, port: (await portsOf(program))[0] };
}

// HAProxy looks for the key under the certificate's name.
function makeCertificate(folder) {
  const cert = join(folder, 'site.pem');
  const key = `${cert}.key`;
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90';
  const names = '-subj /CN=bench.example -addext subjectAltName=DNS:bench.example';
  const args = [...`${request} ${names}`.split(' '), '-out', cert, '-keyout', key];
  execFileSync('openssl', args, { stdio: 'pipe' });
  return { cert, key };
}

const starters = {
  sidestep: startSidestep,
  nginx: startNginx,
  haproxy: startHaproxy,
  relay: startRelay,
};

export async function startProxy(setup) {
  const folder = scratchFolder();
  const port = await freePort();
  const tls = setup.tls && makeCertificate(folder);
  const defaults = { protocol: 'http1', connections: 8000 };
  const started = await starters[setup.program]({ ...defaults, ...setup, folder, port, tls });
  return { port, ...started };
}

// sidestep over instances of the blocking sample that it spawns itself.
export async function startSpawning(instances, { pool, ...setup } = {}) {
  const spawn = { command: [product('sidestep-blocking')], instances };
  const proxy = await startProxy({ ...setup, program: 'sidestep', pool: { ...pool, spawn } });
  const seen = new Set();
  const everyInstanceAnswers = async () => {
    const response = await fetch(`http://127.0.0.1:${proxy.port}/health`);
    await response.arrayBuffer();
    if (response.ok) seen.add(response.headers.get('x-instance'));
    return seen.size === instances;
  };
  await until(everyInstanceAnswers, 'every instance to answer');
  return proxy;
}

// The three programs under their own names, each with its tuning for a row.
export function rivals(tuning = {}) {
  return ['sidestep', 'nginx', 'haproxy'].map((name) => ({ name, program: name, ...tuning[name] }));
}

export const isOurs = ({ contender }) => contender.program === 'sidestep';
export const isPeer = ({ contender }) => ['nginx', 'haproxy'].includes(contender.program);
