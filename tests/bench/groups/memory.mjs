// Resident memory for idle connections, and under backpressure.
import { setTimeout as sleep } from 'node:timers/promises';

import { startTransfer } from '../apps/transfer.mjs';
import { startOrigin } from '../harness/backends.mjs';
import { describeFailures, failures, Load } from '../harness/load.mjs';
import { residentBytes } from '../harness/machine.mjs';
import { chosen } from '../harness/options.mjs';
import { stopAll } from '../harness/processes.mjs';
import { atMost, figure, none, together } from '../harness/report.mjs';
import { least } from '../harness/statistics.mjs';
import { isOurs, isPeer, rivals, startProxy } from '../proxies/start.mjs';

const MiB = 2 ** 20;
const GiB = 2 ** 30;

async function hold(plan) {
  const load = new Load({ ...plan, mode: 'hold', kinds: [{ expect: 1024 }] });
  await load.logs(/holding/);
  await sleep(200);
  return load;
}

async function idleCost(contender, { plan }) {
  const { ports } = await startOrigin();
  const setup = { ...contender, ...plan, connections: plan.connections + 100, backends: ports };
  const { program, port } = await startProxy(setup);
  // The first few connections pay for code and pools that are not a connection's cost.
  await (await hold({ ...plan, port, connections: 16 })).finish();
  const before = residentBytes(program.processes());
  const load = await hold({ ...plan, port });
  const total = residentBytes(program.processes());
  const requests = await load.finish();
  const each = (total - before) / plan.connections;
  const line = {
    Contender: contender.name,
    'Bytes a connection': figure(each),
    'Resident in all': figure(total / MiB, ' MiB'),
    Failed: describeFailures(requests),
  };
  return { contender, each, total, failed: failures(requests).length, line };
}

function judgeIdle(ours, peers, { limit }) {
  const peer = least(peers, ({ each }) => each);
  const checks = [
    limit && atMost('bytes a connection', ours.each, limit),
    peer && atMost(`memory, against ${peer.contender.name}`, ours.each / peer.each, 1, 'x'),
  ];
  return checks.filter(Boolean).map((one) => together(one, none('failed', ours.failed)));
}

async function backpressureCost(contender, { way }) {
  const transfer = await startTransfer();
  const { program, port } = await startProxy({ ...contender, backends: [transfer.port] });
  await transfer[way](port, 64 * 1024, 0);
  const processes = program.processes();
  const before = residentBytes(processes);
  let growth = 0;
  const sample = () => (growth = Math.max(growth, residentBytes(processes) - before));
  const sampler = setInterval(sample, 20);
  const arrived = await transfer[way](port, GiB, 1000).finally(() => clearInterval(sampler));
  const line = {
    Contender: contender.name,
    'Peak growth': figure(growth / MiB, ' MiB'),
    'Bytes that arrived intact': figure(arrived),
  };
  return { contender, growth, arrived, line };
}

function judgeBackpressure({ growth, arrived }) {
  return [together(atMost('growth', growth / MiB, 4, ' MiB'), none('bytes lost', GiB - arrived))];
}

const idle = { cost: idleCost, judge: judgeIdle };
const backpressure = { cost: backpressureCost, judge: judgeBackpressure };

const rows = [
  {
    name: 'idle-http',
    title: '10,000 idle keep-alive connections',
    ...idle,
    plan: { connections: 10_000 },
    limit: 400,
  },
  {
    name: 'idle-websocket',
    title: '5,000 idle WebSockets',
    ...idle,
    plan: { connections: 5000, protocol: 'websocket' },
  },
  {
    name: 'idle-tls',
    title: '2,000 idle TLS connections',
    ...idle,
    plan: { connections: 2000, tls: true },
  },
  {
    name: 'stopped-reader',
    title: '1 GiB to a reader that stops',
    ...backpressure,
    way: 'download',
  },
  {
    name: 'stopped-backend',
    title: '1 GiB to a backend that stops',
    ...backpressure,
    way: 'upload',
  },
];

async function measure(row) {
  const figures = [];
  for (const contender of chosen(rivals())) {
    figures.push(await row.cost(contender, row));
    await stopAll();
  }
  const ours = figures.find(isOurs);
  const checks = ours ? row.judge(ours, figures.filter(isPeer), row) : [];
  return { lines: figures.map(({ line }) => line), checks, figures };
}

export const memory = { name: 'memory', title: 'Memory', rows, measure };
