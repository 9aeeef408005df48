import grpc from '@grpc/grpc-js';
import { service } from './grpc-service.mjs';

const server = new grpc.Server();
server.addService(service, {
  shout: (call, done) => done(null, call.request.toUpperCase(), call.metadata),
  fail: (_, done) => done({ code: grpc.status.NOT_FOUND, details: 'no such word: café' }),
  spell: (call) => {
    for (const letter of call.request) call.write(letter);
    call.emit('error', { code: grpc.status.OUT_OF_RANGE, details: 'no more letters' });
  },
  join: (call, done) => {
    const words = [];
    call.on('data', (word) => words.push(word)).on('end', () => done(null, words.join(' ')));
  },
  chat: (call) => {
    let last;
    call.on('data', (word) => call.write((last = word)));
    call.on('cancelled', () => console.log(`cancelled after ${last}`));
  },
});
server.bindAsync('127.0.0.1:0', grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  console.log(`listening on 127.0.0.1:${port}`);
});
