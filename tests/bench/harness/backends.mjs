// What stands behind a proxy.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

import { tool } from './options.mjs';
import { Program } from './processes.mjs';

// The C++ tools name their ports in one line.
export async function portsOf(program) {
  const [, ports] = await program.logs(/^ports (.*)\n/m);
  return ports.split(' ').map(Number);
}

export async function startOrigin({ framing = 'length', size = 1024, ports = 1, cpu } = {}) {
  const program = new Program(tool('origin'), [framing, size, ports], { cpu });
  return { program, ports: await portsOf(program) };
}

// A real Node server: apps/server.mjs, which describes `settings`.
export async function startApp(settings = {}) {
  const script = fileURLToPath(new URL('../apps/server.mjs', import.meta.url));
  const program = new Program(process.execPath, [script, JSON.stringify(settings)], { ipc: true });
  const [port] = await portsOf(program);
  return {
    port,
    begin: (times) => program.child.send({ begin: times }),
    async counts() {
      program.child.send({ report: true });
      const [counts] = await once(program.child, 'message', {
        signal: AbortSignal.timeout(60_000),
      });
      return counts;
    },
  };
}

// The header that tells such a server what a request costs.
export const work = ({ wait = 0, block = 0 }) => ({ 'x-work': `${wait},${block}` });
