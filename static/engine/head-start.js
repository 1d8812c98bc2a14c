/** The first script of the hosted page: it sets Python going, and only then calls for the page's own large script. */

import { firstPython } from "./launch.js";

/** The worker's start and its downloads pass through this thread, which that script would keep busy. */
const LEAD_MILLISECONDS = 300;

const src = document.currentScript?.dataset.next;

Promise.race([firstPython.supplied, new Promise((resolve) => setTimeout(resolve, LEAD_MILLISECONDS))]).then(() => {
  document.head.append(Object.assign(document.createElement("script"), { src }));
});
