/** Where panels, lines and words go. */
import assert from "node:assert/strict";
import { test } from "node:test";
import "./page.mjs";
import { uncrowded } from "../../static/plot/axes.js";
import { layOut } from "../../static/plot/chart.js";
import { drawLayer, placeLabels, shortened, textWidth, wrapped } from "../../static/plot/layers.js";
import { labelsOf, relabelled } from "../../static/plot/model.js";
import { axis, figure, line, panel, theme } from "./figures.mjs";

const BOX = { x: 0, y: 0, width: 100, height: 100 };
const stacked = () =>
  figure([panel({ x: axis(0, 10, { label: "Time" }) }), panel({ x: axis(0, 10, { label: "Time" }), row: 1 })], {
    rows: [3, 1],
  });

test("panels share the height by their rows, and only the lowest has labels along x", () => {
  const { drawing, boxes } = layOut(stacked(), 600, 400, theme);
  const [upper, lower] = boxes;
  assert.ok(Math.abs(upper.height / lower.height - 3) < 1e-9);
  assert.ok(upper.y + upper.height < lower.y && lower.y + lower.height < 400);
  const marksOf = (words) => drawing.children().filter((mark) => mark.style?.text === words);
  assert.equal(marksOf("Time").length, 1);
  assert.deepEqual(
    marksOf("10").map(({ x, y }) => [x, y > lower.y + lower.height]),
    [[lower.x + lower.width, true]],
  );
});

test("a panel with equal axes has the shape of its ranges", () => {
  for (const width of [300, 900]) {
    const [box] = layOut(figure([panel({ y: axis(0, 5), equal: true })]), width, 300, theme).boxes;
    assert.ok(Math.abs(box.width / box.height - 2) < 1e-9);
  }
});

test("a line breaks at a missing value, and higher values lie further up", () => {
  const { path } = drawLayer(line([0, 2, 5, 8, 10], [0, 0.5, null, 1, 1]), panel(), BOX, theme);
  assert.deepEqual(path.shape.runs, [
    [0, 100, 20, 50],
    [80, 0, 100, 0],
  ]);
});

test("crowded ticks are thinned, and those at the ends give way first", () => {
  const kept = (...places) =>
    uncrowded(
      places.map((at) => ({ at, words: "" })),
      () => 15,
    ).map(({ at }) => at);
  assert.deepEqual(kept(0, 20, 40), [0, 20, 40]);
  assert.deepEqual(kept(0, 10, 20, 30, 40, 50), [10, 30]);
  assert.deepEqual(kept(0, 10), [10]);
  assert.deepEqual(kept(), []);
});

test("labels at one place move clear of each other, and one outside the panel is left out", () => {
  const labels = [50, 50, 150].map((x) => ({ words: "peak", x, y: 60, beside: false }));
  const [first, second, ...rest] = placeLabels(labels, BOX, theme);
  assert.ok(first.y - second.y >= theme.size);
  assert.deepEqual(rest, []);
});

test("words wrap within a width, a count stays whole, and a long name loses its middle", () => {
  const width = textWidth("Adelie (n = ", theme);
  assert.equal(wrapped("Adelie (n = 151)", width, theme), "Adelie\n(n = 151)");
  const short = shortened("recording_of_the_third_day_07", 80, theme);
  assert.match(short, /^rec.*….*07$/);
  assert.ok(textWidth(short, theme) <= 80);
});

test("a new label replaces the old one on every panel that had it", () => {
  const labels = { title: "Trials", x: "Time (s)", y: "Rate" };
  const renamed = relabelled(stacked(), labels);
  assert.deepEqual(labelsOf(renamed), labels);
  assert.deepEqual(
    renamed.panels.map(({ x, y }) => `${x.label}/${y.label}`),
    ["Time (s)/Rate", "Time (s)/"],
  );
});

test("a count that is too long for a line breaks between its words", () => {
  const width = textWidth("wt (n = 90 fr", theme);
  assert.equal(wrapped("wt (n = 90 from 3)", width, theme), "wt (n = 90\nfrom 3)");
});
