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
  return { contender, from, to, all, counts, cpuMs, measured: all.filter(({ due }) => due >= from) };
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

// Runs every contender of the rows, `parallel` at a time, and keeps what `summarise` makes of
// each. Returns a function from a row to its summaries, which throws if a trial could not run.
export async function runTrials(rows, { parallel, contenders, summarise }) {
  const batches = [];
  for (const row of rows) {
    for (const contender of contenders(row)) {
      const last = batches.at(-1);
      const shares = last && !row.alone && !last[0].row.alone;
      if (!shares || last.length >= (options.parallel ?? parallel)) batches.push([]);
      batches.at(-1).push({ row, contender });
    }
  }
  const outcomes = new Map(rows.map((row) => [row, []]));
  for (const batch of batches) {
    for (const [i, { value, reason }] of (await runTogether(batch)).entries()) {
      const { row } = batch[i];
      outcomes.get(row).push(reason ?? summarise(value, row));
    }
  }
  return (row) => {
    const error = outcomes.get(row).find((outcome) => outcome instanceof Error);
    if (error) throw error;
    return outcomes.get(row);
  };
}
