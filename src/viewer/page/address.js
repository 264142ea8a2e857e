// Keeps the view in the page's address, such as
// `#at=100,-20&scale=1/16&layer=awake&select=0,0,64,64`.

import { parseCell, parseRect, formatRect } from "./geometry.js";
import { LAYERS } from "./server.js";

/** @import { Camera } from "./camera.js" */
/** @import { Rect } from "./geometry.js" */
/** @import { Layer } from "./server.js" */

/**
 * The delay before the address changes. Browsers refuse a page that changes it many times a second.
 */
const PAUSE_MILLISECONDS = 200;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** Reads the view from the address. Any part that is missing or malformed is undefined. */
export function readAddress() {
  clearTimeout(timer);
  const parts = new URLSearchParams(location.hash.slice(1));
  return {
    at: parseCell(parts.get("at") ?? ""),
    scale: parts.get("scale") ?? undefined,
    layer: LAYERS.find((layer) => layer === parts.get("layer")),
    selection: parseRect(parts.get("select") ?? ""),
  };
}

/**
 * Puts the view in the address, once it has stayed the same for a moment.
 * @param {Camera} camera
 * @param {Layer} layer
 * @param {Rect | undefined} selection
 * @param {string[]} plotParts
 */
export function writeAddress({ centre, scale }, layer, selection, plotParts) {
  const parts = [`at=${centre.x},${centre.y}`, `scale=${scale}`];
  if (layer !== "density") parts.push(`layer=${layer}`);
  if (selection) parts.push(`select=${formatRect(selection)}`);
  parts.push(...plotParts);
  const hash = `#${parts.join("&")}`;
  clearTimeout(timer);
  if (hash === location.hash) return;
  const replaced = location.hash;
  timer = setTimeout(() => {
    // The user may just have entered an address, of which the page is yet to hear.
    if (location.hash === replaced) history.replaceState(null, "", hash);
  }, PAUSE_MILLISECONDS);
}
