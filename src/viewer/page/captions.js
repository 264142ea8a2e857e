// Writes the text around the board: what the board is, and what its colours mean.

import { byId, formatCount, make, setText, show } from "./dom.js";
import { contains, parseRect } from "./geometry.js";

/** @import { Camera, Pixel } from "./camera.js" */
/** @import { State } from "./follower.js" */
/** @import { Picture } from "./pictures.js" */

/** @type {Record<string, string>} */
const EDGES = { grow: "infinite plane", dead: "dead edges" };

/** What the key lists now, as JSON, so that it is not rebuilt for every picture. */
let shownKey = "";

/**
 * Shows the board's name, size, rule, generation, population and comments.
 * @param {State} state
 */
export function describeBoard(state) {
  const file = state.file.replace(/^.*\//, "");
  const whole = parseRect(state.whole);
  const size = whole ? `${formatCount(whole.width)}×${formatCount(whole.height)}` : "empty";
  document.title = `${file} · lifeband`;
  setText("file", file);
  setText("generation", formatCount(state.generation));
  setText("population", formatCount(state.population));
  setText("rule", state.rule);
  setText("grid", `${size}, ${EDGES[state.edge] ?? state.edge}`);
  byId("file", HTMLElement).title = state.file;
  byId("rule", HTMLElement).title = state.rule;
  setText("name", state.name || "Comments");
  setText("comments", state.comments);
  show("notes", Boolean(state.name || state.comments));
  show("pause", state.can_change);
}

/**
 * Shows the legend of a picture's colours.
 * @param {Picture | undefined} picture
 */
export function describeColours(picture) {
  const { key = [], colours = [] } = picture?.about ?? {};
  const list = byId("key", HTMLElement);
  const entries = key.map(([shades, meaning]) => ({
    meaning,
    ramp: shades.map((shade) => `rgb(${colours[shade]?.join()})`),
  }));
  const signature = JSON.stringify(entries);
  if (signature === shownKey) return;
  shownKey = signature;
  const items = entries.map(({ meaning, ramp }) => {
    const swatch = make("i");
    swatch.classList.toggle("ramp", ramp.length > 1);
    swatch.style.background = `linear-gradient(to right, ${ramp[0]}, ${ramp.join()})`;
    return make("li", swatch, meaning);
  });
  list.replaceChildren(...items);
}

/**
 * Shows the scale, and the coordinates and state of the cell under the pointer. Without a pointer
 * on the board, it is the cell in the centre.
 * @param {Camera} camera
 * @param {Pixel | undefined} pointer
 * @param {Picture | undefined} picture
 */
export function describePointer(camera, pointer, picture) {
  const { cellsPerPixel, pixelsPerCell, extent } = camera;
  const pointed = pointer && camera.cellAt(pointer);
  const isPointing = pointed && contains(extent, pointed);
  const cell = isPointing ? pointed : camera.centre;
  const meaning = cellsPerPixel === 1n && picture?.meaningOf(cell);
  const words = [!isPointing && "Centre", `${cell.x},${cell.y}`, meaning];
  setText("pointer", picture ? words.filter(Boolean).join(" ") : "");
  setText(
    "scale",
    cellsPerPixel > 1n
      ? `1 px = ${formatCount(cellsPerPixel)} cells`
      : `1 cell = ${pixelsPerCell} px`,
  );
}
