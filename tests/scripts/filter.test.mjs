import assert from "node:assert/strict";
import { test } from "node:test";
import { replaced, tickedClauses, typedClauses } from "../../static/filter.js";

const site = { start: "site", clauses: ["Site != c"], levels: [{ token: "a" }, { token: '"b, upper"' }] };

test("ticks name their levels, and all of them ticked are no clause", () => {
  assert.deepEqual(tickedClauses(site, [false, true]), ['site="b, upper"']);
  assert.deepEqual(tickedClauses(site, [true, true]), []);
});

test("each typed end is a clause, and 0 is an end", () => {
  assert.deepEqual(typedClauses({ start: "mass" }, "0", " 4,5 "), ["mass>=0", "mass<=4,5"]);
  assert.deepEqual(typedClauses({ start: "mass" }, " ", ""), []);
});

test("a column's clauses replace its own, however those were spelled, and no others", () => {
  const all = ["Site != c", "site=a", "site 2=x", "sites>3"];
  assert.deepEqual(replaced(all, site, ["site=b"]), ["site 2=x", "sites>3", "site=b"]);
});
