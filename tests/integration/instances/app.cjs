// An ordinary Express and Socket.IO app, with a few ways to misbehave.

const { spawn } = require('node:child_process');
const { existsSync } = require('node:fs');
const express = require('express');
const { Server } = require('socket.io');

const { PORT, HOST, SIDESTEP_INSTANCE, VERSION, SICK_WHILE } = process.env;
const app = express();
const held = [];

app.use((request, response, next) => {
  response.set({ 'X-Instance': SIDESTEP_INSTANCE, 'X-Pid': process.pid, 'X-Version': VERSION });
  next();
});
app.get('/', (request, response) => response.send('hello'));
app.get('/health', (request, response) =>
  response.sendStatus(existsSync(SICK_WHILE ?? '') ? 500 : 200),
);
app.post('/freeze', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
// Answers when the process gets SIGUSR2.
app.get('/hold', (request, response) => {
  held.push(response);
  response.flushHeaders();
});
app.get('/deafen', (request, response) => {
  setInterval(() => {}, 1000);
  request.socket.server.close();
  response.set('Connection', 'close').end();
});
app.get('/detach', (request, response) => {
  response.send(String(spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).pid));
});
app.get('/linger', (request, response) => {
  process.on('SIGTERM', () => console.log('ignoring SIGTERM'));
  response.end();
});
app.get('/tidy', (request, response) => {
  process.on('SIGTERM', () =>
    setTimeout(() => process.stdout.write('tidied up\n', () => process.exit()), 200),
  );
  response.end();
});
process.on('SIGUSR2', () => held.forEach((response) => response.end('released')));

new Server(app.listen(PORT, HOST)).on('connection', (socket) => {
  socket.on('who', (answer) => answer(SIDESTEP_INSTANCE));
});
