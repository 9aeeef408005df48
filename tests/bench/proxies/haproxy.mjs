// Its own settings: `balance`; extra lines for `global` and `defaults`; `server`, options for each
// backend; `spare`, to use every backend anyway when all checks fail; and `heavyPath`, a pattern
// for the paths that get half of the backends to themselves.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Program } from '../harness/processes.mjs';

function pool(name, ports, { protocol, server = '', spare }) {
  const options = `${protocol === 'grpc' ? 'proto h2' : ''} ${server}`;
  return [
    `backend ${name}`,
    ...ports.map((port) => `server s${port} 127.0.0.1:${port} ${options}`),
    ...(spare ? ['option allbackups'] : []),
    ...(spare ? ports : []).map((port) => `server spare${port} 127.0.0.1:${port} backup`),
  ];
}

function pools(setup) {
  const { backends, heavyPath } = setup;
  if (!heavyPath) return pool('app', backends, setup);
  const half = backends.length / 2;
  return [
    `use_backend heavy if { path_reg ${heavyPath} }`,
    ...pool('app', backends.slice(0, half), setup),
    ...pool('heavy', backends.slice(half), setup),
  ];
}

function config(setup) {
  const { port, workers = 1, tls, connections, balance = 'roundrobin' } = setup;
  return `
global
nbthread ${workers}
maxconn ${connections}
# It wants two descriptors for each client, though idle ones need one.
no strict-limits
${(setup.global ?? []).join('\n')}

defaults
mode http
balance ${balance}
http-reuse always
timeout connect 5s
timeout client 60s
timeout server 60s
${(setup.defaults ?? []).join('\n')}

frontend site
bind 127.0.0.1:${port} ${tls ? `ssl crt ${tls.cert} alpn h2,http/1.1` : ''}
option forwardfor
http-request set-header X-Forwarded-Proto ${tls ? 'https' : 'http'}
http-request set-header X-Forwarded-Host %[req.hdr(host)]
default_backend app
${pools(setup).join('\n')}
`;
}

export async function startHaproxy(setup) {
  const file = join(setup.folder, 'haproxy.cfg');
  writeFileSync(file, config(setup));
  const program = new Program('haproxy', ['-db', '-f', file], { cpu: setup.cpu });
  await program.listens(setup.port);
  return { program };
}
