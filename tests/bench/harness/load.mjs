// Runs bench-load and reads its records. tools/plan.hpp describes a plan.
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { options, tool } from './options.mjs';
import { Program, scratchFolder } from './processes.mjs';

// With Host, nine.
export const browserHeaders = {
  'user-agent':
    'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0 Safari/537.36',
  accept: 'text/html,application/xhtml+xml,application/xml;q=0.9,image/webp,*/*;q=0.8',
  'accept-language': 'en-US,en;q=0.9',
  'accept-encoding': 'gzip, deflate, br',
  referer: 'https://bench.example/products',
  cookie: 'session=8f14e45fceea167a5a36dedd4bea2543; theme=dark',
  'sec-fetch-mode': 'navigate',
  'sec-fetch-site': 'same-origin',
};

const outcomes = { '-1': 'unanswered', '-2': 'cut', '-3': 'wrong', '-4': 'timed out' };

export class Load extends Program {
  #file;

  constructor(plan, cpu) {
    const file = join(scratchFolder(), 'records');
    const stdout = openSync(file, 'w');
    const kinds = plan.kinds.map((kind) => ({
      ...kind,
      headers: { ...browserHeaders, ...kind.headers },
    }));
    const json = JSON.stringify({ seed: options.seed, duration_ms: 300_000, ...plan, kinds });
    super(tool('load'), [json], { cpu, stdout });
    closeSync(stdout);
    this.#file = file;
  }

  // Waits for the plan's end.
  async requests() {
    await this.succeeds();
    const fields = new Float64Array(new Uint8Array(readFileSync(this.#file)).buffer);
    rmSync(this.#file);
    return Array.from({ length: fields.length / 4 }, (_, i) => ({
      kind: fields[4 * i],
      outcome: outcomes[fields[4 * i + 1]] ?? fields[4 * i + 1],
      due: fields[4 * i + 2],
      ended: fields[4 * i + 3],
    }));
  }

  // Sends no more, and waits for what is in flight.
  finish() {
    this.signal('SIGTERM');
    return this.requests();
  }
}

export const succeeded = (request) => request.outcome === 200;
export const failures = (requests) => requests.filter((request) => !succeeded(request));
export const latencies = (requests) => requests.map(({ due, ended }) => ended - due);

export function servedBetween(requests, from, to) {
  return requests.filter((one) => succeeded(one) && one.ended >= from && one.ended < to).length;
}

// Such as "0" or "3 (502: 2, cut: 1)".
export function describeFailures(requests) {
  const counts = new Map();
  const failed = failures(requests);
  for (const { outcome } of failed) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  const kinds = [...counts].map(([outcome, count]) => `${outcome}: ${count}`);
  return failed.length === 0 ? '0' : `${failed.length} (${kinds.join(', ')})`;
}
