// Starts Chromium or Firefox with no window, and does what Playwright cannot do alike in both.
//
// Firefox is the stock one, driven over WebDriver BiDi. package.json pins Playwright, because from
// 1.65 it sends `emulation.setMediaFeaturesOverride`, which Firefox 153 does not know.

import { existsSync } from "node:fs";
import { basename, delimiter, join } from "node:path";

import { chromium, firefox } from "playwright-core";

/** Returns the first of these programs that is on the path, and throws if none is. */
function findProgram(...names) {
  const folders = process.env.PATH.split(delimiter);
  const found = names.flatMap((name) => folders.map((it) => join(it, name))).find(existsSync);
  if (!found) throw new Error(`cannot find ${names.join(" or ")} on the path`);
  return found;
}

/** Starts the Chromium that `$CHROMIUM` names, or else the one on the path. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Starts the Firefox that `$FIREFOX` names, or else the one on the path. */
function launchFirefox() {
  const executablePath = process.env.FIREFOX ?? findProgram("firefox-esr", "firefox");
  // As on a phone, and in Chromium without a window, a scroll bar takes no room from the page.
  const firefoxUserPrefs = { "ui.useOverlayScrollbars": 1 };
  return firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs });
}

/** Returns a function that sends a touch through Chromium's DevTools protocol. */
async function touchInChromium(page) {
  const device = await page.context().newCDPSession(page);
  return (type, places) => {
    const touchPoints = places.map(([x, y], id) => ({ x, y, id }));
    return device.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
}

/** Returns a page's WebDriver BiDi connection, to which Playwright has no public way. */
const connectionOf = (page) => page._connection.toImpl(page).delegate._session;

/** Returns a function that sends a touch through WebDriver BiDi, where `page.tap` does nothing. */
async function touchInFirefox(page) {
  const connection = connectionOf(page);
  let fingersDown = [];
  return (type, places) => {
    const fingers = type === "touchEnd" ? fingersDown : places;
    fingersDown = places;
    const actions = fingers.map(([x, y], index) => {
      const move = { type: "pointerMove", x, y };
      const steps = {
        touchStart: [move, { type: "pointerDown", button: 0 }],
        touchMove: [move],
        touchEnd: [{ type: "pointerUp", button: 0 }],
      };
      const parameters = { pointerType: "touch" };
      return { type: "pointer", id: `finger${index}`, parameters, actions: steps[type] };
    });
    return connection.send("input.performActions", { context: connection.sessionId, actions });
  };
}

/** Waits for Chromium's next download, and returns its name and where it lies. */
async function downloadInChromium(page) {
  const download = await page.waitForEvent("download");
  return { name: download.suggestedFilename(), path: await download.path() };
}

/** Does the same in Firefox, whose downloads of a blob have no id, so Playwright drops them. */
async function downloadInFirefox(page) {
  const { filepath } = await new Promise((resolve, reject) => {
    connectionOf(page).once("browsingContext.downloadEnd", resolve);
    setTimeout(() => reject(new Error("nothing was downloaded")), 30_000).unref();
  });
  return { name: basename(filepath), path: filepath };
}

const BROWSERS = {
  chromium: { launch: launchChromium, touchscreen: touchInChromium, download: downloadInChromium },
  firefox: { launch: launchFirefox, touchscreen: touchInFirefox, download: downloadInFirefox },
};

/** The browser that `$TEST_BROWSER` chooses. */
export const chosenBrowser = BROWSERS[process.env.TEST_BROWSER ?? "chromium"];
if (!chosenBrowser) throw new Error("TEST_BROWSER must be chromium or firefox");
