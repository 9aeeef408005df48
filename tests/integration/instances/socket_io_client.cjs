// Connects several clients, and prints which instance each met by polling and after its upgrade.

const { once } = require('node:events');
const { io } = require('socket.io-client');

async function visit(options) {
  // `withCredentials` has it keep cookies, as a browser does.
  const socket = io(process.argv[2], {
    forceNew: true,
    reconnection: false,
    withCredentials: true,
    ...options,
  });
  socket.on('connect_error', (error) => {
    throw error;
  });
  await once(socket, 'connect');
  const met = new Set([await socket.emitWithAck('who')]);
  const { engine } = socket.io;
  if (options.upgrade && engine.transport.name !== 'websocket') await once(engine, 'upgrade');
  for (let i = 0; i < 5; i += 1) met.add(await socket.emitWithAck('who'));
  console.log(engine.transport.name, [...met].join('+'));
  socket.close();
}

for (let i = 0; i < 12; i += 1) visit({ upgrade: i % 2 === 0 });
