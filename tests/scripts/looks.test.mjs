import assert from "node:assert/strict";
import { test } from "node:test";
import { lookOf, withLook, withMove } from "../../static/looks.js";

const names = ["a", "a=1", "b"];

test("a group's name replaces only its own, even among names with an equals sign", () => {
  const first = withLook({}, "rename", names, "a=1", "One");
  const both = withLook(first, "rename", names, "a", "Plain");
  assert.deepEqual(both, { rename: ["a=1=One", "a=Plain"] });
  const looks = names.map((name) => lookOf(both, "rename", names, name));
  assert.deepEqual(looks, ["Plain", "One", ""]);
  assert.deepEqual(withLook(both, "rename", names, "a", " "), first);
});

test("a group moves by one place, and stops at the ends", () => {
  assert.deepEqual(withMove(names, "b", -1).group_order, ["a", "b", "a=1"]);
  assert.deepEqual(withMove(names, "a", -1).group_order, names);
  assert.deepEqual(withMove(names, "b", 1).group_order, names);
});
