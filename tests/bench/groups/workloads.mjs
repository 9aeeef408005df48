// The CPU rows. Each has an `origin`, a `request` and a `plan` for the load, a `fixedRate` at which
// latency is taken, and `contenders`. With `lead`, sidestep must serve that many times the better
// peer's requests for each CPU second; without, each contender must cost within 10% of the first.
import { proxyCpu } from '../harness/machine.mjs';
import { rivals } from '../proxies/start.mjs';

const KiB = 1024;
const MiB = 1024 * KiB;

const relay = { name: 'relay', program: 'relay' };

// Buffers that take a whole body, or a good part of it, in one read.
const buffers = (size) => ({
  nginx: {
    directives: ['proxy_buffering off', `proxy_buffer_size ${size}`, `proxy_buffers 4 ${size}`],
  },
  haproxy: { global: [`tune.bufsize ${size}`] },
});
const splice = (way) => ({ global: [`tune.pipesize ${MiB}`], defaults: [`option splice-${way}`] });

const tls = { tls: true };
const http2 = { ...tls, protocol: 'http2', connections: 16, streams: 16 };
const large = { origin: { size: MiB }, fixedRate: 400 };

const againstPeers = [
  {
    name: 'plain',
    title: '1 KiB keep-alive responses, 128 connections',
    contenders: [...rivals(), relay],
    lead: 1.25,
    nearFloor: { cost: 1.12, lead: 1.2 }, // Within this cost of the relay, a smaller lead will do.
  },
  {
    name: 'bodies',
    title: '24 KB responses, 700 connections',
    origin: { size: 24_000 },
    plan: { connections: 700 },
    contenders: [...rivals(buffers(32 * KiB)), relay],
    lead: 1.5,
  },
  {
    name: 'download',
    title: '1 MiB responses',
    ...large,
    plan: { connections: 16 },
    contenders: [...rivals({ ...buffers(256 * KiB), haproxy: splice('response') }), relay],
    lead: 1.1,
  },
  {
    name: 'upload',
    title: '1 MiB uploads',
    request: { method: 'POST', upload: MiB },
    plan: { connections: 16 },
    fixedRate: 400,
    contenders: [
      ...rivals({
        nginx: { directives: ['client_body_buffer_size 256k'] },
        haproxy: splice('request'),
      }),
      relay,
    ],
    lead: 1.1,
  },
  {
    name: 'connect',
    title: 'A new connection for each request',
    plan: { keep_alive: false, connections: 64 },
    fixedRate: 2000,
    contenders: rivals({
      nginx: { listen: 'deferred' },
      haproxy: { defaults: ['option tcp-smart-accept'] },
    }),
    lead: 1.15,
  },
  {
    name: 'chunked',
    title: 'Responses of four 1 KiB chunks',
    origin: { framing: 'chunked', size: 4 * KiB },
    contenders: [...rivals({ nginx: buffers(16 * KiB).nginx }), relay],
    lead: 1,
  },
  {
    name: 'post',
    title: '512-byte POSTs',
    request: { method: 'POST', upload: 512 },
    contenders: [...rivals(), relay],
    lead: 1,
  },
  {
    name: 'websocket',
    title: '120-byte WebSocket messages, each answered',
    plan: { protocol: 'websocket' },
    contenders: [...rivals(), relay],
    lead: 1,
  },
  {
    name: 'grpc',
    title: 'Unary gRPC, 16 connections of 16 streams',
    origin: { framing: 'grpc' },
    request: {
      method: 'POST',
      path: '/bench.Store/Get',
      headers: { 'content-type': 'application/grpc', te: 'trailers' },
      upload: 64,
      expect: 5 + KiB,
    },
    plan: { ...http2, tls: false, protocol: 'grpc' },
    contenders: rivals(),
    lead: 1,
  },
  { name: 'tls-small', title: '1 KiB over TLS', plan: tls, contenders: rivals(), lead: 1.2 },
  {
    name: 'tls-large',
    title: '1 MiB over TLS',
    ...large,
    plan: { ...tls, connections: 16 },
    contenders: rivals({ ...buffers(256 * KiB), haproxy: buffers(64 * KiB).haproxy }),
    lead: 1,
  },
  {
    name: 'tls-handshake',
    title: 'A full handshake for each request (ECDSA P-256, X25519)',
    plan: { ...tls, keep_alive: false, connections: 32 },
    fixedRate: 400,
    contenders: rivals(),
    lead: 1,
  },
  {
    name: 'http2-small',
    title: '1 KiB over HTTP/2 and TLS, 16 connections of 16 streams',
    plan: http2,
    contenders: rivals(),
    lead: 1.2,
  },
  {
    name: 'http2-large',
    title: '1 MiB over HTTP/2 and TLS, 4 connections of 4 streams',
    ...large,
    plan: { ...http2, connections: 4, streams: 4 },
    contenders: rivals({
      nginx: { directives: [...buffers(256 * KiB).nginx.directives, 'http2_chunk_size 16k'] },
    }),
    lead: 1,
  },
  {
    name: 'log',
    title: '1 KiB with the access log on, beside the buffered log of nginx',
    contenders: ['sidestep', 'nginx'].map((name) => ({ name, program: name, log: true })),
    lead: 1,
  },
];

