// What the kernel says of this machine and of the processes on it.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import os from 'node:os';

import { sum } from './statistics.mjs';

// Debian keeps both peers in /usr/sbin, which only root has on its path.
process.env.PATH += ':/usr/sbin';

const allowed = /Cpus_allowed_list:\s*(.*)/.exec(readFileSync('/proc/self/status', 'utf8'))[1];
const ranges = allowed.split(',').map((range) => range.split('-').map(Number));
export const cpuCount = sum(ranges.map((range) => range.at(-1) - range[0] + 1));
export const loadCpu = ranges[0][0];
export const proxyCpu = ranges.at(-1).at(-1);

// Milliseconds on the monotonic clock, which bench-load reads too.
export const now = () => Number(process.hrtime.bigint()) / 1e6;

export function describeMachine() {
  const version = (program) => {
    const { stdout, stderr } = spawnSync(program, ['-v']);
    return /\d+\.\d+\.\d+/.exec(`${stdout}${stderr}`)?.[0];
  };
  return (
    `${cpuCount} CPUs (${os.cpus()[0].model}), Linux ${os.release()}, nginx ${version('nginx')}, ` +
    `HAProxy ${version('haproxy')}, Node ${process.versions.node}.`
  );
}

// A process or thread can end between being listed and being read.
function unlessGone(read) {
  try {
    return read();
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return undefined;
    throw error;
  }
}
const read = (path) => unlessGone(() => readFileSync(`/proc/${path}`, 'utf8')) ?? '';
const list = (path) => unlessGone(() => readdirSync(`/proc/${path}`)) ?? [];

// The live processes in the session that `leader` began, and their descendants.
export function family(leader) {
  const all = list('')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => /^(\d+) \((.*)\) [^Z] (\d+) \d+ (\d+)/.exec(read(`${pid}/stat`)))
    .filter(Boolean)
    .map(([, pid, name, parent, session]) => ({ pid: +pid, name, parent: +parent, session }));
  const members = new Set(all.filter(({ session }) => Number(session) === leader));
  for (const { pid } of members) {
    for (const other of all) if (other.parent === pid) members.add(other);
  }
  return [...members];
}

// Each of these sums over a list of processes.

export function cpuNanoseconds(processes) {
  const threads = processes.flatMap(({ pid }) => list(`${pid}/task`).map((id) => [pid, id]));
  return sum(threads.map(([pid, id]) => Number(read(`${pid}/task/${id}/schedstat`).split(' ')[0])));
}

export function residentBytes(processes) {
  const kibibytes = ({ pid }) => Number(/^Rss:\s*(\d+)/m.exec(read(`${pid}/smaps_rollup`))?.[1]);
  return 1024 * sum(processes.map(kibibytes).filter(Boolean));
}

export const descriptors = (processes) => sum(processes.map(({ pid }) => list(`${pid}/fd`).length));
