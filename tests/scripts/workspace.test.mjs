import assert from "node:assert/strict";
import { test } from "node:test";
import "./page.mjs";
import { Workspace } from "../../static/workspace.js";

const DATA = "1.5\n2.5\n3.5\n4.5";

/** A workspace with the user's own text or files, and these options. */
function withData(options = {}, files = []) {
  const workspace = new Workspace();
  workspace.enter(files.length ? "" : DATA, files);
  workspace.set(options, false);
  return workspace;
}

/** The options of the present view that have a value. */
const chosen = ({ settings }) => Object.fromEntries(Object.entries(settings.options).filter(([, value]) => value));

test("it opens on the example of Density, which is not the user's data", () => {
  const workspace = new Workspace();
  assert.equal(workspace.settings.example, "geyser");
  assert.deepEqual(chosen(workspace), { column: "waiting", kernel: "box" });
  assert.equal(workspace.hasOwnData, false);
});

test("new data do not inherit the options of an example, and blank text is no data", () => {
  const workspace = new Workspace();
  workspace.enter(DATA, []);
  assert.deepEqual([chosen(workspace), workspace.hasOwnData], [{}, true]);
  workspace.enter(" \n", []);
  assert.equal(workspace.hasOwnData, false);
});

test("an edit keeps all options, and other data only those that suit any data", () => {
  const options = { column: "mass", "skip@a.csv": 2, method: "blend" };
  const workspace = withData(options);
  workspace.enter(`${DATA}\n5.5`, []);
  assert.deepEqual(chosen(workspace), options);
  workspace.enter("quite other data", []);
  assert.deepEqual(chosen(workspace), { method: "blend" });
});

test("a further file keeps the options, and a file in place of the first does not", () => {
  const [first, second] = [new File([], "a.csv"), new File([], "b.csv")];
  const workspace = withData({ column: "mass" }, [first]);
  workspace.enter("", [first, second]);
  assert.deepEqual(chosen(workspace), { column: "mass" });
  workspace.enter("", [second]);
  assert.deepEqual(chosen(workspace), {});
});

test("the zoom ends with other numbers or another scale, but not with another bandwidth", () => {
  for (const [change, zoom] of [
    [{ column: "mass" }, undefined],
    [{ group: "site" }, [1, 2]],
    [{ log: true }, null],
    [{ bandwidth: 2 }, [1, 2]],
  ]) {
    const workspace = withData({ zoom: [1, 2] });
    workspace.set(change, false);
    assert.deepEqual(workspace.settings.options.zoom, zoom);
  }
});

test("another sheet keeps the way of reading, but not what named a part of the old sheet", () => {
  const workspace = withData({ skip: 1, column: "mass", method: "blend" });
  workspace.set({ sheet: "second" }, false);
  assert.deepEqual(chosen(workspace), { skip: 1, sheet: "second", method: "blend" });
});

test("a reset keeps the choice of the user's data, and gives an example its own options back", () => {
  const workspace = withData({ column: "mass", bandwidth: 2 });
  workspace.reset();
  assert.deepEqual(chosen(workspace), { column: "mass" });
  const opened = new Workspace();
  opened.set({ column: "eruptions" }, false);
  opened.reset();
  assert.deepEqual(chosen(opened), { column: "waiting", kernel: "box" });
});

test("without data each view shows its example, which comes back as it was left", () => {
  const workspace = new Workspace();
  workspace.set({ bandwidth: 2 }, false);
  workspace.openView("rate");
  assert.equal(workspace.settings.example, "spikes");
  workspace.openView("density");
  assert.deepEqual([workspace.settings.example, chosen(workspace).bandwidth], ["geyser", 2]);
});

test("the user's data follow into another view, with the options of reading alone", () => {
  const workspace = withData({ skip: 1, bandwidth: 2 });
  workspace.openView("rate");
  assert.deepEqual([workspace.saved.input.text, chosen(workspace)], [DATA, { skip: 1 }]);
});

