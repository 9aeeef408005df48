// Tail latency when backends block, beside every way that the peers have to cope.
import { describeFailures, failures, latencies, succeeded } from '../harness/load.mjs';
import { chosen } from '../harness/options.mjs';
import { atLeast, atMost, figure, none, together } from '../harness/report.mjs';
import { least, median, quantile, sum } from '../harness/statistics.mjs';
import { trialGroup } from '../harness/trials.mjs';
import { isOurs, isPeer } from '../proxies/start.mjs';
import { scenarios } from './stall-scenarios.mjs';

const leastconn = { name: 'haproxy leastconn', program: 'haproxy', balance: 'leastconn' };
const leastConn = { name: 'nginx least_conn', program: 'nginx', balance: 'least_conn' };

const peers = [
  leastconn,
  leastConn,
  { name: 'nginx round-robin', program: 'nginx' },
  { ...leastconn, name: 'haproxy maxconn 1', server: 'maxconn 1', defaults: ['timeout queue 1s'] },
  {
    ...leastconn,
    name: 'haproxy 10 ms checks',
    server: 'check inter 10ms fall 1 rise 1',
    defaults: ['option httpchk GET /health'],
    spare: true,
  },
];

function variants({ rescue = false }) {
  const name = rescue ? 'sidestep rescue' : 'sidestep';
  const ours = { name, program: 'sidestep', route: { rescue } };
  return [
    ours,
    { ...ours, name: `${name} 2 workers`, workers: 2 },
    { ...ours, name: `${name} HTTP/2`, plan: { protocol: 'http2', connections: 16 } },
  ];
}

function contenders({ goals, heavyPath, alone }) {
  const ours = goals.flatMap(variants);
  if (alone) return chosen([ours[0], leastconn, leastConn]);
  const byHand = heavyPath ? [{ ...leastconn, name: 'haproxy routed by hand', heavyPath }] : [];
  return chosen([...ours, ...peers, ...byHand]);
}

function figuresOf(row, { from, to, all, measured, counts, cpuMs }) {
  const served = measured.filter(succeeded);
  const light = latencies(served.filter(({ kind }) => kind === 0));
  const heavy = latencies(served.filter(({ kind }) => row.kinds[kind].heavy));
  const runs = counts.flatMap(({ numbers }) => numbers);
  const distinct = new Set(runs).size;
  const percent = (count, whole) => (100 * count) / whole.length;
  return {
    p50: median(light),
    p99: quantile(light, 0.99),
    p999: quantile(light, 0.999),
    slow: percent(light.filter((ms) => ms > 100).length, light),
    heavyMedian: median(heavy),
    heavyP95: quantile(heavy, 0.95),
    neverRan: all.length - distinct,
    ranAgain: percent(runs.length - distinct, all),
    probes: percent(sum(counts.map(({ probes }) => probes)), measured),
    fiveProbesASecond: percent((5 * row.backends * (to - from)) / 1000, measured),
    micros: (1000 * cpuMs) / all.length,
  };
}

// Each figure is the median of the runs, except that any run's lost or repeated requests count.
function summarise({ row, contender, runs }) {
  const each = runs.map((run) => figuresOf(row, run));
  const values = (key) => each.map((figures) => figures[key]);
  const all = runs.flatMap((run) => run.all);
  return {
    ...Object.fromEntries(Object.keys(each[0]).map((key) => [key, median(values(key))])),
    contender,
    each,
    failed: failures(all).length,
    failures: describeFailures(all),
    neverRan: sum(values('neverRan')),
    ranAgain: Math.max(...values('ranAgain')),
  };
}

const metricNames = { p99: 'p99', p999: 'p99.9', slow: 'share over 100 ms' };

function conditions(ours, peer, row) {
  const heavy = (what, key, limit) => atMost(what, ours[key] / peer[key], limit, 'x');
  const compared = peer && row.kinds.some((kind) => kind.heavy);
  return [
    none('failed', ours.failed),
    none('never ran', ours.neverRan),
    atMost('ran again', ours.ranAgain, ours.contender.route.rescue ? 3 : 0, '%'),
    atMost('probes', ours.probes, Math.max(row.probePercent, ours.fiveProbesASecond), '%'),
    ...(compared
      ? [heavy('heavy median', 'heavyMedian', 1.15), heavy('heavy p95', 'heavyP95', 2)]
      : []),
  ];
}

function judge(ours, results, row) {
  const { name, route } = ours.contender;
  const { metric, gain } = row.goals.find(({ rescue = false }) => rescue === route.rescue);
  const unaided = results.filter((one) => isPeer(one) && !one.contender.heavyPath && !one.failed);
  const peer = gain && least(unaided, (one) => one[metric]);
  const [noFailure, ...others] = conditions(ours, peer, row);
  if (!peer) return together({ ...noFailure, what: `${name}: failed` }, ...others);
  const what = `${name}: ${metricNames[metric]}, gain over ${peer.contender.name}`;
  return together(atLeast(what, peer[metric] / ours[metric], gain, 'x'), noFailure, ...others);
}

const line = (result) => ({
  Contender: result.contender.name,
  'p50 ms': figure(result.p50),
  'p99 ms': figure(result.p99),
  'p99.9 ms': figure(result.p999),
  'Over 100 ms': figure(result.slow, '%'),
  'Heavy p50 ms': figure(result.heavyMedian),
  'Heavy p95 ms': figure(result.heavyP95),
  Probes: figure(result.probes, '%'),
  'Ran again': figure(result.ranAgain, '%'),
  'CPU µs': figure(result.micros),
  Failed: result.failures,
});

// The same for all: more company can exhaust a slow machine, and that would pass for a slow proxy.
const parallel = () => 2;

export const stalls = trialGroup({
  name: 'stalls',
  title: 'Latency of light requests when backends block',
  rows: scenarios,
  contenders,
  parallel,
  summarise,
  rounds: 3,
  again: (row) => row.chancy,
  report: (figures, row) => ({
    lines: figures.map(line),
    checks: figures.filter(isOurs).map((ours) => judge(ours, figures, row)),
  }),
});
