import assert from "node:assert/strict";
import { test } from "node:test";
import "./page.mjs";
import { moved } from "../../static/plot/grips.js";
import { axis } from "./figures.mjs";

const baseline = { option: "baseline", label: "", low: -0.5, high: 0 };
const evoked = { option: "evoked", label: "", low: 0.1, high: 1 };
const ends = (grip, end, value) => {
  const { low, high } = moved([baseline, evoked], grip, end, value, axis(-0.5, 1));
  return [low, high];
};

test("an end moves to a round value", () => {
  assert.deepEqual(ends(evoked, "high", 0.30417), [0.1, 0.3]);
});

test("an end stops at the axis, at the other range and short of its own other end", () => {
  assert.deepEqual(ends(evoked, "high", 7), [0.1, 1]);
  assert.deepEqual(ends(evoked, "low", -0.3), [0, 1]);
  assert.deepEqual(ends(baseline, "high", 0.6), [-0.5, 0.1]);
  assert.deepEqual(ends(baseline, "low", 0.6), [-0.01, 0]);
});
