/** Stands in for what `app.prerender` writes into the page. Import it before any module of static/ that reads that. */

const example = (name, view, options = {}) => ({ name, view, text: `the numbers of ${name}`, options });

export const opening = {
  examples: [example("geyser", "density", { column: "waiting", kernel: "box" }), example("spikes", "rate")],
  defaults: { density: "geyser", rate: "spikes" },
  mostBytes: 1000,
  readingOptions: ["sheet", "skip"],
  choosing: ["sheet", "skip", "column"],
  dataOptions: ["sheet", "skip", "column", "bandwidth", "zoom", "y_zoom"],
};

// Without a canvas, zrender measures text by its own table of widths.
globalThis.document = { getElementById: () => ({ textContent: JSON.stringify(opening) }), createElement: () => null };
globalThis.matchMedia = () => ({ matches: false });
globalThis.window = globalThis;
