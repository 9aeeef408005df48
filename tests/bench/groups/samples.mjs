// The two sample backends, with nothing in front of them.
import { describeFailures, failures, latencies, Load, servedBetween } from '../harness/load.mjs';
import { cpuCount, now } from '../harness/machine.mjs';
import { product } from '../harness/options.mjs';
import { freePort, Program, scratchFolder, stopAll } from '../harness/processes.mjs';
import { atLeast, figure, none, together } from '../harness/report.mjs';
import { quantile, sum } from '../harness/statistics.mjs';

async function startSample(name, ...args) {
  const port = await freePort();
  const env = { XDG_STATE_HOME: scratchFolder() };
  await new Program(product(name), [`127.0.0.1:${port}`, ...args], { env }).listens(port);
  return port;
}

// Eight at all times.
function heavyLoad(port, n, duration_ms) {
  const kinds = [{ path: `/blocker?n=${n}` }];
  return new Load({ port, connections: 8, kinds, duration_ms, grace_ms: 30_000 }).requests();
}

async function homeLatency(name) {
  const port = await startSample(name);
  const plan = { mode: 'open', port, kinds: [{ rate: 200 }], duration_ms: 3000, grace_ms: 30_000 };
  const [heavy, home] = await Promise.all([heavyLoad(port, 38, 3000), new Load(plan).requests()]);
  await stopAll();
  return { name, p99: quantile(latencies(home), 0.99), requests: [...heavy, ...home] };
}

async function homePage() {
  const results = [await homeLatency('sidestep-blocking'), await homeLatency('sidestep-worker')];
  const [blocking, worker] = results;
  const failed = sum(results.map(({ requests }) => failures(requests).length));
  const gain = atLeast('p99, blocking against worker', blocking.p99 / worker.p99, 50, 'x');
  return {
    lines: results.map(({ name, p99, requests }) => ({
      Backend: name,
      'Home page p99': figure(p99, ' ms'),
      Failed: describeFailures(requests),
    })),
    checks: [together(gain, none('failed', failed))],
  };
}

async function speedUp() {
  const results = [];
  for (let threads = 1; threads <= Math.min(cpuCount, 8); threads++) {
    const port = await startSample('sidestep-worker', '--threads', threads);
    const start = now();
    const requests = await heavyLoad(port, 33, 2500);
    results.push({
      threads,
      requests,
      rate: servedBetween(requests, start + 500, start + 2500) / 2,
    });
    await stopAll();
  }
  const lines = results.map(({ threads, requests, rate }) => ({
    Threads: threads,
    'Heavy requests/s': figure(rate),
    'Speed-up': figure(rate / results[0].rate, 'x'),
    Failed: describeFailures(requests),
  }));
  return { lines, checks: [] };
}

const rows = [
  { name: 'home-page', title: 'The home page while eight heavy requests run', run: homePage },
  { name: 'speed-up', title: "The worker pool's speed-up for each thread", run: speedUp },
];

export const samples = {
  name: 'samples',
  title: 'The sample backends',
  rows,
  measure: (row) => row.run(),
};
