// What the page says of a job, of its board and of its server, as each of them changes.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { test } from "node:test";

import { Session, eventually } from "./session.js";

const ENDLESS = "step a.board --to 1000000000 --threads 1";
const PHONE = { width: 390, height: 740 };

/** Returns a session with a soup in `a.board`, under a rule with which it never settles. */
function restlessSoup(t, size) {
  const session = new Session(t);
  session.run(`new a.board --size ${size} --density 0.4 --edge torus --seed 1 --rule B34/S34`);
  return session;
}

/** A tunnel to the test's own server, on loopback, which the test can cut, stall and restore. */
class Tunnel {
  #sockets = new Set();
  #mode = "open";

  /** Starts to forward to the server of `url`, and returns the same address through the tunnel. */
  async start(t, url) {
    const address = new URL(url);
    const port = Number(address.port);
    const listener = createServer((client) => this.#forward(client, port));
    t.after(() => {
      this.cut();
      listener.close();
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");
    address.port = listener.address().port;
    return address.href;
  }

  #forward(client, port) {
    if (this.#mode === "cut") return client.destroy();
    this.#track(client);
    if (this.#mode === "stalled") return;
    const server = this.#track(connect(port, "127.0.0.1"));
    client.pipe(server).pipe(client);
  }

  #track(socket) {
    this.#sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
  }

  /** Ends every connection, and each new one at once. */
  cut() {
    this.#mode = "cut";
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Keeps connections open but passes nothing on, which is how a frozen server looks. */
  stall() {
    this.#mode = "stalled";
    for (const socket of this.#sockets) socket.unpipe();
  }

  /** Forwards new connections again. Those that were stalled stay dead. */
  restore() {
    this.#mode = "open";
  }
}

test("a job that was running before the viewer is said to be killed at its last commit", async (t) => {
  const session = restlessSoup(t, 200);
  const job = session.start(`${ENDLESS} --commit-every 1s`);
  await eventually(() => assert.ok(session.json("info a.board").generation > 0));
  await session.view("a.board");
  await session.says("pause", "Following");
  await job.kill();
  await session.says("job", /^The job was stopped or killed at generation [\d,]+ of 1,000,000,000/);
});

test("it tells a running job from a stopped one and a finished one", async (t) => {
  const session = restlessSoup(t, 200);
  const page = await session.view("a.board", { viewport: PHONE });
  await session.says("job", /^No job has stepped this board\. Last commit \d+ s ago\.$/);
  await session.says("pause", "No job");

  const job = session.start(`${ENDLESS} --commit-every 100ms`);
  await session.says("job", /^Running at [\d,.]+ generations a second, at .* of 1,000,000,000\./);
  await session.says("pause", "Following");
  assert.ok(await page.locator("#job").evaluate((it) => it.scrollHeight <= it.clientHeight + 1));
  await job.stop();
  const { generation } = session.json("info a.board");
  const place = `generation ${generation.toLocaleString("en")} of 1,000,000,000`;
  await session.says("job", new RegExp(`^The job was stopped or killed at ${place}`));
  await session.says("pause", "Stopped");

  session.run("step a.board -n 5");
  await session.says("pause", "Finished");
  await session.says("generation", (generation + 5).toLocaleString("en"));

  for (const [seed, line] of [
    "step a.board -n 99999 --until-stable",
    "settle a.board --max 99999",
  ].entries()) {
    session.run(`new a.board --size 20 --density 0.4 --edge torus --seed ${seed} --force`);
    await session.says("pause", "No job");
    session.run(line);
    await session.says("pause", "Finished");
  }
});

test("a resting page notices damage, a repair, and another board (both browsers)", async (t) => {
  const session = restlessSoup(t, 900);
  session.run("step a.board -n 2 --stats a.csv");
  const page = await session.view("a.board --stats a.csv", { hash: "#at=400,400&scale=4" });
  const sound = readFileSync(session.path("a.board"));
  const damaged = Buffer.from(sound);
  for (let at = 16 * 4096; at < damaged.length; at += 4096) damaged[at] ^= 1;
  writeFileSync(session.path("a.board"), damaged, { flag: "r+" });
  await session.says("problem-heading", "The board is damaged");
  writeFileSync(session.path("a.board"), sound, { flag: "r+" });
  await page.waitForSelector("#problem", { state: "hidden" });
  await session.showsCells("a.board", 400, 400, 4);
  assert.ok(await page.isHidden("#remark"));

  session.run("new a.board --size 40x30 --density 0.4 --force");
  await session.says("remark", /Another board has replaced/);
  await eventually(async () =>
    assert.match(await page.evaluate(() => location.hash), /^#at=20,15&scale=1[26]$/),
  );
  await session.says("plot-caption", /not this board's|no record of the rows/);
});

test("a pause lasts through a reload, and a lost connection comes back", async (t) => {
  const session = restlessSoup(t, 100);
  const direct = await session.view("a.board");
  const tunnel = new Tunnel();
  const page = (session.page = await direct.context().newPage());
  // The test moves the page's clock, so as not to wait for its time limits.
  await page.clock.install();
  await page.goto(await tunnel.start(t, direct.url()));
  await session.says("pause", "No job");

  await Promise.all([page.waitForResponse(/picture.*held=/), page.keyboard.press("Space")]);
  session.run("step a.board -n 7");
  await page.reload();
  await session.says("job", /^The job finished at generation 7\./);
  await session.says("pause", "Paused");
  await session.says("generation", "0");
  await page.keyboard.press("Space");
  await session.says("generation", "7");

  /** Moves the clock on until the page shows `expected`. */
  const saysInTime = (id, expected) =>
    eventually(async () => {
      await page.clock.fastForward(1000);
      assert.match(await page.textContent(`#${id}`), expected);
    });
  tunnel.cut();
  await session.says("problem-heading", /the connection is lost/);
  await session.says("job", /^No news of the job\. The last commit seen was/);
  await page.keyboard.press("Space");
  session.run("step a.board -n 1");
  tunnel.restore();
  await saysInTime("generation", /^8$/);
  await saysInTime("pause", /^Finished$/);

  tunnel.stall();
  await saysInTime("problem-heading", /^The server is not answering$/);
  session.run("step a.board -n 1");
  tunnel.restore();
  await saysInTime("generation", /^9$/);
  await page.waitForSelector("#problem", { state: "hidden" });
});
