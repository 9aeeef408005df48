// A backend that blocks its event loop for `?block=` milliseconds, and answers with `?status=`.

import { createServer } from 'node:http';

const nobodyWakes = new Int32Array(new SharedArrayBuffer(4));

createServer((request, response) => {
  const query = new URLSearchParams(request.url.split('?')[1]);
  Atomics.wait(nobodyWakes, 0, 0, Number(query.get('block')));
  response.writeHead(Number(query.get('status') ?? 200)).end('done');
}).listen(process.env.PORT, '127.0.0.1');
