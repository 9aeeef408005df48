// The stall rows. The first kind of request is the light one. Each goal names a `metric` of their
// latency and the `gain` over the best peer that sidestep must reach, with or without `rescue`.
// A `chancy` row turns on the few moments when every backend is blocked, so it runs on three seeds.
import { work } from '../harness/backends.mjs';

const light = (wait = 20) => ({ path: '/api/users/{id}', rate: 1000, headers: work({ wait }) });
const heavy = (path, wait = 0) => ({
  path,
  rate: 4,
  headers: work({ wait, block: 300 }),
  heavy: true,
});
const report = '/api/reports/{id}/export';

export const scenarios = [
  {
    name: 'blocker',
    title: 'Light requests answer at once; heavy is /blocker',
    kinds: [light(0), heavy('/blocker')],
    heavyPath: '^/blocker',
    goals: [{ metric: 'p99', gain: 20 }],
  },
  {
    name: 'mixed',
    title: `Light requests wait 20 ms; heavy is ${report}`,
    kinds: [light(), heavy(report)],
    heavyPath: '/export$',
    goals: [{ metric: 'p99', gain: 10 }],
  },
  {
    name: 'late',
    title: 'As mixed, but heavy waits 15 ms and then blocks',
    kinds: [light(), heavy(report, 15)],
    heavyPath: '/export$',
    goals: [{ metric: 'p99', gain: 10 }],
  },
  {
    name: 'hidden',
    title: "Heavy has the light requests' path",
    kinds: [light(), heavy(light().path)],
    chancy: true,
    goals: [
      { metric: 'slow', gain: 1.5 },
      { metric: 'slow', gain: 4, rescue: true },
    ],
  },
  {
    name: 'late-hidden',
    title: 'Hidden and late, with rescue',
    kinds: [light(), heavy(light().path, 15)],
    goals: [{ metric: 'slow', gain: 1, rescue: true }],
  },
  {
    name: 'pauses',
    title: 'Each backend freezes 200 ms about every 2 s, with rescue',
    kinds: [light()],
    chancy: true,
    app: { pause: { ms: 200, everyMs: 2000 } },
    goals: [{ metric: 'p999', gain: 3, rescue: true }],
  },
  {
    name: 'calm',
    title: 'Nothing blocks; 20 long polls a second, of 1.5 s',
    kinds: [light(), { path: '/api/events', rate: 20, headers: work({ wait: 1500 }) }],
    probePercent: 2,
    goals: [{ metric: 'p99', gain: 1 / 1.1 }],
  },
  {
    name: 'burn',
    title: 'As mixed, but heavy really burns 300 ms of CPU',
    kinds: [light(), heavy(report)],
    app: { burn: true },
    alone: true,
    goals: [{ metric: 'p99' }],
  },
].map((row) => ({ backends: 4, probePercent: 15, ...row }));
