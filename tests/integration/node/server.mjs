// An ordinary Node server. It echoes bodies and WebSocket messages, and otherwise names its port.
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';

const server = createServer({ maxHeaderSize: 65536 }, (request, response) => {
  if (request.url === '/echo') request.pipe(response);
  else response.end(`port ${request.socket.localPort}\n`);
});
new WebSocketServer({ server, perMessageDeflate: true }).on('connection', (socket) => {
  socket.send('welcome');
  socket.on('message', (data) => socket.send(data));
});
server.listen(0, '127.0.0.1', () => console.log(`listening on 127.0.0.1:${server.address().port}`));
