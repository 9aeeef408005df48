// Runs the benchmarks that docs/benchmarks.md describes.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { changes } from './groups/changes.mjs';
import { cpu } from './groups/cpu.mjs';
import { faults } from './groups/faults.mjs';
import { harm } from './groups/harm.mjs';
import { memory } from './groups/memory.mjs';
import { samples } from './groups/samples.mjs';
import { stalls } from './groups/stalls.mjs';
import { stallChart } from './harness/chart.mjs';
import { describeMachine } from './harness/machine.mjs';
import { options, root, usage } from './harness/options.mjs';
import { stopAll } from './harness/processes.mjs';
import { check, markdown, progress } from './harness/report.mjs';

// A group has `rows`, and `measure(row)` gives a row's { lines, checks, figures }. Its optional
// `prepare(rows)` comes first, for work that rows share.
const groups = [cpu, memory, faults, changes, samples, stalls, harm];

// A word picks a group, a row, or the rows whose names go on from it after a hyphen.
function select(words) {
  const picks = (word, group, { name }) => word === group.name || `${name}-`.startsWith(`${word}-`);
  for (const word of words) {
    if (groups.some((group) => group.rows.some((row) => picks(word, group, row)))) continue;
    console.error(`There is no row or group "${word}"; --list names them.`);
    process.exit(2);
  }
  const wanted = (group, row) => !words.length || words.some((word) => picks(word, group, row));
  return groups
    .map((group) => ({ ...group, rows: group.rows.filter((row) => wanted(group, row)) }))
    .filter((group) => group.rows.length > 0);
}

async function measureRow(group, row) {
  progress(`${group.name}: ${row.name}`);
  try {
    return { name: row.name, ...(await group.measure(row)) };
  } catch (error) {
    progress(error.stack);
    const reason = error.message.split('\n')[0];
    return { name: row.name, lines: [], checks: [check('the row runs', reason, 'yes', false)] };
  } finally {
    await stopAll();
  }
}

async function measureGroup(group) {
  const began = Date.now();
  await group.prepare?.(group.rows);
  const rows = [];
  for (const row of group.rows) rows.push(await measureRow(group, row));
  return { name: group.name, title: group.title, seconds: (Date.now() - began) / 1000, rows };
}

async function measureAll(selected) {
  const folder = join(root, 'build/bench');
  mkdirSync(folder, { recursive: true });
  const stem = join(folder, new Date().toISOString().replace(/:|\.\d+Z/g, ''));
  const results = { machine: describeMachine(), options, groups: [] };
  let report = `${results.machine}\n`;
  console.log(report);
  for (const group of selected) {
    results.groups.push(await measureGroup(group));
    const section = markdown(results.groups.at(-1));
    console.log(section);
    report += `\n${section}`;
    writeFileSync(`${stem}.json`, JSON.stringify(results, null, 1));
    writeFileSync(`${stem}.md`, report);
  }
  const rows = results.groups.flatMap((group) => group.rows);
  if (options.chart) writeFileSync(options.chart, stallChart(rows));
  const checks = rows.flatMap((row) => row.checks);
  const missed = checks.filter(({ met }) => !met).length;
  console.log(`${checks.length - missed} of ${checks.length} targets met. Saved in ${stem}.json`);
  process.exitCode = missed > 0 ? 1 : 0;
}

if (options.help) {
  console.log(usage);
} else if (options.list) {
  for (const group of select(options.rows)) {
    console.log(`${group.name}: ${group.title}`);
    for (const row of group.rows) console.log(`  ${row.name.padEnd(30)}${row.title}`);
  }
} else {
  await measureAll(select(options.rows));
}
