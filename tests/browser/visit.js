// For the benchmark: `node visit.js URL [tour]` shows a viewer's page until its input ends. It prints
// the seconds until the first picture. With `tour` it first pans and zooms through every layer.
//
// Then it answers each line of its input. "leave" closes the page, and prints the generation and the
// time of each picture that it had. "visit" opens the page again.

import { createInterface } from "node:readline";

import { launchChromium } from "./browsers.js";

const [url, tour] = process.argv.slice(2);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
// The page parses the description of each picture just before it draws it.
await page.addInitScript(() => {
  const { parse } = JSON;
  globalThis.picturesSeen = [];
  JSON.parse = (...parameters) => {
    const value = parse(...parameters);
    if (value?.colours) globalThis.picturesSeen.push([Number(value.generation), Date.now() / 1000]);
    return value;
  };
});
// Chromium is busy with its own start for some seconds, which a user's has long been through.
await page.waitForTimeout(6000);
const started = performance.now();
await page.goto(url);
await page.waitForSelector("#key li");
const seconds = (performance.now() - started) / 1000;

for (const layer of tour ? ["1", "2", "3"] : []) {
  for (const key of [layer, "f", ...Array(9).fill(["+", "+", "ArrowLeft"]).flat()]) {
    await page.keyboard.press(key);
    await page.waitForSelector('#screen[aria-busy="false"]');
  }
}
await page.waitForSelector('#screen[aria-busy="false"]');
if (await page.isVisible("#problem")) throw new Error(await page.textContent("#problem"));
console.log(seconds);

for await (const command of createInterface(process.stdin)) {
  if (command === "leave") {
    const pictures = await page.evaluate(() => globalThis.picturesSeen);
    await page.goto("about:blank");
    console.log(JSON.stringify(pictures));
  } else {
    await page.goto(url);
    await page.waitForSelector("#key li");
    await page.waitForSelector('#screen[aria-busy="false"]');
    console.log("ready");
  }
}
await browser.close();
