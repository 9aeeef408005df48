// usage: browser-client.mjs URL
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

const browser = await chromium.launch({
  executablePath: String(execFileSync('sh', ['-c', 'command -v chromium'])).trim(),
  args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});
try {
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  await page.goto(process.argv[2]);
  const seen = await page.evaluate(async (url) => {
    const echoed = await (await fetch('/echo', { method: 'POST', body: 'posted' })).text();
    const greeting = await new Promise((resolve, reject) => {
      const socket = new WebSocket(url.replace('https', 'wss'));
      socket.onmessage = ({ data }) => resolve(data);
      socket.onerror = reject;
    });
    return [performance.getEntriesByType('navigation')[0].nextHopProtocol, echoed, greeting];
  }, process.argv[2]);
  console.log(...seen);
} finally {
  await browser.close();
}
