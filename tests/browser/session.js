// A temporary directory, a `lifeband view` in it, and a page of a real browser that shows it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";

import { PNG } from "pngjs";

import { chosenBrowser } from "./browsers.js";

const BINARY = resolve(
  process.env.LIFEBAND ?? join(import.meta.dirname, "../../target/debug/lifeband"),
);

const browser = await chosenBrowser.launch();
after(() => browser.close());

/** Polls for something that must happen. The limit only keeps a failure from hanging. */
export async function eventually(check) {
  for (const deadline = Date.now() + 30_000; ; await setTimeout(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class Session {
  directory = mkdtempSync(join(tmpdir(), "lifeband-"));
  #cleanups = [];
  #touchscreens = new WeakMap();

  constructor(test) {
    test.after(async () => {
      for (const cleanup of this.#cleanups.reverse()) await cleanup();
      rmSync(this.directory, { recursive: true });
    });
  }

  path(name) {
    return join(this.directory, name);
  }

  run(line, input) {
    const options = {
      cwd: this.directory,
      input,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 28,
    };
    return execFileSync(BINARY, line.split(" "), options);
  }

  json(line) {
    return JSON.parse(this.run(`${line} --json`));
  }

  start(line) {
    const child = spawn(BINARY, line.split(" "), {
      cwd: this.directory,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const exited = once(child, "exit");
    const stop = async () => (child.kill("SIGTERM"), (await exited)[0]);
    const kill = async () => (child.kill("SIGKILL"), await exited);
    this.#cleanups.push(stop);
    return { output: child.stdout, stop, kill };
  }

  async view(line, { hash = "", ...options } = {}) {
    this.server = this.start(`view ${line} --no-open`);
    const [url] = await once(createInterface(this.server.output), "line");
    const context = await browser.newContext({
      viewport: { width: 1100, height: 700 },
      ...options,
    });
    const page = (this.page = await context.newPage());
    const faults = [];
    // Playwright adds a style for each screenshot, and Firefox reports that the page refuses it.
    page.on("pageerror", (error) => /style-src-elem/.test(`${error}`) || faults.push(error));
    page.on(
      "request",
      (request) =>
        /^blob:/.test(request.url()) || request.url().startsWith(url) || faults.push(request.url()),
    );
    this.#cleanups.push(() => context.close().then(() => assert.deepEqual(faults, [])));
    await page.goto(url + hash);
    await this.settled();
    return page;
  }

  /** Waits until the best picture of the view is on the screen. */
  async settled() {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    await this.page.waitForSelector('#screen[aria-busy="false"]');
  }

  says(id, expected) {
    const check = expected instanceof RegExp ? assert.match : assert.equal;
    return eventually(async () => check(await this.page.textContent(`#${id}`), expected));
  }

  hasAddress(expected) {
    return eventually(async () =>
      assert.equal(await this.page.evaluate(() => location.hash), expected),
    );
  }

  /** The page's position of a pixel so far from the middle of the screen. */
  async fromMiddle(across = 0, down = 0) {
    const { x, y, width, height } = await this.page.locator("#screen").boundingBox();
    return [Math.round(x) + (width >> 1) + across, Math.round(y) + (height >> 1) + down];
  }

  /** Sends a `touchStart`, `touchMove` or `touchEnd`, with each finger at an `[x, y]` of the page. */
  async touch(type, ...places) {
    const { page } = this;
    if (!this.#touchscreens.has(page)) {
      this.#touchscreens.set(page, await chosenBrowser.touchscreen(page));
    }
    await this.#touchscreens.get(page)(type, places);
  }

  /** Taps an `[x, y]` of the page. Playwright's own `tap` does nothing in Firefox. */
  async tap(place) {
    await this.touch("touchStart", place);
    await this.touch("touchEnd");
  }

  /** Clicks the button `id`, and returns the name and the bytes of the file that it saves. */
  async download(id) {
    const saved = chosenBrowser.download(this.page);
    const [{ name, path }] = await Promise.all([saved, this.page.click(`#${id}`)]);
    const bytes = readFileSync(path);
    // Firefox would give the next file of this name a number.
    rmSync(path);
    return { name, bytes };
  }

  /** The colours, in a real screenshot, of every `pitch`th pixel up to `reach` of them from the middle. */
  async colours(pitch, reach) {
    await this.settled();
    const [{ data, width }, [x, y]] = [
      PNG.sync.read(await this.page.screenshot({ scale: "css" })),
      await this.fromMiddle(),
    ];
    const offsets = Array.from({ length: 2 * reach + 1 }, (_, index) => (index - reach) * pitch);
    const colour = (at) => data.subarray(4 * at, 4 * at + 3).toString("hex");
    // Firefox's screenshots are in the display's pixels, whatever is asked for.
    const ratio = width / this.page.viewportSize().width;
    return offsets.map((down) =>
      offsets.map((across) => colour(ratio * ((y + down) * width + x + across))),
    );
  }

  /** Checks that the screen has cell `x`, `y` of `board` in its middle, at `scale` pixels a cell. */
  async showsCells(board, x, y, scale, reach = 20) {
    const rect = [
      BigInt(x) - BigInt(reach),
      BigInt(y) - BigInt(reach),
      2 * reach + 1,
      2 * reach + 1,
    ];
    const expected = this.json(`show ${board} --rect ${rect}`).lines;
    assert.match(expected.join(""), /O/, "there must be life to compare");
    const glyphs = { fffcf0: "O", "0a0c18": "." };
    const found = await this.colours(scale, reach);
    assert.deepEqual(
      found.map((row) => row.map((colour) => glyphs[colour] ?? "?").join("")),
      expected,
    );
  }
}
