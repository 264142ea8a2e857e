// The page as a user meets it. Cells are read from screenshots, and compared with the board's.

import assert from "node:assert/strict";
import {
  closeSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { test } from "node:test";

import { PNG } from "pngjs";

import { Session, eventually } from "./session.js";

const GLIDER = "x = 3, y = 3\nbo$2bo$3o!";

function soup(t, size = 3000) {
  const session = new Session(t);
  session.run(`new a.board --size ${size} --density 0.4 --edge torus --seed 1`);
  return session;
}

async function drag(session, from, to) {
  const { mouse } = session.page;
  await mouse.move(...(await session.fromMiddle(...from)));
  await mouse.down();
  await mouse.move(...(await session.fromMiddle(...to)), { steps: 3 });
  await mouse.up();
}

async function enter(page, id, text) {
  await page.fill(`#${id}`, text);
  await page.press(`#${id}`, "Enter");
}

test("mouse and keys pan and zoom, and the address keeps the view (both browsers)", async (t) => {
  const session = soup(t);
  const page = await session.view("a.board");
  await session.hasAddress("#at=1500,1500&scale=1/6");
  await session.says("population", session.json("info a.board").population.toLocaleString("en"));
  await session.says("rule", "B3/S23");

  await enter(page, "place", "960, 1024");
  await session.showsCells("a.board", 960, 1024, 8);
  await drag(session, [0, 0], [80, -40]);
  await session.showsCells("a.board", 950, 1029, 8);

  // The cell under the pointer stays there: 96 pixels are 12 cells before, and 8 after.
  await page.mouse.move(...(await session.fromMiddle(96, 0)));
  await page.mouse.wheel(0, -100);
  await session.hasAddress("#at=954,1029&scale=12");
  await session.showsCells("a.board", 954, 1029, 12);
  const [cell] = session.json("show a.board --rect 962,1029,1,1").lines;
  await session.says("pointer", `962,1029 ${cell === "O" ? "alive" : "dead"}`);

  for (let presses = 0; presses < 6; presses++) await page.keyboard.press("-");
  await page.keyboard.press("ArrowRight");
  const x = 954 + ((await page.locator("#screen").boundingBox()).width >> 3);
  await session.hasAddress(`#at=${x},1029&scale=1`);
  await session.showsCells("a.board", x, 1029, 1, 45);
  await page.reload();
  await session.showsCells("a.board", x, 1029, 1, 45);

  await enter(page, "place", "3000,0");
  assert.match(
    await page.locator("#place").evaluate((it) => it.validationMessage),
    /not on the board/,
  );
});

test("fingers pan and pinch in a narrow window (both browsers)", async (t) => {
  const session = soup(t);
  const options = { viewport: { width: 360, height: 740 }, hasTouch: true, deviceScaleFactor: 2 };
  const page = await session.view("a.board", { hash: "#at=100,200&scale=4", ...options });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const touch = async (type, ...fingers) => {
    const places = await Promise.all(fingers.map((finger) => session.fromMiddle(...finger)));
    await session.touch(type, ...places);
  };
  await touch("touchStart", [0, 0]);
  await touch("touchMove", [-40, 60]);
  await touch("touchEnd");
  await session.hasAddress("#at=110,185&scale=4");
  await session.showsCells("a.board", 110, 185, 4);

  await touch("touchStart", [-40, 0], [40, 0]);
  await touch("touchMove", [-60, 0], [60, 0]);
  await touch("touchEnd");
  await session.says("scale", "1 cell = 6 px");
});

test("it is exact at the far ends of the plane", async (t) => {
  const session = new Session(t);
  const far = 2n ** 60n - 101n;
  session.run("convert - a.board", GLIDER);
  session.run(`place a.board - --at ${far},${-far}`, GLIDER);
  const page = await session.view("a.board");
  const whole = await session.colours(1, 258);
  assert.ok(whole.flat().includes("383892"), "a glider's halo shows from any distance");
  await enter(page, "place", `${far},${-far}`);
  await session.showsCells("a.board", far, -far, 8);
  await drag(session, [0, 0], [8, 0]);
  await session.hasAddress(`#at=${far - 1n},${-far}&scale=8`);
  await page.mouse.move(...(await session.fromMiddle(16, 0)));
  await session.says("pointer", `${far + 1n},${-far} alive`);
});

test("zoomed out it is the picture that render draws, in two layers", async (t) => {
  const session = soup(t);
  session.run("step a.board -n 50");
  const page = await session.view("a.board", { hash: "#at=1200,1200&scale=1/4" });
  for (const [key, flag] of [
    ["1", ""],
    ["2", " --two-bit"],
  ]) {
    await page.keyboard.press(key);
    session.run(`render a.board a.png --rect 1000,1000,404,404 --width 101${flag}`);
    const { data } = PNG.sync.read(readFileSync(session.path("a.png")));
    const expected = data
      .toString("hex")
      .match(/.{8}/g)
      .map((pixel) => pixel.slice(0, 6));
    assert.deepEqual((await session.colours(1, 50)).flat(), expected);
  }
});

test("the awake layer tells a glider from a block", async (t) => {
  const session = new Session(t);
  session.run("new a.board --size 1000");
  session.run("place a.board xs4_33 --at 100,300");
  session.run("place a.board - --at 500,300", GLIDER);
  session.run("step a.board -n 600");
  const page = await session.view("a.board", { hash: "#at=100,300&scale=8&layer=awake" });
  await page.mouse.move(...(await session.fromMiddle()));
  await session.says("pointer", "100,300 alive, asleep");
  await enter(page, "place", "651,450");
  await session.says("pointer", "651,450 alive, awake");
});

test("dying cells are shaded and named, under a rule too long for the header", async (t) => {
  const session = new Session(t);
  const counts = Array.from({ length: 40 }, (_, index) => 3 * index + 2).join();
  const cells = "x = 5, y = 1, rule = " + `R5,C256,S${counts},B${counts}\nABpAyNyO!`;
  session.run("convert - a.board", cells);
  const page = await session.view("a.board", { hash: "#at=2,0&scale=8&select=0,0,5,1" });
  session.run("render a.board a.png --width 5");
  const { data } = PNG.sync.read(readFileSync(session.path("a.png")));
  const expected = data.toString("hex").match(/.{8}/g);
  const [, , row] = await session.colours(8, 2);
  assert.deepEqual(
    row.map((colour) => `${colour}ff`),
    expected,
  );

  const meanings = ["alive, state 1", ...[2, 25, 254, 255].map((it) => `dying, state ${it}`)];
  for (const [x, meaning] of meanings.entries()) {
    await page.mouse.move(...(await session.fromMiddle(8 * (x - 2), 0)));
    await session.says("pointer", `${x},0 ${meaning}`);
  }
  const key = ["dead", "alive", "state 2", "state 86", "state 170", "state 255"];
  assert.deepEqual(await page.locator("#key li").allTextContents(), key);
  await page.keyboard.press("2");
  await session.says("pointer", "4,0 dying");

  assert.ok(await page.isDisabled("#census"));
  assert.ok(await page.isVisible("#no-census"));
  assert.match(`${(await session.download("save-rle")).bytes}`, /\nABpAyNyO!/);

  for (const width of [1100, 360]) {
    await page.setViewportSize({ width, height: 700 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    assert.ok((await page.locator("header").boundingBox()).height < 170);
  }
});

test("a selection is counted, toured and saved (both browsers)", async (t) => {
  const session = soup(t, 600);
  session.run("step a.board -n 3000");
  const page = await session.view("a.board", { hash: "#at=300,300&scale=2" });
  await page.keyboard.down("Shift");
  await drag(session, [-200, -100], [199, 139]);
  await page.keyboard.up("Shift");
  const rect = "200,250,201,121";
  assert.equal(await page.inputValue("#selection"), rect);

  await page.click("#census");
  const { objects, total } = session.json(`census a.board --rect ${rect}`);
  await session.says("outcome", new RegExp(`: ${total} objects of ${objects.length} kinds`));
  const rows = objects.map(({ count, name, code }) => `${count}${name ?? ""}${code}`);
  assert.deepEqual(await page.locator("#objects button").allTextContents(), rows);

  await page.click('#objects [title="xs6_696"]');
  await session.says("tour-caption", /beehive 1 of/);
  await page.keyboard.press("n");
  const { found } = session.json(`census a.board --rect ${rect} --find beehive`);
  const { x, y, width, height } = found[1];
  await session.says("tour-caption", `beehive 2 of ${found.length}, at ${x},${y}`);
  await session.hasAddress(`#at=${x + (width >> 1)},${y + (height >> 1)}&scale=24&select=${rect}`);

  const save = async (format) => {
    const { name, bytes } = await session.download(`save-${format}`);
    assert.equal(name, `a_200_250_201_121.${format}`);
    return bytes;
  };
  session.run(`convert a.board cut.rle --rect ${rect}`);
  assert.equal(`${await save("rle")}`, readFileSync(session.path("cut.rle"), "utf8"));
  session.run(`render a.board cut.png --rect ${rect}`);
  assert.deepEqual(await save("png"), readFileSync(session.path("cut.png")));
});

test("it follows a job, plots its statistics, and can be paused (both browsers)", async (t) => {
  const session = soup(t, 2000);
  // Under this rule a soup never settles.
  session.run("convert a.board b.board --rule B34/S34");
  const page = await session.view("b.board --stats b.csv", { hash: "#at=500,500&scale=6" });
  await session.says("plot-caption", "Waiting for b.csv.");
  const job = session.start(
    "step b.board -n 1000000000 --commit-every 100ms --stats b.csv --stats-every 100 --threads 1",
  );
  const shown = async () => Number((await page.textContent("#generation")).replaceAll(",", ""));
  const committed = () => session.json("info b.board").generation;
  await eventually(async () => assert.ok((await shown()) > 0));
  const first = await shown();
  await eventually(async () => assert.ok((await shown()) > first));

  await Promise.all([page.waitForResponse(/picture.*held=/), page.click("#pause")]);
  const paused = await shown();
  for (let commits = 0; commits < 3; commits++) {
    const last = committed();
    await eventually(() => assert.ok(committed() > last));
  }
  // Cells that were never on the screen still come from the paused generation.
  await enter(page, "place", "1500,1500");
  assert.equal(await job.stop(), 75);
  session.run(`step a.board --rule B34/S34 --to ${paused} -o c.board`);
  await session.showsCells("c.board", 1500, 1500, 6);
  assert.equal(await shown(), paused);

  await page.keyboard.press("Space");
  await eventually(async () => assert.equal(await shown(), committed()));
  await session.showsCells("b.board", 1500, 1500, 6);
  await page.hover("#plot-canvas", { position: { x: 1, y: 50 } });
  const population = readFileSync(session.path("b.csv"), "utf8").match(/^0,(\d+)/m)[1];
  await session.says(
    "plot-caption",
    new RegExp(`^Generation 0.*${Number(population).toLocaleString("en")}`),
  );
});

test("it says when the board is damaged or gone, or the server has stopped", async (t) => {
  const session = soup(t, 900);
  const page = await session.view("a.board", { hash: "#at=400,400&scale=4" });
  renameSync(session.path("a.board"), session.path("b.board"));
  await session.says("problem-heading", "The board is gone");
  renameSync(session.path("b.board"), session.path("a.board"));
  await page.waitForSelector("#problem", { state: "hidden" });
  await session.showsCells("a.board", 400, 400, 4);

  session.run("new a.board --size 900 --density 0.3 --edge torus --seed 2 --force");
  await session.says("population", session.json("info a.board").population.toLocaleString("en"));
  await session.showsCells("a.board", 400, 400, 4);

  const file = openSync(session.path("a.board"), "r+");
  writeSync(file, "junk", statSync(session.path("a.board")).size >> 1);
  closeSync(file);
  await page.keyboard.press("ArrowLeft");
  await session.says("problem-heading", "The board is damaged");
  await session.says("problem-detail", /rectangle 0,0,900,900 are damaged/);

  assert.equal(await session.server.stop(), 0);
  await session.says("problem-heading", /^The server has stopped/);
});

test("names and comments stay text", async (t) => {
  const session = new Session(t);
  const [name, comment] = ["<img src=x onerror=alert(1)>", "</p><script>alert(2)</script>&amp;"];
  writeFileSync(session.path("<b>.rle"), `#N ${name}\n#C ${comment}\n${GLIDER}`);
  const page = await session.view("<b>.rle");
  await session.says("name", name);
  await session.says("comments", comment);
  await session.says("file", "<b>.rle");
  assert.equal(await page.locator("#notes img, #notes script, #file b").count(), 0);
});
