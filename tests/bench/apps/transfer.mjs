// Both ends of a long transfer whose receiver stops for a while, and checks every byte.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

// A prime length, so that no lost or repeated buffer can leave the pattern in step.
const period = 1_000_003;
const pattern = randomBytes(period);
const twice = Buffer.concat([pattern, pattern]);

function* bytes(size) {
  for (let sent = 0; sent < size; sent += period) yield pattern.subarray(0, size - sent);
}

// Returns how many bytes were right.
async function receive(stream, stopMs) {
  await sleep(stopMs);
  let offset = 0;
  let intact = 0;
  for await (const piece of stream) {
    const at = offset % period;
    if (piece.equals(twice.subarray(at, at + piece.length))) intact += piece.length;
    offset += piece.length;
  }
  return intact;
}

async function serve(request, response) {
  const [, size, stopMs] = request.url.split('/').map(Number);
  if (request.method === 'PUT') return response.end(`${await receive(request, stopMs)}`);
  response.setHeader('content-length', size || 0);
  return Readable.from(bytes(size || 0)).pipe(response);
}

async function send(port, method, size, stopMs) {
  const upload = method === 'PUT' ? size : 0;
  const target = { host: '127.0.0.1', port, method, path: `/${size}/${stopMs}`, agent: false };
  const request = http.request({ ...target, headers: { 'content-length': upload } });
  Readable.from(bytes(upload)).pipe(request);
  const [response] = await once(request, 'response');
  return response;
}

export async function startTransfer() {
  const server = http.createServer((request, response) =>
    serve(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    port: server.address().port,
    download: async (port, size, stopMs) => receive(await send(port, 'GET', size, stopMs), stopMs),
    upload: async (port, size, stopMs) => Number(await text(await send(port, 'PUT', size, stopMs))),
  };
}
