// The soak's backend: node backend.mjs PORT http1|http2 LEDGER
//
// It sends the body that a request's id and size stand for, unless the request names a fault. The
// ledger gets a line for each POST that arrives, and for each upload that is wrong but looks whole.
// After SIGUSR2, it talks nonsense to new connections for a moment.

import fs from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import net from 'node:net';

const [port, protocol, ledger] = process.argv.slice(2);
const nonsense = 'zz\x00\xff\r\nnot HTTP at all\r\n\r\n';
const ignore = () => {};

// The same as in traffic.cpp.
function bodyOf(id, size) {
  const body = Buffer.alloc(size, '.');
  for (let at = 0; at < size; at += 64) body.write(`${id} ${at}`, at);
  return body;
}

function answerOf(id) {
  return `HTTP/1.1 200 OK\r\nX-Id: ${id}\r\nContent-Length: 0\r\n\r\n`;
}

// Over HTTP/2, `request.stream` is set. Each of these comes in place of the rest of a response.
const faults = {
  reset: ({ stream, socket }) => (stream ? stream.destroy(new Error()) : socket.resetAndDestroy()),
  close: ({ stream, socket }) => (stream ? stream.session?.destroy() : socket.destroy()),
  nonsense: (request, isSized) =>
    request.stream || isSized ? faults.close(request) : request.socket.end(nonsense),
};

function respond(request, response) {
  const { 'x-id': id, 'x-size': size, 'x-fault': fault, 'x-when': when } = request.headers;
  if (when === 'before') return faults[fault](request, false);
  if (fault === 'twice' && !request.stream && size === '0') {
    return request.socket.write(answerOf(id) + answerOf('nobody'));
  }
  const body = bodyOf(id, Number(size));
  const half = body.length >> 1;
  const isSized = body.length % 2 === 0;
  response.writeHead(200, { 'x-id': id, ...(isSized && { 'content-length': body.length }) });
  if (when === 'amid') {
    return response.write(body.subarray(0, half), () => faults[fault](request, isSized));
  }
  response.write(body.subarray(0, half));
  response.end(body.subarray(half));
}

function serve(request, response) {
  const { 'x-id': id, 'x-upload': upload, 'x-fault': fault } = request.headers;
  request.on('error', ignore);
  response.on('error', ignore);
  if (!id) return response.end();
  if (request.method === 'POST') fs.appendFileSync(ledger, `POST ${id}\n`);
  if (fault === 'refuse') return response.writeHead(413, { 'x-id': id }).end();
  const pieces = [];
  request.on('data', (piece) => pieces.push(piece));
  request.on('end', () => {
    if (request.aborted || request.stream?.closed) return;
    if (!Buffer.concat(pieces).equals(bodyOf(id, Number(upload)))) {
      fs.appendFileSync(ledger, `damaged ${id}\n`);
    }
    respond(request, response);
  });
}

const server = (protocol === 'http2' ? http2 : http).createServer(serve);
server.on('upgrade', (request, socket) => {
  socket.write('HTTP/1.1 101 Go\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n');
  socket.pipe(socket);
});

let babbleUntil = 0;
process.on('SIGUSR2', () => (babbleUntil = Date.now() + 300));
net
  .createServer({ noDelay: true, allowHalfOpen: protocol === 'http1' }, (socket) => {
    socket.on('error', ignore);
    if (Date.now() < babbleUntil) socket.resume().end(nonsense);
    else server.emit('connection', socket);
  })
  .listen(Number(port), '127.0.0.1', () => console.log('listening'));
