/** Pastes a text into the page at each address in Firefox, and prints the bandwidths. Playwright cannot drive a stock Firefox. */

import puppeteer from "puppeteer-core";

const [executablePath, text, ...addresses] = process.argv.slice(2);
const QUIET = {
  "app.update.enabled": false,
  "browser.region.update.enabled": false,
  "browser.safebrowsing.downloads.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

const browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox: QUIET });
const page = await browser.newPage();
page.setDefaultTimeout(90_000);
page.on("dialog", (dialog) => dialog.accept()); // the question before leaving

async function settle() {
  await page.waitForSelector("body[data-state=ready], body[data-state=error]");
  const problem = await page.evaluate(() => document.querySelector("[data-state=error] #problem")?.textContent);
  if (problem) throw new Error(problem);
}

async function analyse() {
  await settle();
  await page.click("#views a[data-view=joint]"); // loads a pack on first use
  await settle();
  await page.click("#views a[data-view=density]");
  await page.$eval(
    "#data",
    (box, value) => {
      box.value = value;
      box.dispatchEvent(new Event("input"));
    },
    text,
  );
  await settle();
  console.log(await page.$eval("#bandwidth", (output) => output.dataset.value));
}

try {
  for (const address of addresses) {
    await page.goto(address);
    await analyse();
    if (address.startsWith("http")) {
      await page.waitForSelector("#offline:not(:empty)");
      await page.evaluate(() => fetch("fail-from-now-on").then(() => {}));
      await page.reload();
      await analyse();
    }
  }
} finally {
  await browser.close();
}
