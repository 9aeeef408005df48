// The Node backend of the stall rows. `x-work: WAIT,BLOCK` makes a request wait on I/O and then
// block, each for that many milliseconds. The settings come as JSON:
//   burn     block by computing, rather than with Atomics.wait
//   threads  block on one of this many threads, rather than on the event loop
//   pause    freeze for `pause.ms` about every `pause.everyMs`, at times that `seed` picks
import { createHash } from 'node:crypto';
import diagnostics from 'node:diagnostics_channel';
import http from 'node:http';

import { blockFor, burnFor, threadPool } from './blocking.mjs';

const settings = JSON.parse(process.argv[2]);
const now = () => Number(process.hrtime.bigint()) / 1e6;
const offload = settings.threads && (await threadPool(settings.threads));
const block = settings.burn ? burnFor : blockFor;
const body = JSON.stringify({ name: 'x'.repeat(500) });
const counts = { numbers: [], probes: 0 };
let counted = { from: Infinity };

function serve(request, response) {
  const [waitMs, blockMs] = (request.headers['x-work'] ?? '0,0').split(',').map(Number);
  if ('x-number' in request.headers) counts.numbers.push(Number(request.headers['x-number']));
  const answer = () => response.end(body);
  const compute = () => {
    if (blockMs > 0 && offload) return offload(blockMs, answer);
    if (blockMs > 0) block(blockMs);
    return answer();
  };
  const begin = () => (waitMs > 0 ? setTimeout(compute, waitMs) : compute());
  if (request.method === 'POST') request.resume().on('end', begin);
  else begin();
}

// Node answers a probe by itself. Listening here leaves that as it is.
diagnostics.subscribe('http.server.request.start', ({ request }) => {
  if (request.url !== '/.well-known/sidestep-probe') return;
  if (now() >= counted.from && now() < counted.to) counts.probes++;
});

function schedulePauses({ start, to }, { ms, everyMs }) {
  const random = (n) => createHash('sha1').update(`${settings.seed} ${n}`).digest()[0] / 255;
  for (let n = 0, at = start; (at += everyMs * (0.5 + random(n))) < to; n++) {
    setTimeout(block, at - now(), ms);
  }
}

process.on('message', ({ begin, report }) => {
  if (report) return process.send(counts);
  counted = begin;
  return settings.pause && schedulePauses(begin, settings.pause);
});
process.on('disconnect', () => process.exit());

const server = http.createServer(serve);
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () =>
  console.error(`ports ${server.address().port}`),
);
