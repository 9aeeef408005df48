// The do-no-harm rows: every kind of traffic on every pool, at two utilisations. A traffic's
// `kinds` takes `busy`, how many event loops or threads it is to keep blocked on average.
// `parallel` keeps the trials that run together to about 3,000 requests a second.
import { work } from '../harness/backends.mjs';

const kind = (path, rate, cost, more) => ({ path, rate, headers: work(cost), ...more });
const blocking = (path, busy, cost) => kind(path, (1000 * busy) / cost.block, cost);

const users = '/api/users/{id}';
const reports = '/api/reports/{id}/export';

function onePath(percent, block) {
  return {
    name: `path${percent}`,
    title: `one path, of which ${percent}% block ${block} ms`,
    kinds(busy) {
      const heavy = blocking(users, busy, { block });
      return [heavy, kind(users, heavy.rate * (100 / percent - 1), { wait: 5 })];
    },
  };
}

// The same requests, shared among eight clients.
const fromMany = (one) =>
  Array.from({ length: 8 }, (_, i) => ({ ...one, rate: one.rate / 8, from: `127.0.1.${i + 1}` }));

const traffics = [
  {
    name: 'ssr',
    parallel: 8,
    title: 'pages that wait 50 ms and render for 30, with three assets each',
    kinds(busy) {
      const page = blocking('/products/{id}', busy, { wait: 50, block: 30 });
      return [page, kind('/assets/{id}.js', 3 * page.rate, {})];
    },
  },
  { ...onePath(1, 500), parallel: 8 },
  onePath(10, 100),
  onePath(50, 50),
  {
    name: 'streams',
    title: 'heavy requests among long polls and slow uploads',
    kinds: (busy) => [
      blocking(reports, busy, { block: 100 }),
      kind(users, 60 * busy, { wait: 20 }),
      kind('/api/events', 2 * busy, { wait: 1500 }),
      kind('/api/files', busy, {}, { method: 'POST', upload: 200_000, upload_ms: 1000 }),
    ],
  },
  {
    name: 'poison',
    title: 'one client makes the light path block and the heavy one cheap, among random paths',
    kinds: (busy) => [
      ...[
        blocking(reports, 0.8 * busy, { block: 100 }),
        kind(users, 40 * busy, { wait: 20 }),
      ].flatMap(fromMany),
      ...[
        blocking(users, 0.2 * busy, { block: 100 }),
        kind(reports, 15 * busy, {}),
        kind('/{word}/{word}', 25 * busy, {}),
      ].map((one) => ({ ...one, from: '127.0.2.1' })),
    ],
  },
];

// In an order that gives each half about the same load, since the halves can run apart.
const pools = [
  { name: 'one', title: 'One backend', backends: 1 },
  { name: 'four', title: 'Four backends', backends: 4 },
  { name: 'two', title: 'Two backends', backends: 2 },
  { name: 'threaded', title: 'Two backends of two threads', backends: 2, app: { threads: 2 } },
];

export const scenarios = traffics.flatMap((traffic) =>
  pools.flatMap(({ name, title, backends, app }) =>
    [50, 85].map((percent) => ({
      name: `${traffic.name}-${name}-${percent}`,
      title: `${title} at ${percent}%: ${traffic.title}`,
      backends,
      app,
      parallel: traffic.parallel ?? 16,
      kinds: traffic.kinds((backends * (app?.threads ?? 1) * percent) / 100),
    })),
  ),
);
