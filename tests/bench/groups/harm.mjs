// Traffic where steering has little to gain, beside plain least-connections balancing.
import {
  describeFailures,
  failures,
  latencies,
  servedBetween,
  succeeded,
} from '../harness/load.mjs';
import { chosen } from '../harness/options.mjs';
import { atLeast, atMost, figure, together } from '../harness/report.mjs';
import { mean, quantile, ratioMargin, sum } from '../harness/statistics.mjs';
import { trialGroup } from '../harness/trials.mjs';
import { isOurs, isPeer } from '../proxies/start.mjs';
import { scenarios } from './harm-scenarios.mjs';

const contenders = () =>
  chosen([
    { name: 'sidestep', program: 'sidestep' },
    { name: 'haproxy leastconn', program: 'haproxy', balance: 'leastconn' },
  ]);

const limit = 1.1;
const leastThroughput = 0.97;

// Both contenders get the same arrivals, so these totals can be compared in pairs.
function latencyByTenth({ from, to, measured }) {
  const totals = new Array(10).fill(0);
  for (const { due, ended } of measured.filter(succeeded)) {
    totals[Math.floor((10 * (due - from)) / (to - from))] += ended - due;
  }
  return totals;
}

function summarise({ contender, runs }) {
  const all = runs.flatMap((run) => run.all);
  const served = latencies(runs.flatMap(({ measured }) => measured.filter(succeeded)));
  const seconds = sum(runs.map(({ from, to }) => to - from)) / 1000;
  return {
    contender,
    seconds,
    mean: mean(served),
    p99: quantile(served, 0.99),
    tenths: runs.flatMap(latencyByTenth),
    rate: sum(runs.map((run) => servedBetween(run.all, run.from, run.to))) / seconds,
    failed: failures(all).length,
    failures: describeFailures(all),
  };
}

function compare(figures) {
  const [ours, peer] = [figures.find(isOurs), figures.find(isPeer)];
  if (!ours || !peer) return undefined;
  return {
    ours,
    peer,
    ratio: ours.mean / peer.mean,
    margin: ratioMargin(ours.tenths, peer.tenths),
  };
}

function judge({ ours, peer, ratio, margin }) {
  const latency = atMost('mean latency, against leastconn', ratio, limit, 'x');
  latency.measured += ` ± ${margin.toFixed(2)}`;
  return together(
    latency,
    atLeast('throughput', ours.rate / peer.rate, leastThroughput, 'x'),
    atMost('failed', ours.failed, peer.failed),
  );
}

const line = (result) => ({
  Contender: result.contender.name,
  Seconds: figure(result.seconds),
  'Mean ms': figure(result.mean),
  'p99 ms': figure(result.p99),
  'Served/s': figure(result.rate),
  Failed: result.failures,
});

export const harm = trialGroup({
  name: 'harm',
  title: 'Do no harm',
  rows: scenarios,
  contenders,
  parallel: ({ row }) => row.parallel,
  summarise,
  rounds: 2,
  again(row, figures) {
    const pair = compare(figures);
    if (!pair) return false;
    // One long block across the end of a run moves its throughput by as much as this.
    const closeOnThroughput = Math.abs(pair.ours.rate / pair.peer.rate - leastThroughput) < 0.015;
    return closeOnThroughput || Math.abs(pair.ratio - limit) < pair.margin;
  },
  report(figures) {
    const pair = compare(figures);
    return { lines: figures.map(line), checks: pair ? [judge(pair)] : [] };
  },
});
