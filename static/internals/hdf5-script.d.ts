/** The build writes h5wasm's script, without its binary, under this name: see kde_core/site/h5wasm.py. */
export default function createModule(options: object): Promise<unknown>;
