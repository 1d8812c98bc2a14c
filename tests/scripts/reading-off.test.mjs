/** From places on a figure to values: the read-out, and the ranges that zooming gives. */
import assert from "node:assert/strict";
import { test } from "node:test";
import "./page.mjs";
import { scaled } from "../../static/plot/gestures.js";
import { fractionOf, valueAt } from "../../static/plot/model.js";
import { windowed } from "../../static/plot/plot.js";
import { endsOf, readOut } from "../../static/plot/readout.js";
import { axis, line, panel } from "./figures.mjs";

test("the middle of a log axis is the geometric mean of its ends", () => {
  const log = axis(1, 100, { log: true });
  assert.deepEqual([valueAt(log, 0.5), fractionOf(log, 10)], [10, 0.5]);
});

test("the read-out interpolates each line, and leaves one out in its gap", () => {
  const layers = [line([0, 10], [0, 1], { name: "a" }), line([0, 4, 6, 10], [1, null, 1, 1], { name: "b" })];
  const wide = panel({ x: axis(0, 20), y: axis(0, 2), layers });
  assert.equal(readOut(wide, 0.25, null), "x 5.00 · a 0.500");
  assert.equal(readOut(wide, 0.4, null), "x 8.00 · a 0.800 · b 1.000");
});

test("the read-out of a heat map names the row, marks the end of the scale, and skips a blank cell", () => {
  const values = btoa(String.fromCharCode(127, 254, 0, 255));
  const scale = { label: "Rate", low: 0, high: 100 };
  const image = { type: "image", values, shape: [2, 2], x: [0, 20], y: [0, 2], scale, rows: ["u1", "u2"] };
  const map = panel({ x: axis(0, 20), y: axis(0, 2, { label: "Unit" }), layers: [image] });
  assert.equal(readOut(map, 0.25, 0.25), "x 5.00 · Unit u1 · Rate 50");
  assert.equal(readOut(map, 0.75, 0.25), "x 15.00 · Unit u1 · Rate ≥ 100");
  assert.equal(readOut(map, 0.75, 0.75), "x 15.00 · Unit u2");
});

test("the ends of an axis are given as they would be typed", () => {
  const newYear = Date.UTC(2024, 0, 1) / 1000;
  assert.deepEqual(endsOf(axis(0.123456, 4.987654)), [0.123, 4.988]);
  assert.deepEqual(endsOf(axis(0, 366, { calendar: [newYear, 86400, true] })), ["2024-01-01", "2025-01-01"]);
  assert.deepEqual(endsOf(axis(-1800, 108000, { calendar: [0, 1, false] })), ["-00:30", "30:00"]);
});

test("zooming keeps the value under the pointer in its place", () => {
  assert.deepEqual(windowed(axis(0, 8), scaled(0.5, 0.25).x, [0, 8], 100), [1, 5]);
});

test("moving stops at the end of the content, and only zooming out from there goes past it", () => {
  assert.deepEqual(windowed(axis(2, 6), [1, 2], [0, 8], 100), [4, 8]);
  assert.deepEqual(windowed(axis(2, 6), scaled(4).x, [0, 8], 100), [0, 8]);
  assert.deepEqual(windowed(axis(0, 8), scaled(2).x, [0, 8], 100), [-4, 12]);
  assert.deepEqual(windowed(axis(0, 8), scaled(2).x, [0, 8], 1), [0, 8]);
});

test("zooming stops before floats run out of digits", () => {
  assert.equal(windowed(axis(1e9, 1e9 + 1), scaled(1e-4).x, [0, 2e9], 100), null);
});
