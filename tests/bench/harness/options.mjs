import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

export const usage = `usage: ./run bench [OPTION...] [ROW|GROUP...]
  --list          name the groups and rows
  --only A,B      run only these programs or contenders: sidestep, nginx, haproxy, relay
  --seconds N     length of a CPU round (0.5), or of a stall or harm run after its warm-up (20)
  --rounds N      CPU rounds (7), or the most runs of a stall row (3) or a harm row (2)
  --parallel N    stall or harm contenders that run at the same moment
  --seed N        for the arrivals (1)
  --bin DIR       where sidestep and the sample backends are (build/bin)
  --chart FILE    draw the stall rows as an SVG`;

function parse() {
  const text = { type: 'string' };
  const flag = { type: 'boolean' };
  const numbers = { seconds: text, rounds: text, parallel: text, seed: text };
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { help: flag, list: flag, only: text, bin: text, chart: text, ...numbers },
  });
  for (const name of Object.keys(numbers).filter((key) => key in values)) {
    values[name] = Number(values[name]);
    if (!(values[name] > 0)) throw new Error(`--${name} takes a number above zero`);
  }
  const bin = resolve(values.bin ?? join(root, 'build/bin'));
  return { seed: 1, ...values, bin, only: values.only?.split(','), rows: positionals };
}

export const options = (() => {
  try {
    return parse();
  } catch (error) {
    console.error(`${error.message}\n${usage}`);
    return process.exit(2);
  }
})();

export const product = (name) => join(options.bin, name);
export const tool = (name) => join(root, 'build/bin', `bench-${name}`);

export function chosen(contenders) {
  const { only } = options;
  return contenders.filter((one) => !only || only.includes(one.program) || only.includes(one.name));
}
