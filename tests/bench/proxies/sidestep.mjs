// Its own settings: `pool` and `route` are merged into the one pool and the last route, and
// `routes` go before that. Everything else is the default.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { product } from '../harness/options.mjs';
import { Program } from '../harness/processes.mjs';

function config({ folder, port, backends, workers = 1, protocol, tls, log, pool, route, routes }) {
  return {
    workers,
    access_log: log ? join(folder, 'access.log') : undefined,
    listeners: [{ address: `127.0.0.1:${port}`, tls: tls ? { certificates: [tls] } : undefined }],
    pools: {
      app: {
        backends: backends?.map((backend) => `127.0.0.1:${backend}`),
        protocol: protocol === 'grpc' ? 'http2' : undefined,
        ...pool,
      },
    },
    routes: [...(routes ?? []), { pool: 'app', ...route }],
  };
}

export async function startSidestep(setup) {
  const file = join(setup.folder, 'sidestep.yaml');
  const configure = (changes) =>
    writeFileSync(file, JSON.stringify(config({ ...setup, ...changes }), null, 1));
  // Its sticky secret and control socket stay out of the user's own folders.
  const env = { XDG_STATE_HOME: setup.folder, XDG_RUNTIME_DIR: setup.folder };
  const run = (args, cpu) =>
    new Program(product('sidestep'), [...args, '--config', file], { cpu, env });

  configure();
  const program = run(['run'], setup.cpu);
  await program.logs(/\bready$/m);
  return { program, configure, command: (...args) => run(args).succeeds() };
}