const ours = (name, setup) => ({ name, program: 'sidestep', ...setup });

// The request matches none of these, so it must get past them all.
const routes = Array.from({ length: 999 }, (_, i) => ({
  match: i % 2 ? { path_prefix: `/api/section${i}` } : { host: `site${i}.example` },
  pool: 'app',
}));

const againstItself = [
  {
    name: 'policies',
    title: 'Each policy, over four backends',
    origin: { ports: 4 },
    contenders: [
      ours('least-loaded'),
      ours('round-robin', { pool: { policy: 'round-robin' } }),
      ours('random', { pool: { policy: 'random' } }),
      ours('sticky', { pool: { policy: 'sticky' }, returningUsers: 8 }),
      ours('hash', { pool: { policy: 'hash', hash_by: 'path' } }),
      ours('avoid_stalls: false', { pool: { avoid_stalls: false } }),
    ],
  },
  {
    name: 'scale',
    title: '1,000 routes; 1,000 backends',
    origin: { ports: 1000 },
    contenders: [
      ours('one of each', { backendCount: 1 }),
      ours('1,000 routes', { backendCount: 1, routes }),
      ours('1,000 backends'),
      // What a thousand sockets that are out of the CPU's cache cost another proxy.
      { name: 'haproxy, one backend', program: 'haproxy', backendCount: 1 },
      { name: 'haproxy, 1,000 backends', program: 'haproxy' },
    ],
  },
  {
    name: 'workers-pinned',
    title: 'Two workers on the CPU of one',
    contenders: [ours('one worker'), ours('two workers', { workers: 2 })],
  },
  {
    name: 'workers-free',
    title: 'Two workers, free to use any CPU',
    contenders: [
      ours('one worker', { cpu: undefined }),
      ours('two workers', { cpu: undefined, workers: 2 }),
      // What sharing the CPUs with the load costs another proxy.
      { name: 'haproxy, one thread', program: 'haproxy', cpu: undefined },
      { name: 'haproxy, two threads', program: 'haproxy', cpu: undefined, workers: 2 },
    ],
  },
];

export const workloads = [...againstPeers, ...againstItself].map((row) => {
  const origin = { size: KiB, ...row.origin };
  return {
    fixedRate: 5000,
    ...row,
    origin,
    plan: { protocol: 'http1', connections: 128, ...row.plan },
    request: { path: '/api/users/{id}', expect: origin.size, ...row.request },
    contenders: row.contenders.map((contender) => ({ cpu: proxyCpu, ...contender })),
  };
});
