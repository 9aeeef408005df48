// usage: http2-server.mjs MAX_STREAMS REQUESTS_PER_CONNECTION
// Ends each connection with GOAWAY after so many requests, as nginx and gRPC servers do.
import { createServer } from 'node:http2';

const [maxConcurrentStreams, lifetime] = process.argv.slice(2).map(Number);
const server = createServer({ settings: { maxConcurrentStreams } });
server.on('session', (session) => {
  let served = 0;
  session.on('stream', (stream) => {
    stream.on('error', () => {});
    stream.respond();
    // A wait, as for a database, so that streams pile up.
    setTimeout(() => stream.pipe(stream), 50);
    // Node 18's close() would also cut the streams that are still open.
    if (++served === lifetime) session.goaway();
  });
});
server.listen(0, '127.0.0.1', () => console.log(`listening on 127.0.0.1:${server.address().port}`));
