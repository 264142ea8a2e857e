// The plot of a statistics file: whose rows it shows, how it draws them, and its zoom.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { Session, eventually } from "./session.js";

const PHONE = { viewport: { width: 390, height: 750 }, hasTouch: true, isMobile: true };

/** Writes a file with a row for each of `generations`. */
function writeRows(session, generations, valueAt) {
  const rows = generations.map((generation) => `${generation},${valueAt(generation)}\n`);
  writeFileSync(session.path("a.csv"), `generation,population\n${rows.join("")}`);
}

/** Lists the whole numbers from `first` to `last`. */
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

/** Opens a block, which takes any rows as its own unless generation 0 has other than 4 cells. */
async function viewRows(t, generations, valueAt, options) {
  const session = new Session(t);
  writeFileSync(session.path("a.rle"), "2o$2o!");
  writeRows(session, generations, valueAt);
  await session.view("a.rle --stats a.csv", options);
  await drawn(session.page);
  return session;
}

/** Waits until the plot that was last asked for is on the screen. */
async function drawn(page) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.waitForSelector('#plot-canvas[aria-busy="false"]');
}

/** Counts the separate parts of the line, from left to right, by the pixels of its colour. */
const partsOfLine = (page) =>
  page.$eval("#plot-canvas", (canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const columns = Array(width).fill(" ");
    for (let at = 0; at < width * height; at++) {
      if (data[4 * at] < 90 && data[4 * at + 1] > 130) columns[at % width] = "#";
    }
    return columns.join("").match(/#+/g)?.length ?? 0;
  });

/** Returns the first and last generation that the caption names. */
async function zoomed(page) {
  await drawn(page);
  const caption = await page.textContent("#plot-caption");
  return caption
    .match(/^Generations (\S+) to (\S+)\.$/)
    .slice(1)
    .map((count) => Number(count.replaceAll(",", "")));
}

test("it plots only the board's own rows, and notices a file that ends like the last", async (t) => {
  const session = new Session(t);
  const create = (seed) =>
    session.run(`new a.board --size 40 --density 0.3 --rule B/S2 --seed ${seed} --force`);
  const record = () => session.run("step a.board -n 30 --stats a.csv");
  const firstRow = () => readFileSync(session.path("a.csv"), "utf8").match(/^0,(\d+)/m)[1];
  create(1);
  record();
  const page = await session.view("a.board --stats a.csv");
  await page.hover("#plot-canvas", { position: { x: 1, y: 50 } });
  const before = firstRow();
  await session.says("plot-caption", `Generation 0: ${before}`);

  create(2);
  await session.says("plot-caption", /^The rows in a.csv are not this board's/);
  assert.equal(await partsOfLine(page), 0);
  record();
  assert.notEqual(firstRow(), before);
  await session.says("plot-caption", /^Generation/);
  await page.hover("#plot-canvas", { position: { x: 1, y: 50 } });
  await session.says("plot-caption", `Generation 0: ${firstRow()}`);

  const text = readFileSync(session.path("a.csv"), "utf8");
  writeFileSync(session.path("a.csv"), text.replace(/^1,\d/m, "1,9"));
  await session.says("plot-caption", /or have been changed\.$/);

  // A board that was stepped without statistics has an empty record, which proves nothing.
  create(3);
  session.run("step a.board -n 31");
  await session.says("plot-caption", "This board has no record of the rows in a.csv.");
});

test("a gap is a break, labels differ, one row is a dot, and a tap leaves a reading", async (t) => {
  const rows = [...range(1, 100), ...range(300, 400)];
  const session = await viewRows(t, rows, (generation) => 482_110 + (generation % 3), PHONE);
  const { page } = session;
  assert.equal(await partsOfLine(page), 2);
  await page.tap("#plot-canvas");
  await session.says("plot-caption", "No rows between generations 100 and 300.");

  await page.evaluate(() => {
    const { prototype } = CanvasRenderingContext2D;
    const { fillText } = prototype;
    globalThis.labels = new Set();
    prototype.fillText = function (text, ...place) {
      globalThis.labels.add(text);
      fillText.call(this, text, ...place);
    };
  });
  await page.tap("#plot-canvas", { position: { x: 355, y: 5 } });
  await session.says("plot-caption", "Generation 400: 482,111");
  const labels = await page.evaluate(() => [...globalThis.labels]);
  assert.deepEqual(labels.slice(0, 3), ["482,110", "482,111", "482,112"]);

  writeRows(session, [7], () => 12);
  await session.says("plot-caption", "Generation 7: 12");
  assert.equal(await partsOfLine(page), 1);
});

test("mouse and keys zoom a large plot to single rows, kept over a reload (both browsers)", async (t) => {
  const session = await viewRows(t, range(1, 20_000), (generation) => 5 + (generation % 7));
  const { page } = session;
  await page.click("#plot-enlarge");
  await drawn(page);
  const box = await page.locator("#plot-canvas").boundingBox();
  assert.ok(box.width > 1000 && box.height > 450);

  await page.mouse.move(box.x + box.width / 2, box.y + 100);
  await page.mouse.wheel(0, -100);
  await eventually(async () => assert.match(page.url(), /generations=/));
  await page.mouse.move(0, 0);
  const [from, to] = await zoomed(page);
  assert.ok(Math.abs(to - from - 20_000 / Math.SQRT2) < 3 && from > 2000);
  for (let presses = 0; presses < 10; presses++) await page.keyboard.press("+");
  const [closeFrom] = await zoomed(page);
  await page.keyboard.press("ArrowRight");
  const [first, last] = await zoomed(page);
  assert.ok(first > closeFrom && last - first < 20);
  for (const generation of [first, first + 1]) {
    await page.keyboard.press("Shift+ArrowRight");
    await session.says(
      "plot-caption",
      `Generation ${generation.toLocaleString("en")}: ${5 + (generation % 7)}`,
    );
  }

  await page.click("#plot-log-x");
  await page.keyboard.press("y");
  await eventually(() => assert.match(page.url(), /plot=large&log=xy&generations=/));
  await page.reload();
  assert.deepEqual(await zoomed(page), [first, last]);
  assert.equal(await page.locator('#plot.large [aria-pressed="true"]').count(), 2);

  // The middle of a logarithmic axis is near the square root of its end.
  await page.keyboard.press("f");
  await drawn(page);
  await page.hover("#plot-canvas");
  await session.says("plot-caption", /^Generation 1\d\d: /);
  await page.keyboard.press("Escape");
  assert.equal(await page.locator("#plot.large").count(), 0);
});

test("two fingers zoom a large plot on a phone", async (t) => {
  const options = { ...PHONE, hash: "#plot=large" };
  const session = await viewRows(t, range(1, 1000), (generation) => generation, options);
  const { page } = session;
  for (const id of ["plot-enlarge", "plot-log-y", "plot-all", "plot-canvas", "plot-caption"]) {
    const { x, y, width, height } = await page.locator(`#${id}`).boundingBox();
    assert.ok(x >= 0 && y >= 0 && x + width <= 390 && y + height <= 750, id);
  }
  await session.touch("touchStart", [180, 400], [220, 400]);
  await session.touch("touchMove", [110, 400], [290, 400]);
  await session.touch("touchEnd");
  await eventually(() => {
    const [, from, to] = page.url().match(/generations=(\d+),(\d+)/);
    assert.ok(to - from < 400);
  });
});
