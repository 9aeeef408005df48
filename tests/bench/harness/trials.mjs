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

async function setUp({ row, contender }) {
  const apps = await Promise.all(
    Array.from({ length: row.backends }, (_, i) =>
      startApp({ ...row.app, seed: 1000 * options.seed + i }),
    ),
  );
  const proxy = await startProxy({ ...contender, backends: apps.map(({ port }) => port) });
  return { row, contender, apps, proxy };
}

async function drive({ row, contender, apps, proxy }, start) {
  const from = start + warmUpMs;
  const to = from + 1000 * (options.seconds ?? 20);
  for (const app of apps) app.begin({ start, from, to });
  const plan = { mode: 'open', port: proxy.port, numbered: true, kinds: row.kinds };
  const times = { start_ms: start, duration_ms: to - start, grace_ms: 15_000 };
  const all = await new Load({ ...plan, ...times, ...contender.plan }).requests();
  const counts = await Promise.all(apps.map((app) => app.counts()));
  const cpuMs = cpuNanoseconds(proxy.program.processes()) / 1e6;
  return {
    contender,
    from,
    to,
    all,
    counts,
    cpuMs,
    measured: all.filter(({ due }) => due >= from),
  };
}

async function runTogether(trials) {
  progress(trials.map(({ row, contender }) => `${row.name}/${contender.name}`).join(', '));
  const stages = await Promise.allSettled(trials.map(setUp));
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

// A group of rows that are made of trials. `summarise` reduces a trial to its figures, and
// `report` makes a row's lines and checks from those of its contenders.
export function trialGroup({ contenders, parallel, summarise, report, ...group }) {
  let trials;
  return {
    ...group,
    async prepare(rows) {
      trials = rows.flatMap((row) => contenders(row).map((contender) => ({ row, contender })));
      for (const together of batch(trials, parallel)) {
        for (const [i, { value, reason }] of (await runTogether(together)).entries()) {
          together[i].error = reason;
          together[i].figures = value && summarise(value, together[i].row);
        }
      }
    },
    measure(row) {
      const own = trials.filter((trial) => trial.row === row);
      const broken = own.find(({ error }) => error);
      if (broken) throw broken.error;
      const figures = own.map((trial) => trial.figures);
      return { ...report(figures, row), figures };
    },
  };
}
