// Uses what the unit's sandbox could take from Node: its compilers, /proc/stat and netlink.
const http = require('node:http');
const os = require('node:os');

new WebAssembly.Module(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0));
if (os.cpus().length === 0 || !os.networkInterfaces().lo) throw new Error('the system is hidden');

http
  .createServer((request, response) => {
    if (request.url !== '/slow') return response.end(`pid ${process.pid}\n`);
    console.log('a slow request began');
    setTimeout(() => response.end('slow\n'), 3000);
  })
  .listen(process.env.PORT, process.env.HOST);
