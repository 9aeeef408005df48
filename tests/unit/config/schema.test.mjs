// Editors must accept the shipped configs, and flag the mistakes that a schema can see.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import test from 'node:test';

import Ajv from 'ajv';
import { parse } from 'yaml';

const conf = new URL('../../../conf/', import.meta.url);
const read = (name) => readFileSync(new URL(name, conf), 'utf8');
const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read('sidestep.schema.json')));
const isValid = (text) => validate(parse(text, { merge: true }));

test('the shipped configs fit the schema', () => {
  const names = readdirSync(conf).filter((name) => name.endsWith('.yaml'));
  assert.ok(names.length > 0);
  for (const name of names) {
    assert.ok(isValid(read(name)), `${name}: ${JSON.stringify(validate.errors)}`);
  }
});

test('mistakes do not', () => {
  const withPool = (keys) => `{listeners: 80, routes: {pool: a}, pools: {a: {backends: 1, ${keys}}}}`;
  assert.ok(isValid(withPool('keep_alive: 5s')));
  for (const keys of ['keep_alive: 5', 'polcy: hash', 'policy: x', 'spawn: {command: a}']) {
    assert.ok(!isValid(withPool(keys)), keys);
  }
});
