/** Unpacks the sets of Python files that kde_core/site/packs.py writes. */

/** The one folder that Python imports from. */
export const LIBRARY = "/lib/packs";

/**
 * Write a pack's files into Pyodide's file system, without copying them.
 * @param {import("pyodide").PyodideAPI["FS"]} files
 * @param {Uint8Array} pack inflated
 */
export function unpack(files, pack) {
  let offset = pack.indexOf(10) + 1;
  /** @type {Record<string, number>} */
  const sizes = JSON.parse(new TextDecoder().decode(pack.subarray(0, offset)));
  const folders = new Set(Object.keys(sizes).map((path) => path.slice(0, path.lastIndexOf("/") + 1)));
  for (const folder of folders) files.mkdirTree(`${LIBRARY}/${folder}`);
  for (const [path, size] of Object.entries(sizes)) {
    const stream = files.open(`${LIBRARY}/${path}`, "w");
    files.write(stream, pack.subarray(offset, offset + size), 0, size, 0, true);
    files.close(stream);
    offset += size;
  }
}
