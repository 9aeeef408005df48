// Reloads, upgrades and restarts under load, and how long a large config takes.
import { setTimeout as sleep } from 'node:timers/promises';

import { startOrigin } from '../harness/backends.mjs';
import { describeFailures, failures, Load } from '../harness/load.mjs';
import { descriptors, now, residentBytes } from '../harness/machine.mjs';
import { atMost, figure, none } from '../harness/report.mjs';
import { median } from '../harness/statistics.mjs';
import { startProxy, startSpawning } from '../proxies/start.mjs';

const MiB = 2 ** 20;
// Short, so that a daemon at rest holds no pooled connection and its descriptors can be counted.
const keepAlive = { keep_alive: '500ms' };

async function underLoad(proxy, count, change) {
  const plan = { port: proxy.port, kinds: [{}] };
  const loads = [
    new Load({ ...plan, connections: 64 }),
    new Load({ ...plan, connections: 16, keep_alive: false }),
  ];
  for (let i = 0; i < count; i++) {
    await sleep(30);
    await change(proxy, i);
  }
  await sleep(100);
  return (await Promise.all(loads.map((load) => load.finish()))).flat();
}

async function atRest({ program }) {
  const daemons = () => program.processes().filter(({ name }) => name === 'sidestep');
  await sleep(1600);
  return {
    processes: program.processes().length,
    memory: residentBytes(daemons()) / MiB,
    descriptors: descriptors(daemons()),
  };
}

async function repeat(proxy, count, change) {
  // The first few changes let pools and the allocator reach their working size.
  const first = await underLoad(proxy, 3, change);
  const before = await atRest(proxy);
  const requests = first.concat(await underLoad(proxy, count, change));
  const after = await atRest(proxy);
  const fromTo = (key) => `${figure(before[key])} → ${figure(after[key])}`;
  const line = {
    Changes: count,
    Requests: figure(requests.length),
    Failed: describeFailures(requests),
    'Resident MiB': fromTo('memory'),
    Descriptors: fromTo('descriptors'),
    Processes: fromTo('processes'),
  };
  // Checks and probes hold a descriptor now and then; a leak would hold one for each change.
  const checks = [
    none('failed requests', failures(requests).length),
    atMost('growth in memory', after.memory - before.memory, 1, ' MiB'),
    atMost('growth in descriptors', after.descriptors - before.descriptors, 4),
    none('processes left behind', after.processes - before.processes),
  ];
  return { lines: [line], checks, figures: { before, after } };
}

async function startOverOrigin() {
  const { ports } = await startOrigin({ ports: 3 });
  const proxy = await startProxy({
    program: 'sidestep',
    workers: 2,
    backends: ports,
    pool: keepAlive,
  });
  return { ...proxy, ports };
}

async function reloads() {
  const proxy = await startOverOrigin();
  const plan = { port: proxy.port, protocol: 'websocket', kinds: [{}] };
  const sockets = new Load({ ...plan, mode: 'hold', connections: 100 });
  await sockets.logs(/holding/);
  // Each reload takes a backend away or brings it back.
  const result = await repeat(proxy, 100, ({ configure, command, ports }, i) => {
    configure({ backends: ports.slice(i % 2) });
    return command('reload');
  });
  result.checks.push(none('WebSockets closed, of 100', failures(await sockets.finish()).length));
  return result;
}

async function upgrades() {
  return repeat(await startOverOrigin(), 20, ({ command }) => command('upgrade'));
}

async function restarts() {
  const proxy = await startSpawning(2, { workers: 2, pool: keepAlive });
  return repeat(proxy, 20, ({ command }) => command('restart', 'app'));
}

async function largeConfig() {
  const { ports } = await startOrigin({ ports: 10_000 });
  const times = { start: [], check: [], reload: [] };
  const timed = async (name, action) => {
    const began = now();
    const result = await action();
    times[name].push(now() - began);
    return result;
  };
  for (let round = 0; round < 3; round++) {
    const setup = { program: 'sidestep', workers: 2, backends: ports };
    const proxy = await timed('start', () => startProxy(setup));
    await timed('check', () => proxy.command('check'));
    proxy.configure({ backends: ports.slice(1) });
    await timed('reload', () => proxy.command('reload'));
    await proxy.program.stop();
  }
  const checks = Object.entries(times).map(([name, ms]) => atMost(name, median(ms), 1000, ' ms'));
  return { lines: [], checks, figures: times };
}

const rows = [
  { name: 'reloads', title: '100 reloads under full load, with WebSockets open', run: reloads },
  { name: 'upgrades', title: '20 upgrades under full load', run: upgrades },
  { name: 'restarts', title: '20 rolling restarts under full load', run: restarts },
  { name: 'large-config', title: 'Start, check and reload with 10,000 backends', run: largeConfig },
];

export const changes = {
  name: 'changes',
  title: 'Changes to a running daemon',
  rows,
  measure: (row) => row.run(),
};
