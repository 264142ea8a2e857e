// A job notices the page that follows it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Session, eventually } from "./session.js";

test("a job that would not commit by itself moves on while a page follows it", async (t) => {
  const session = new Session(t);
  // Under this rule a soup never settles.
  session.run("new a.board --size 256 --density 0.4 --edge torus --seed 1 --rule B34/S34");
  const page = await session.view("a.board --stats a.csv");
  await session.says("generation", "0");

  // The default interval is longer than `eventually` waits, and these few rows fill no buffer.
  session.start("step a.board -n 1000000000000 --stats a.csv --stats-every 100000 --threads 1");
  await eventually(async () => assert.match(await page.textContent("#generation"), /^[1-9]/));
  assert.match(readFileSync(session.path("a.csv"), "utf8"), /^0,\d+/m);
});
