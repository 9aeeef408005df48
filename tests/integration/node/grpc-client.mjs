// usage: grpc-client.mjs ADDRESS [CA_FILE]
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import { service } from './grpc-service.mjs';

const [address, ca] = process.argv.slice(2);
const Client = grpc.makeGenericClientConstructor(service, 'Words');
const client = new Client(
  `ipv4:${address}`,
  ca ? grpc.credentials.createSsl(readFileSync(ca)) : grpc.credentials.createInsecure(),
  { 'grpc.enable_http_proxy': 0, 'grpc.ssl_target_name_override': 'localhost' },
);
const call = (name, text) => promisify(client[name]).call(client, text);

// Unary, with metadata that comes back in the trailers.
const metadata = new grpc.Metadata();
metadata.set('trace-bin', Buffer.from([0, 255]));
const [status] = await once(
  client.shout('hi', metadata, () => {}),
  'status',
);
assert.equal(status.code, grpc.status.OK);
assert.deepEqual(status.metadata.get('trace-bin'), [Buffer.from([0, 255])]);

const words = Array.from({ length: 300 }, (_, n) => `word ${n}`).concat('x'.repeat(2_000_000));
assert.deepEqual(
  await Promise.all(words.map((word) => call('shout', word))),
  words.map((word) => word.toUpperCase()),
);

// A status in place of a response, and one after a stream.
await assert.rejects(call('fail', 'word'), {
  code: grpc.status.NOT_FOUND,
  details: 'no such word: café',
});
let letters = '';
const [error] = await once(
  client.spell('abc').on('data', (letter) => (letters += letter)),
  'error',
);
assert.deepEqual([letters, error.code], ['abc', grpc.status.OUT_OF_RANGE]);

const joined = await new Promise((resolve, reject) => {
  const stream = client.join((failure, text) => (failure ? reject(failure) : resolve(text)));
  stream.write('one');
  stream.end('two');
});
assert.equal(joined, 'one two');

// Both directions in turn, and then a cancellation for the server to report.
const chat = client.chat();
for (const word of ['ping', 'last']) {
  chat.write(word);
  assert.deepEqual(await once(chat, 'data'), [word]);
}
chat.cancel();
assert.equal((await once(chat, 'error'))[0].code, grpc.status.CANCELLED);

console.log('all calls done');
// Stay connected, so that only the cancellation can have reached the server.
setInterval(() => {}, 1000);
