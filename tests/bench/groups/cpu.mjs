// The CPU time that a proxy spends on a request, in interleaved rounds.
import { setTimeout as sleep } from 'node:timers/promises';

import { startOrigin } from '../harness/backends.mjs';
import {
  browserHeaders,
  describeFailures,
  failures,
  latencies,
  Load,
  servedBetween,
} from '../harness/load.mjs';
import { cpuNanoseconds, loadCpu, now } from '../harness/machine.mjs';
import { chosen, options } from '../harness/options.mjs';
import { atLeast, atMost, figure, none, together } from '../harness/report.mjs';
import { least, median, quantile } from '../harness/statistics.mjs';
import { isOurs, isPeer, startProxy } from '../proxies/start.mjs';
import { workloads } from './workloads.mjs';

// A round is full load for its length, then a fixed rate for a share of that. Before each,
// connections get some time to open.
const warmUpMs = 150;
const primingMs = 50;
const fixedShare = 0.3;

async function withStickyCookie(request, port) {
  const response = await fetch(`http://127.0.0.1:${port}/`);
  await response.arrayBuffer();
  const [cookie] = response.headers.get('set-cookie').split(';');
  return { ...request, headers: { cookie: `${browserHeaders.cookie}; ${cookie}` } };
}

async function enter(contender, row, ports) {
  const { protocol, tls } = row.plan;
  const backends = ports.slice(0, contender.backendCount);
  const { program, port } = await startProxy({ ...contender, backends, protocol, tls });
  const users = Array.from({ length: contender.returningUsers ?? 0 }, () =>
    withStickyCookie(row.request, port),
  );
  const kinds = users.length > 0 ? await Promise.all(users) : [row.request];
  return { contender, program, plan: { ...row.plan, port, kinds }, rounds: [], failed: [] };
}

async function fullLoad({ program, plan }, ms) {
  const load = new Load(plan, loadCpu);
  const processes = program.processes();
  const sample = () => ({ at: now(), cpu: cpuNanoseconds(processes) });
  const before = await sleep(warmUpMs).then(sample);
  const after = await sleep(ms).then(sample);
  const requests = await load.finish();
  const served = servedBetween(requests, before.at, after.at);
  return {
    micros: (after.cpu - before.cpu) / 1000 / served,
    rate: (1000 * served) / (after.at - before.at),
    failed: failures(requests),
  };
}

async function fixedLoad({ plan }, rate, ms) {
  const kinds = plan.kinds.map((kind) => ({ ...kind, rate: rate / plan.kinds.length }));
  const times = { start_ms: now() + primingMs, duration_ms: ms * fixedShare };
  const load = new Load({ ...plan, mode: 'open', primed: 16, kinds, ...times }, loadCpu);
  const requests = await load.requests();
  const measured = requests.filter(({ due }) => due >= times.start_ms);
  return { p99: quantile(latencies(measured), 0.99), failed: failures(requests) };
}

async function playRound(entry, row, ms) {
  const full = await fullLoad(entry, ms);
  const fixed = await fixedLoad(entry, row.fixedRate, ms);
  entry.failed = entry.failed.concat(full.failed, fixed.failed);
  return { micros: full.micros, rate: full.rate, p99: fixed.p99 };
}

function summarise({ contender: { name, program }, rounds, failed }) {
  const middle = (key) => median(rounds.map((round) => round[key]));
  return {
    contender: { name, program },
    rounds,
    micros: middle('micros'),
    rate: middle('rate'),
    p99: middle('p99'),
    failed: failed.length,
    failures: describeFailures(failed),
  };
}

function judgeLead(row, results) {
  const ours = results.find(isOurs);
  const peer = least(results.filter(isPeer), ({ micros }) => micros);
  if (!ours || !peer) return [];
  const what = `requests a CPU second, against ${peer.contender.name}`;
  const floor = results.find(({ contender }) => contender.program === 'relay');
  const cost = ours.micros / floor?.micros;
  const target = cost <= row.nearFloor?.cost ? row.nearFloor.lead : row.lead;
  const lead = atLeast(what, peer.micros / ours.micros, target, 'x');
  if (floor) lead.measured += ` (${figure(cost, 'x')} the relay's CPU)`;
  return [together(lead, none('failed', ours.failed))];
}

function judgeVariants([first, ...others]) {
  return others.map(({ contender, micros, failed }) => {
    const what = `CPU of ${contender.name}, against ${first.contender.name}`;
    return together(
      atMost(what, micros / first.micros, 1.1, 'x'),
      none('failed', failed + first.failed),
    );
  });
}

function line(result, row) {
  const costs = result.rounds.map(({ micros }) => micros);
  return {
    Contender: result.contender.name,
    'CPU µs a request': figure(result.micros),
    Range: `${figure(Math.min(...costs))}–${figure(Math.max(...costs))}`,
    'Requests/s': figure(result.rate),
    'p99 at a fixed rate': `${figure(result.p99, ' ms')} at ${figure(row.fixedRate, '/s')}`,
    Failed: result.failures,
  };
}

async function measure(row) {
  const ms = 1000 * (options.seconds ?? 0.5);
  const { ports } = await startOrigin({ ...row.origin, cpu: loadCpu });
  const entries = await Promise.all(chosen(row.contenders).map((one) => enter(one, row, ports)));
  for (let round = 0; round < (options.rounds ?? 7); round++) {
    // Each round has another contender go first.
    for (const i of entries.keys()) {
      const entry = entries[(round + i) % entries.length];
      entry.rounds.push(await playRound(entry, row, ms));
    }
  }
  const figures = entries.map(summarise);
  return {
    lines: figures.map((result) => line(result, row)),
    checks: row.lead ? judgeLead(row, figures) : judgeVariants(figures.filter(isOurs)),
    figures,
  };
}

export const cpu = { name: 'cpu', title: 'CPU time for a request', rows: workloads, measure };
