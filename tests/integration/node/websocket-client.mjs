// usage: websocket-client.mjs URL CA_FILE
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { WebSocket } from 'ws';

const socket = new WebSocket(process.argv[2], ['chat'], { ca: readFileSync(process.argv[3]) });
const messages = on(socket, 'message');
const receive = async () => (await messages.next()).value[0];

assert.equal(String(await receive()), 'welcome');
for (const size of [1, 70_000, 1_000_000]) {
  const bytes = randomBytes(size);
  socket.send(bytes);
  assert.ok(bytes.equals(await receive()));
}
socket.close(4000);
const [code] = await once(socket, 'close');
console.log(socket.protocol, socket.extensions, code);
