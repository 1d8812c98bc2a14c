/** Stands in for what `app.prerender` writes into the page. Import it before any module of static/ that reads that. */

const example = (name, view, options = {}) => ({ name, view, text: `the numbers of ${name}`, options });

export const opening = {
  examples: [example("geyser", "density", { column: "waiting", kernel: "box" }), example("spikes", "rate")],
  defaults: { density: "geyser", rate: "spikes" },
  mostBytes: 1000,
  choosing: ["sheet", "skip", "column"],
  owners: {
    ...{ sheet: "input", skip: "input", column: "data", x: "data", group: "data", colors: "data" },
    ...{ bandwidth: "column", y_bandwidth: "column", zoom: "column", y_zoom: "column", title: "column" },
  },
};

// Without a canvas, zrender measures text by its own table of widths.
globalThis.document = { getElementById: () => ({ textContent: JSON.stringify(opening) }), createElement: () => null };
globalThis.matchMedia = () => ({ matches: false });
globalThis.window = globalThis;
