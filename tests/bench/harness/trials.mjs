// A trial is one contender with Node backends of its own under seeded arrivals. Backends that
// block with Atomics.wait use little CPU, so several trials can share the same seconds.
import { startProxy } from '../proxies/start.mjs';
import { startApp } from './backends.mjs';
import { Load } from './load.mjs';
import { cpuNanoseconds, now } from './machine.mjs';
import { options } from './options.mjs';
import { stopAll } from './processes.mjs';
import { progress } from './report.mjs';

const warmUpMs = 3000;
// Keeps the same arrival from reaching every trial in the same instant.
const staggerMs = 23;

async function setUp({ row, contender }, seed) {
  const apps = await Promise.all(
    Array.from({ length: row.backends }, (_, i) => startApp({ ...row.app, seed: 1000 * seed + i })),
  );
  const proxy = await startProxy({ ...contender, backends: apps.map(({ port }) => port) });
  return { row, contender, apps, proxy, seed };
}

async function drive({ row, contender, apps, proxy, seed }, start) {
  const from = start + warmUpMs;
  const to = from + 1000 * (options.seconds ?? 20);
  for (const app of apps) app.begin({ start, from, to });
  const plan = { mode: 'open', port: proxy.port, numbered: true, kinds: row.kinds, seed };
  const times = { start_ms: start, duration_ms: to - start, grace_ms: 15_000 };
  const all = await new Load({ ...plan, ...times, ...contender.plan }).requests();
  const counts = await Promise.all(apps.map((app) => app.counts()));
  const cpuMs = cpuNanoseconds(proxy.program.processes()) / 1e6;
  return { from, to, all, counts, cpuMs, measured: all.filter(({ due }) => due >= from) };
}

async function runTogether(trials, seed) {
  progress(trials.map(({ row, contender }) => `${row.name}/${contender.name}`).join(', '));
  const stages = await Promise.allSettled(trials.map((trial) => setUp(trial, seed)));
  const start = now() + 300;
  const runs = await Promise.allSettled(
    stages.map(({ value, reason }, i) =>
      value ? drive(value, start + i * staggerMs) : Promise.reject(reason),
    ),
  );
  await stopAll();
  return runs;
}

// Trials that stand the same amount of company share batches.
function batch(trials, parallel) {
  const batches = [];
  for (const trial of trials) {
    const size = trial.row.alone ? 1 : (options.parallel ?? parallel(trial));
    const open = batches.find((one) => one.size === size && one.trials.length < size);
    if (open) open.trials.push(trial);
    else batches.push({ size, trials: [trial] });
  }
  return batches.map((one) => one.trials);
}

async function runRound(trials, parallel, seed) {
  for (const together of batch(trials, parallel)) {
    for (const [i, { value, reason }] of (await runTogether(together, seed)).entries()) {
      if (reason) together[i].error = reason;
      else together[i].runs.push(value);
    }
  }
}

// A group of rows that are made of trials. `summarise` reduces a trial's runs to its figures, and
// `report` makes a row's lines and checks from those of its contenders. A row runs again, with
// other arrivals, while `again` says so of it and its figures, and `rounds` remain.
export function trialGroup({ contenders, parallel, summarise, report, again, rounds, ...group }) {
  const trials = new Map();
  const errorOf = (row) => trials.get(row).find(({ error }) => error)?.error;
  const figuresOf = (row) => trials.get(row).map(summarise);
  return {
    ...group,
    async prepare(rows) {
      for (const row of rows) {
        trials.set(
          row,
          contenders(row).map((contender) => ({ row, contender, runs: [] })),
        );
      }
      for (let round = 0, left = rows; round < (options.rounds ?? rounds); round++) {
        await runRound(
          left.flatMap((row) => trials.get(row)),
          parallel,
          options.seed + round,
        );
        left = left.filter((row) => !errorOf(row) && again(row, figuresOf(row)));
      }
    },
    measure(row) {
      if (errorOf(row)) throw errorOf(row);
      const figures = figuresOf(row);
      return { ...report(figures, row), figures };
    },
  };
}
