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

function summarise({ contender, from, to, all, measured }) {
  const served = measured.filter(succeeded);
  const tenth = ({ due }) => Math.floor((10 * (due - from)) / (to - from));
  return {
    contender,
    mean: mean(latencies(served)),
    p99: quantile(latencies(served), 0.99),
    // Both contenders get the same arrivals, so these totals can be compared in pairs.
    tenths: Array.from({ length: 10 }, (_, i) =>
      sum(latencies(served.filter((r) => tenth(r) === i))),
    ),
    rate: (1000 * servedBetween(all, from, to)) / (to - from),
    failed: failures(all).length,
    failures: describeFailures(all),
  };
}

function judge(ours, peer) {
  const latency = atMost('mean latency, against leastconn', ours.mean / peer.mean, 1.1, 'x');
  latency.measured += ` ± ${ratioMargin(ours.tenths, peer.tenths).toFixed(2)}`;
  return together(
    latency,
    atLeast('throughput', ours.rate / peer.rate, 0.97, 'x'),
    atMost('failed', ours.failed, peer.failed),
  );
}

const line = (result) => ({
  Contender: result.contender.name,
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
  parallel: () => 16,
  summarise,
  report(figures) {
    const [ours, peer] = [figures.find(isOurs), figures.find(isPeer)];
    return { lines: figures.map(line), checks: ours && peer ? [judge(ours, peer)] : [] };
  },
});
