// Writes the text around the board: what the board is, and what its colours mean.

import { byId, formatCount, make, setText, show } from "./dom.js";
import { contains, parseRect } from "./geometry.js";

/** @import { Camera, Pixel } from "./camera.js" */
/** @import { State } from "./follower.js" */
/** @import { Picture } from "./pictures.js" */

/** @type {Record<string, string>} */
const EDGES = { grow: "infinite plane", dead: "dead edges" };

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
  if (list.textContent === key.map(([, meaning]) => meaning).join("")) return;
  const items = key.map(([shade, meaning]) => {
    const swatch = make("i");
    swatch.style.background = `rgb(${colours[shade]?.join()})`;
    return make("li", swatch, meaning);
  });
  list.replaceChildren(...items);
}

/**
 * Shows the scale, and the coordinates and state of the cell under the pointer.
 * @param {Camera} camera
 * @param {Pixel | undefined} pointer
 * @param {Picture | undefined} picture
 */
export function describePointer(camera, pointer, picture) {
  const { cellsPerPixel, pixelsPerCell, extent } = camera;
  const cell = pointer && camera.cellAt(pointer);
  const meaning = cell && cellsPerPixel === 1n && picture?.meaningOf(cell);
  setText(
    "pointer",
    cell && contains(extent, cell) ? `${cell.x},${cell.y}${meaning ? ` ${meaning}` : ""}` : "",
  );
  setText(
    "scale",
    cellsPerPixel > 1n
      ? `1 px = ${formatCount(cellsPerPixel)} cells`
      : `1 cell = ${pixelsPerCell} px`,
  );
}
