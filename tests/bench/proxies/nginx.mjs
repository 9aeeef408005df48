// Its own settings: `balance` is a directive for the upstream, `listen` an option for the
// listener, and `directives` go in the location.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Program } from '../harness/processes.mjs';

function forwarding(protocol) {
  const module = protocol === 'grpc' ? 'grpc' : 'proxy';
  const headers = [
    'Host $http_host',
    'X-Forwarded-For $remote_addr',
    'X-Forwarded-Proto $scheme',
    'X-Forwarded-Host $http_host',
  ];
  if (protocol === 'websocket') headers.push('Upgrade $http_upgrade', 'Connection upgrade');
  else if (module === 'proxy') headers.push('Connection ""');
  return [
    `${module}_pass ${module === 'grpc' ? 'grpc' : 'http'}://app`,
    ...headers.map((header) => `${module}_set_header ${header}`),
  ];
}

function config(setup) {
  const { folder, port, backends, workers = 1, protocol, tls, log, connections } = setup;
  const lines = (directives) => directives.map((directive) => `${directive};`).join('\n');
  const http2 = protocol === 'http2' || protocol === 'grpc';
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  return `
daemon off;
pid ${folder}/nginx.pid;
error_log stderr crit;
worker_processes ${workers};
events { worker_connections ${Math.ceil(2.2 * connections)}; }
http {
  access_log ${log ? `${folder}/access.log combined buffer=64k flush=1s` : 'off'};
  ${lines(temporary.map((name) => `${name}_temp_path ${folder}/${name}`))}
  keepalive_requests 100000000;
  client_max_body_size 0;
  proxy_http_version 1.1;
  proxy_request_buffering off;
  proxy_max_temp_file_size 0;
  upstream app {
    ${lines(setup.balance ? [setup.balance] : [])}
    ${lines(backends.map((backend) => `server 127.0.0.1:${backend}`))}
    keepalive 1024;
    keepalive_requests 100000000;
    keepalive_timeout 4s;
  }
  server {
    listen 127.0.0.1:${port} backlog=4096 ${setup.listen ?? ''} ${tls ? 'ssl' : ''} ${http2 ? 'http2' : ''};
    ssl_protocols TLSv1.2 TLSv1.3;
    ${lines(tls ? [`ssl_certificate ${tls.cert}`, `ssl_certificate_key ${tls.key}`] : [])}
    location / {
      ${lines([...forwarding(protocol), ...(setup.directives ?? [])])}
    }
  }
}
`;
}

export async function startNginx(setup) {
  const file = join(setup.folder, 'nginx.conf');
  writeFileSync(file, config(setup));
  const program = new Program('nginx', ['-e', 'stderr', '-c', file], { cpu: setup.cpu });
  await program.listens(setup.port);
  return { program };
}
