// Writes the text around the board: what the board is, what its colours mean, and what is wrong.

import { button, byId, formatCount, make, setText, show } from "./dom.js";
import { contains, parseRect } from "./geometry.js";
import { DAMAGED, Failure } from "./server.js";

/** @import { Camera, Pixel } from "./camera.js" */
/** @import { Follower, State } from "./follower.js" */
/** @import { Picture, Pictures } from "./pictures.js" */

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
 * Updates the pause button, and shows the most serious problem, or else remarks on the picture.
 * @param {Follower} follower
 * @param {Pictures} pictures
 */
export function describeStatus({ state, failure, isPaused, lostItsHold }, pictures) {
  setText("pause", failure ? "Waiting" : isPaused ? "Paused" : "Following");
  Object.assign(button("pause"), {
    ariaPressed: `${isPaused && !failure}`,
    disabled: Boolean(failure),
  });

  const warning = state?.warnings.length
    ? {
        heading: "The board is damaged, but its cells can be read",
        message: state.warnings.join(". "),
      }
    : undefined;
  const about = pictures.newest?.about;
  const damage = about?.damage ? new Failure(DAMAGED, about.damage) : undefined;
  const problem = failure ?? pictures.failure ?? damage ?? warning;
  show("problem", Boolean(problem));
  setText("problem-heading", problem?.heading ?? "");
  setText("problem-detail", problem?.message.replaceAll("`", "") ?? "");

  const isBehind = about && state && BigInt(about.generation) < BigInt(state.generation);
  const remarks = [
    lostItsHold && "The pause has ended: other pages paused, or this one slept.",
    pictures.isLate && "Loading…",
    about?.can_improve ? "Counting…" : about?.remark,
    isBehind &&
      pictures.isPostponed &&
      `This picture is of generation ${formatCount(about.generation)}.`,
  ];
  const remark = problem ? "" : remarks.filter(Boolean).join(" ");
  setText("remark", remark);
  show("remark", Boolean(remark));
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
