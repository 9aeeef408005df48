// Backends that die under load, and more load than they can take.
import { setTimeout as sleep } from 'node:timers/promises';

import { startApp, startOrigin, work } from '../harness/backends.mjs';
import {
  describeFailures,
  failures,
  latencies,
  Load,
  servedBetween,
  succeeded,
} from '../harness/load.mjs';
import { now } from '../harness/machine.mjs';
import { chosen } from '../harness/options.mjs';
import { stopAll } from '../harness/processes.mjs';
import { atLeast, atMost, figure, none } from '../harness/report.mjs';
import { quantile } from '../harness/statistics.mjs';
import { isOurs, rivals, startProxy, startSpawning } from '../proxies/start.mjs';

async function killUnderLoad(contender, port, victims) {
  const load = new Load({ port, connections: 128, kinds: [{}] });
  for (const { pid } of victims) {
    await sleep(700);
    process.kill(pid, 'SIGKILL');
  }
  await sleep(700);
  const requests = await load.finish();
  const lost = failures(requests).filter(({ outcome }) => outcome !== 'cut');
  return {
    contender,
    line: { Requests: figure(requests.length), Failed: describeFailures(requests) },
    checks: [none('failed before their response began', lost.length)],
  };
}

async function killBackends(contender) {
  const origins = await Promise.all([startOrigin(), startOrigin(), startOrigin()]);
  const { port } = await startProxy({ ...contender, backends: origins.flatMap((o) => o.ports) });
  const victims = origins.slice(1).map(({ program }) => program.child);
  return killUnderLoad(contender, port, victims);
}

async function killInstance(contender) {
  const { program, port } = await startSpawning(3);
  const victim = program.processes().find(({ name }) => name.startsWith('sidestep-block'));
  return killUnderLoad(contender, port, [victim]);
}

const overloadKind = { path: '/api/search', headers: work({ block: 10 }) };

// Requests a second that the backends serve with nothing in front of them.
async function capacityOf(backends) {
  const start = now();
  const plan = { connections: 4, duration_ms: 2000, kinds: [overloadKind] };
  const runs = await Promise.all(backends.map((port) => new Load({ ...plan, port }).requests()));
  return servedBetween(runs.flat(), start + 500, start + 2000) / 1.5;
}

async function overload(contender) {
  const apps = await Promise.all([startApp(), startApp(), startApp(), startApp()]);
  const backends = apps.map(({ port }) => port);
  const capacity = await capacityOf(backends);
  const { port } = await startProxy({ ...contender, backends });
  const start = now();
  const kinds = [{ ...overloadKind, rate: 2 * capacity }];
  const requests = await new Load({ mode: 'open', port, kinds, duration_ms: 7000 }).requests();

  const prompt = requests.filter(({ due, ended }) => ended - due < 1000);
  const useful = (100 * servedBetween(prompt, start + 2000, start + 7000)) / 5 / capacity;
  const refusal = quantile(latencies(failures(requests)), 0.99);
  const unrefused = failures(requests).filter(({ outcome }) => outcome !== 503);
  const line = {
    Capacity: figure(capacity, '/s'),
    'Served within 1 s': figure(useful, '% of capacity'),
    'p99 served': figure(quantile(latencies(requests.filter(succeeded)), 0.99), ' ms'),
    'p99 refused': figure(refusal, ' ms'),
    Refused: describeFailures(requests),
  };
  const checks = [
    atLeast('useful throughput', useful, 90, '%'),
    atMost('p99 of a refusal', refusal, 500, ' ms'),
    none('failed other than with 503', unrefused.length),
  ];
  return { contender, line, checks };
}

const rows = [
  {
    name: 'kill-backends',
    title: 'Two of three backends killed in turn under full GET load',
    run: killBackends,
    contenders: rivals({
      haproxy: {
        defaults: ['retry-on all-retryable-errors', 'option redispatch 1'],
        server: 'check observe layer4 error-limit 1 on-error mark-down',
      },
    }),
  },
  {
    name: 'kill-instance',
    title: 'One of three spawned instances killed under full GET load',
    run: killInstance,
    contenders: [{ name: 'sidestep', program: 'sidestep' }],
  },
  {
    name: 'overload',
    title: 'Twice the capacity of four backends, capped at 4 in flight and a wait of 250 ms',
    run: overload,
    // nginx has no queue.
    contenders: rivals({
      sidestep: { pool: { max_in_flight: 4, queue_timeout: '250ms' } },
      haproxy: { balance: 'leastconn', server: 'maxconn 4', defaults: ['timeout queue 250ms'] },
    }).filter(({ program }) => program !== 'nginx'),
  },
];

async function measure(row) {
  const results = [];
  for (const contender of chosen(row.contenders)) {
    results.push(await row.run(contender));
    await stopAll();
  }
  return {
    lines: results.map(({ contender, line }) => ({ Contender: contender.name, ...line })),
    checks: results.find(isOurs)?.checks ?? [],
  };
}

export const faults = { name: 'faults', title: 'Faults and overload', rows, measure };
