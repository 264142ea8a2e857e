// Selecting cells, the colours and their key, the layout, and the keyboard.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { parseWhole } from "../../src/viewer/page/numbers.js";
import { Session, eventually } from "./session.js";

const GLIDER = "x = 3, y = 3\nbo$2bo$3o!";
/** The colour of the box around a cell that was gone to. */
const MARK = "ff5fa2";

async function goTo(page, text) {
  await page.fill("#place", text);
  await page.press("#place", "Enter");
}

/** Returns the colours that the key shows, by their meaning. */
async function readKey(page) {
  const entries = await page.$$eval("#key li", (items) =>
    items.map((item) => [item.textContent, item.firstChild.style.backgroundImage]),
  );
  const colours = (gradient) =>
    [...gradient.matchAll(/rgb\((\d+), (\d+), (\d+)\)/g)].map(([, ...channels]) =>
      Buffer.from(channels.map(Number)).toString("hex"),
    );
  return new Map(entries.map(([meaning, gradient]) => [meaning, colours(gradient)]));
}

/** Returns what the key says of each colour near the middle of the screen. */
async function meaningsShown(session, reach) {
  const shown = new Set((await session.colours(1, reach)).flat());
  const key = [...(await readKey(session.page))];
  const meaningOf = (colour) => key.find(([, colours]) => colours.includes(colour))?.[0] ?? colour;
  return [...new Set([...shown].map(meaningOf))].sort();
}

test("actions use the field's rectangle, across a seam too, and keep the census", async (t) => {
  const session = new Session(t);
  session.run("new a.board --size 200 --edge torus");
  session.run("place a.board xs4_33 --at 10,10");
  session.run("place a.board xs6_696 --at 190,190");
  session.run("place a.board xs4_33 --at 100,100");
  const page = await session.view("a.board", { hash: "#at=100,100&scale=1&select=90,90,20,20" });

  const rect = "180,180,40,40";
  await page.fill("#selection", "1.8e2,180,40,40");
  // The selection's right side goes on at x = 20, which is 80 pixels left of the middle.
  await eventually(async () => assert.equal((await session.colours(80, 1))[0][0], "ffffff"));

  // The census is kept waiting until the file has been saved.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/census\?/, (route) => released.then(() => route.continue()));
  await page.click("#census");
  const { name, bytes } = await session.download("save-rle");
  assert.equal(name, "a_180_180_40_40.rle");
  session.run(`convert a.board cut.rle --rect ${rect}`);
  assert.equal(`${bytes}`, readFileSync(session.path("cut.rle"), "utf8"));
  await session.says("outcome", "Counting…");
  release();
  await session.says("outcome", /2 objects of 2 kinds/);

  await page.click('#objects [title="xs4_33"]');
  await session.says("tour-caption", "block 1 of 1, at 10,10");
  await session.says("outcome", /2 objects of 2 kinds/);

  await page.fill("#selection", "0,0,201,5");
  await session.says("outcome", /larger than the board/);
  await page.fill("#selection", "0,0,20");
  await session.says("outcome", /^Type x,y,width,height/);
  assert.ok(await page.isDisabled("#save-rle"));

  await page.click("#fit");
  await page.click("#select");
  await page.mouse.move(...(await session.fromMiddle()));
  await page.mouse.down();
  await page.mouse.move(...(await session.fromMiddle(300, 10)));
  await page.mouse.up();
  await session.says("outcome", /A drag stops at the board's side/);

  session.run("new a.board --size 100 --force");
  await session.says("grid", /dead edges/);
  await page.fill("#selection", "90,90,20,20");
  await session.says("outcome", /reaches beyond the board, which is 100x100/);
});

test("numbers are read as the command line reads them", () => {
  const good = ["+7", "10_000", "1E+06", "2.50e1", "-2^3", "10**3", "1.152921504606846975e18"];
  const values = [7n, 10_000n, 1_000_000n, 25n, -8n, 1000n, 2n ** 60n - 1n];
  assert.deepEqual(good.map(parseWhole), values);
  for (const bad of [
    "",
    "1.5",
    "1.25e1",
    "1e-1",
    ".5e1",
    "_1",
    "1__0",
    "2^",
    "--1",
    "9^99999999",
  ]) {
    assert.equal(parseWhole(bad), undefined, bad);
  }
});

test("the keyboard finds its way on the plane, and the zoom stops (both browsers)", async (t) => {
  const session = new Session(t);
  session.run("convert - a.board", GLIDER);
  session.run("place a.board - --at 1e15,-2^40", GLIDER);
  const page = await session.view("a.board");
  await goTo(page, "1_000_000_000_000_001, -2^40");
  await session.says("pointer", "Centre 1000000000000001,-1099511627776 alive");
  assert.ok((await session.colours(1, 6)).flat().includes(MARK));
  await goTo(page, "1e15,0");
  await session.says("pointer", "Centre 1000000000000000,0 dead");

  const ring = () => page.$eval("#stage", (it) => getComputedStyle(it, "::after").borderTopStyle);
  assert.equal(await ring(), "none");
  await page.focus("#place");
  await page.keyboard.press("Tab");
  assert.equal(await ring(), "solid");

  await page.evaluate(() => {
    for (let clicks = 0; clicks < 150; clicks++) document.getElementById("zoom-out").click();
  });
  await session.says("scale", `1 px = ${(2n ** 55n).toLocaleString("en")} cells`);
  for (const layer of ["1", "2", "3"]) {
    await page.keyboard.press(layer);
    await session.settled();
    assert.ok(await page.isHidden("#problem"), await page.textContent("#problem"));
  }
});

test("zoomed out, every colour is in the key and tells what is active", async (t) => {
  const session = new Session(t);
  session.run("new a.board --size 40000");
  session.run("place a.board xs4_33 --at 10000,10000");
  session.run("place a.board - --at 30000,30000", GLIDER);
  session.run("step a.board -n 600");
  const page = await session.view("a.board");
  for (const [view, meanings] of [
    ["10000,10000&layer=awake", ["asleep", "empty", "halo, asleep"]],
    ["30150,30150&layer=awake", ["awake", "empty", "halo, awake"]],
    ["10000,10000&layer=changes", ["empty", "halo", "no change"]],
    ["30150,30150&layer=changes", ["both", "empty", "halo"]],
  ]) {
    await page.evaluate((hash) => (location.hash = hash), `#scale=1/1024&at=${view}`);
    await eventually(async () => assert.deepEqual(await meaningsShown(session, 7), meanings));
  }
});

test("a long name and a narrow window leave the rule, the size and the key whole", async (t) => {
  const session = new Session(t);
  const file = `${"long-name-".repeat(9)}.board`;
  session.run(`new ${file} --size 16384 --edge torus --rule B3678/S34678`);
  const page = await session.view(file, { hash: "#at=0,0&scale=1/32" });
  const isCutOff = (element) => {
    const { right, bottom } = element.getBoundingClientRect();
    const room = element.closest("header, main").getBoundingClientRect();
    return element.scrollWidth > element.clientWidth || right > room.right || bottom > room.bottom;
  };
  for (const width of [1100, 880, 390]) {
    await page.setViewportSize({ width, height: 700 });
    for (const layer of ["1", "2", "3"]) {
      await page.keyboard.press(layer);
      await session.settled();
      const parts = await page.locator("header dd, #key li, #pointer, #scale").all();
      assert.ok(parts.length >= 12);
      const faults = await Promise.all(parts.map((part) => part.evaluate(isCutOff)));
      assert.ok(!faults.includes(true), `layer ${layer} at ${width} pixels: ${faults}`);
    }
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  }
});
