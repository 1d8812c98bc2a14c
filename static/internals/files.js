/** Files that stay where they are. Python and HDF5 each see them in their own file system, and read only parts. */

const EIO = 29;

/**
 * Add a file whose bytes are fetched when they are read. This replaces parts of Emscripten's file in memory.
 * @param {any} files The file system of an Emscripten program.
 * @param {string} path
 * @param {number} size
 * @param {(position: number, count: number) => Uint8Array} read
 */
export function addLazyFile(files, path, size, read) {
  files.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  files.writeFile(path, "");
  const { node } = files.lookupPath(path);
  node.usedBytes = size;
  node.stream_ops = {
    llseek: node.stream_ops.llseek,
    /** @type {(stream: unknown, buffer: Int8Array, offset: number, count: number, position: number) => number} */
    read(_, buffer, offset, count, position) {
      try {
        const bytes = position < size ? read(position, Math.min(count, size - position)) : new Uint8Array();
        buffer.set(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length), offset);
        return bytes.length;
      } catch {
        // As when the file has changed on disk. Any other exception would end the program.
        throw new files.ErrnoError(EIO);
      }
    },
  };
}
