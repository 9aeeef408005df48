// Three ways to spend time on a request. The pool's threads run this file too.
import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';

const cell = new Int32Array(new SharedArrayBuffer(4));

// Stops the thread as computing would, but leaves the CPU to the other backends.
export function blockFor(ms) {
  Atomics.wait(cell, 0, 0, ms);
}

// Uses this much CPU time, however long that takes on a crowded machine.
export function burnFor(ms) {
  const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
  const before = process.cpuUsage();
  const usedMs = ({ user, system }) => (user + system) / 1000;
  while (usedMs(process.cpuUsage(before)) < ms) cell[0] = fibonacci(22);
}

// Returns a function that blocks the next free thread for `ms`, and then calls `done`.
export async function threadPool(size) {
  const idle = Array.from({ length: size }, () => new Worker(new URL(import.meta.url)));
  await Promise.all(idle.map((thread) => once(thread, 'online')));
  const waiting = [];
  function dispatch() {
    if (idle.length === 0 || waiting.length === 0) return;
    const thread = idle.pop();
    const { ms, done } = waiting.shift();
    thread.postMessage(ms);
    thread.once('message', () => {
      idle.push(thread);
      dispatch();
      done();
    });
  }
  return (ms, done) => {
    waiting.push({ ms, done });
    dispatch();
  };
}

if (!isMainThread) parentPort.on('message', (ms) => parentPort.postMessage(blockFor(ms)));
