/** Runs first, and tells a browser that is too old so. It must use no syntax from after 2016, nor import anything. */

const isAble =
  ["WebAssembly", "DecompressionStream", "OffscreenCanvas"].every((name) => name in window) &&
  "Tag" in WebAssembly &&
  "with" in Array.prototype &&
  CSS.supports("selector(:has(a))");

if (!isAble) {
  // The other scripts would fail without a word, some of them only after the whole download.
  window.stop();
  document.body = document.createElement("body");
  document.body.dataset.state = "error";
  document.body.textContent =
    "This browser is too old for this page, or has WebAssembly switched off, as in Lockdown Mode. " +
    "The page needs Safari or iOS 16.4, Chrome or Edge 112, Firefox 127, or a later version.";
}
