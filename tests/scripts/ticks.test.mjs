import assert from "node:assert/strict";
import { test } from "node:test";
import { label, ticksOf } from "../../static/plot/ticks.js";
import { axis } from "./figures.mjs";

const labels = (along, count) => ticksOf(along, count).map(([, words]) => words);

for (const [value, step, words] of [
  [0.1 + 0.2, 0.1, "0.3"],
  [-2.5, 0.05, "−2.50"],
  [-1e-17, 0.1, "0"],
  [120000, 20000, "120000"],
  [2e9, 1e9, "2×10⁹"],
  [1e-7, 1e-7, "10⁻⁷"],
  [1700000001, 1, "1700000001"],
]) {
  test(`${value} in steps of ${step} is labelled ${words}`, () => assert.equal(label(value, step), words));
}

test("ticks are round, include the ends, and do not depend on the direction of the axis", () => {
  assert.deepEqual(labels(axis(0, 0.3), 3), ["0", "0.1", "0.2", "0.3"]);
  assert.deepEqual(labels(axis(97, 41), 3), ["60", "80"]);
});

test("at any scale and offset, ticks lie on the axis, near the number asked for, with distinct labels", () => {
  for (let exponent = -30; exponent <= 30; exponent++) {
    for (const offset of [-0.4, 0, 1e3, 1e9]) {
      const width = 3.7 * 10 ** exponent;
      const ticks = ticksOf(axis(offset * width, (offset + 1) * width), 6);
      assert.ok(ticks.length >= 3 && ticks.length <= 10, `${ticks}`);
      assert.ok(ticks.every(([value]) => Math.abs(value / width - offset - 0.5) < 0.501));
      assert.equal(new Set(ticks.map(([, words]) => words)).size, ticks.length);
    }
  }
});

test("a log axis has ticks within decades, at decades or at every few, as room allows", () => {
  assert.deepEqual(labels(axis(1, 100, { log: true }), 6), ["1", "2", "5", "10", "20", "50", "100"]);
  assert.deepEqual(labels(axis(1, 1e4, { log: true }), 4), ["1", "10", "100", "1000", "10000"]);
  assert.deepEqual(labels(axis(1, 1e30, { log: true }), 3), ["1", "10¹⁰", "10²⁰", "10³⁰"]);
  assert.deepEqual(labels(axis(10, 30, { log: true }), 2), ["10", "20", "30"]);
});

test("an axis keeps those of its own ticks that are in range, and one without length has none", () => {
  const ticks = ["Mon", "Tue", "Wed"].map((day, index) => [index, day]);
  assert.deepEqual(labels(axis(0.5, 2, { ticks }), 9), ["Tue", "Wed"]);
  assert.deepEqual(labels(axis(1, 1), 5), []);
});

test("a low panel has two ticks at least, so that its scale can be read", () => {
  for (let low = -1; low < 0; low += 0.07) {
    for (let high = 0.01; high < 2; high += 0.07) assert.ok(ticksOf(axis(low, high), 1).length >= 2, `${low} ${high}`);
  }
});
