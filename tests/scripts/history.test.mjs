import assert from "node:assert/strict";
import { test } from "node:test";
import "./page.mjs";
import { UndoHistory } from "../../static/history.js";

const state = (text, options = {}, files = []) => ({ input: { text, files }, view: "density", options });
const texts = (history) => history.steps.undo.map(({ input }) => input.text);

test("undo and redo walk back and forth, and stop at the ends", () => {
  const history = new UndoHistory();
  const [first, second] = [state("1"), state("2")];
  history.record(first);
  assert.equal(history.travel("undo", second), first);
  assert.equal(history.travel("undo", first), first);
  assert.equal(history.travel("redo", first), second);
  assert.equal(history.travel("redo", second), second);
});

test("a change after an undo leaves nothing to redo", () => {
  const history = new UndoHistory();
  history.record(state("1"));
  history.record(history.travel("undo", state("2")));
  assert.deepEqual(history.steps.redo, []);
});

test("a run of keys is one step until it pauses or moves to another field", (context) => {
  let now = 0;
  context.mock.method(performance, "now", () => now);
  const history = new UndoHistory();
  for (const [text, field, time] of [
    ["a", "bandwidth", 0],
    ["b", "bandwidth", 900],
    ["c", "bandwidth", 1800],
    ["d", "bandwidth", 2900],
    ["e", "data", 2901],
    ["f", "", 2902],
    ["g", "", 2903],
  ]) {
    now = time;
    history.record(state(text), field);
  }
  assert.deepEqual(texts(history), ["a", "d", "e", "f", "g"]);
});

test("undo passes over states like the present one, but other files or options make a state differ", () => {
  const [file, namesake] = [new File([], "a.csv"), new File([], "a.csv")];
  for (const earlier of [state("", {}, [namesake]), state("", { density: { log: true } }, [file])]) {
    const history = new UndoHistory();
    history.record(earlier);
    history.record(state("", {}, [file]));
    assert.equal(history.travel("undo", state("", {}, [file])), earlier);
  }
});

test("only the last 500 steps are kept", () => {
  const history = new UndoHistory();
  for (let step = 0; step < 502; step++) history.record(state("", { step }));
  assert.equal(history.steps.undo.length, 500);
  assert.equal(history.steps.undo[0].options.step, 2);
});

test("the oldest steps go when the texts pass the page's limit, and a shared text counts once", () => {
  const history = new UndoHistory();
  const long = state("a".repeat(600));
  history.record(long);
  history.record({ ...long, options: { step: 1 } });
  assert.equal(history.steps.undo.length, 2);
  history.record(state("b".repeat(600)));
  assert.deepEqual(texts(history), ["b".repeat(600)]);
});