test("files move to the view that suits them, and back only if the page chose that view", () => {
  assert.equal(withData().betterView("rate"), undefined);
  const workspace = withData({}, [new File([], "trials.txt")]);
  assert.equal(workspace.betterView("rate"), "rate");
  workspace.openView("rate", true);
  assert.equal(workspace.betterView("density"), "density");
  workspace.openView("rate");
  assert.equal(workspace.betterView("density"), undefined);
});

test("a link to an example never replaces the user's data", () => {
  const workspace = withData();
  workspace.openLink({ view: "rate", example: "spikes", options: { column: "time", method: "blend" } });
  assert.deepEqual([workspace.saved.input.text, workspace.settings.view], [DATA, "rate"]);
  assert.deepEqual(chosen(workspace), { method: "blend" });
});

test("the options of a link without an example wait for the next data, and only for those", () => {
  const workspace = new Workspace();
  workspace.openLink({ view: "density", options: { bandwidth: 2 } });
  assert.equal(workspace.saved.input.text, "");
  workspace.enter(DATA, []);
  assert.deepEqual(chosen(workspace), { bandwidth: 2 });
  workspace.enter("quite other data", []);
  assert.deepEqual(chosen(workspace), {});
});

test("Back keeps the options of the same lesson, and data lead out of the lessons", () => {
  const workspace = new Workspace();
  workspace.openLesson("kernels");
  workspace.set({ step: 2, size: 50 }, false);
  workspace.revisit({ view: "learn", lesson: "kernels", step: 1 });
  assert.deepEqual(chosen(workspace), { step: 1, size: 50 });
  workspace.revisit({ view: "learn", lesson: "peaks", step: 3 });
  assert.deepEqual([workspace.settings.lesson, chosen(workspace)], ["peaks", { step: 3 }]);
  workspace.enter(DATA, []);
  assert.equal(workspace.settings.view, "density");
});

test("undo brings back the data with their options, and takes a drag as one step", (context) => {
  context.mock.method(performance, "now", () => 0);
  const workspace = withData({ column: "mass" });
  for (const bandwidth of [1, 2, 3]) workspace.set({ bandwidth }, true);
  workspace.enter("quite other data", []);
  workspace.travel("undo");
  assert.deepEqual([workspace.saved.input.text, chosen(workspace)], [DATA, { column: "mass", bandwidth: 3 }]);
  workspace.travel("undo");
  assert.deepEqual(chosen(workspace), { column: "mass" });
  workspace.travel("redo");
  assert.equal(chosen(workspace).bandwidth, 3);
});

test("a width and a title end with their column, but not with a tick for a further group", () => {
  const typed = { y_bandwidth: 2, title: "Mass" };
  for (const [before, after, left] of [
    [{ x: "mass" }, { x: "length" }, {}],
    [{}, { column: ["length"] }, {}],
    [{ column: ["a"] }, { column: ["a", "b"] }, typed],
    [{ column: ["a", "b", "c"] }, { column: ["b", "c"] }, typed],
    [{ column: ["a", "b"] }, { column: ["b"] }, {}],
    [{ x: "mass" }, { x: "mass", group: "site" }, typed],
  ]) {
    const workspace = withData({ ...before, ...typed, group: "site" });
    const { quantity } = workspace;
    workspace.set(after, false);
    assert.deepEqual(chosen(workspace), { ...after, ...left, group: "site" });
    assert.equal(workspace.quantity === quantity, left === typed);
  }
});

test("data that only Undo holds still count as the user's", () => {
  assert.equal(new Workspace().keepsOwnData, false);
  const workspace = withData();
  workspace.enter("", []);
  assert.deepEqual([workspace.hasOwnData, workspace.keepsOwnData], [false, true]);
});

test("Back brings back a lesson with its settings", () => {
  const workspace = new Workspace();
  workspace.openLesson("first");
  workspace.set({ size: 50 }, false);
  workspace.openLesson("second");
  assert.deepEqual(chosen(workspace), {});
  workspace.revisit({ view: "learn", lesson: "first", step: 2 });
  assert.deepEqual(chosen(workspace), { size: 50, step: 2 });
});
