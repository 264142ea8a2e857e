// Joins the parts of the page. Whatever changes calls `refresh`, which brings the whole page up to
// date.

import { readAddress, writeAddress } from "./address.js";
import { Camera } from "./camera.js";
import { describeBoard, describeColours, describePointer } from "./captions.js";
import { button, byId, onEntry } from "./dom.js";
import { Follower } from "./follower.js";
import { around, contains, intersection, parseCell, parseRect } from "./geometry.js";
import { listenToGestures } from "./gestures.js";
import { Pictures } from "./pictures.js";
import { Plot } from "./plot.js";
import { Screen } from "./screen.js";
import { Selection } from "./selection.js";
import { LAYERS } from "./server.js";
import { describeStatus } from "./status.js";

/** @import { Pixel } from "./camera.js" */
/** @import { Layer } from "./server.js" */

/** The rectangle that is shown of an infinite plane without life. */
const AROUND_THE_ORIGIN = { x: -32n, y: -32n, width: 64n, height: 64n };

/** @type {Layer} */
let layer = "density";
/** @type {Pixel | undefined} */
let pointer;
/**
 * The cell that was last entered in "Go to", which is marked.
 * @type {import("./geometry.js").Rect | undefined}
 */
let markedCell;
/** @type {Plot | undefined} */
let plot;
/**
 * The last state that the page has shown.
 * @type {import("./follower.js").State | undefined}
 */
let shown;
let isSelecting = false;
let hasStarted = false;
let isRefreshDue = false;

const stage = byId("stage", HTMLElement);
const canvas = byId("screen", HTMLCanvasElement);
const placeField = byId("place", HTMLInputElement);
const camera = new Camera();
const screen = new Screen(canvas, camera);
const pictures = new Pictures(refresh);
const follower = new Follower(takeState);
const selection = new Selection({
  camera,
  state: () => follower.state,
  layer: () => layer,
  refresh,
});

/** Brings the page up to date with a state, or a failure, that has just come from the server. */
function takeState() {
  const { state, failure } = follower;
  if (state && !failure) {
    camera.extent = parseRect(state.extent) ?? camera.extent;
    if (shown && state.board_number !== shown.board_number) forgetBoard(shown);
    shown = state;
    selection.updateButtons();
    if (pictures.failure) pictures.retry();
    if (state.has_plot) plot ??= new Plot({ held: () => follower.state?.held, refresh });
    describeBoard(state);
    if (!hasStarted) start();
  }
  refresh();
}

/**
 * Clears away what belongs to a board whose name another has taken. The view stays only if the new
 * board covers the same cells.
 * @param {import("./follower.js").State} old
 */
function forgetBoard(old) {
  const isSameSize = old.extent === follower.state?.extent && old.whole === follower.state.whole;
  if (!isSameSize) fit();
  const kept = isSameSize ? selection.rect : undefined;
  // Clearing the selection drops any census of the old cells.
  selection.choose(undefined);
  selection.choose(kept);
  markedCell = undefined;
  pictures.clear();
  plot?.forget();
  follower.announce("Another board has replaced the one that was here.");
}

/** Sets up the view, once the first state has come. */
function start() {
  hasStarted = true;
  resize();
  followAddress();
  new ResizeObserver(resize).observe(stage);
  addEventListener("hashchange", followAddress);
  // Ages grow while nothing else changes.
  setInterval(() => document.hidden || describeStatus(follower, pictures), 1000);
}

/** Makes the canvas fill the room that the page has for it. */
function resize() {
  screen.resize(stage.getBoundingClientRect(), follower.state?.most_pixels ?? Infinity);
  // A canvas that changes size is blank, and would flicker until the next frame.
  paint();
  refresh();
}

/** Sets the view, the layer and the selection from the page's address. */
function followAddress() {
  const address = readAddress();
  fit();
  if (address.at) goTo(address.at);
  if (address.scale) camera.scale = address.scale;
  layer = address.layer ?? "density";
  selection.choose(address.selection);
}

/** Shows the whole board or, where it is endless, all its life. */
function fit() {
  const whole = parseRect(follower.state?.whole ?? "");
  camera.fit(whole ?? intersection(AROUND_THE_ORIGIN, camera.extent) ?? camera.extent);
}

/**
 * Centres the view on a cell, and zooms in far enough to tell it from its neighbours.
 * @param {import("./geometry.js").Cell} cell
 */
function goTo(cell) {
  if (camera.pixelsPerCell === 1n) camera.scale = "8";
  camera.goTo(cell);
}

/**
 * Updates the whole page in the next animation frame. Several calls before then make one update.
 */
function refresh() {
  canvas.ariaBusy = "true";
  if (isRefreshDue) return;
  isRefreshDue = true;
  // A hidden page gets no frames, and so asks for no pictures.
  requestAnimationFrame(() => {
    isRefreshDue = false;
    const { state, failure } = follower;
    const { view: rect, cellsPerPixel: cell } = camera;
    const canAsk = state && rect && !failure;
    pictures.want(canAsk ? { ...state, rect, cell, layer } : undefined);
    if (hasStarted) writeAddress(camera, layer, selection.rect, plot?.addressParts ?? []);
    paint();
    plot?.mark(pictures.newest?.about.generation);
    describeStatus(follower, pictures);
    describeColours(pictures.newest);
    describePointer(camera, pointer, pictures.newest);
    for (const own of LAYERS) button(`layer-${own}`).ariaPressed = `${own === layer}`;
    button("select").ariaPressed = `${isSelecting}`;
    canvas.classList.toggle("selecting", isSelecting);
    canvas.classList.toggle("stale", Boolean(failure ?? pictures.failure));
    canvas.ariaBusy = `${pictures.isBusy}`;
  });
}

function paint() {
  screen.paint(pictures.stack, selection.parts, selection.marks, markedCell);
}

/**
 * Wraps `action`, so that the page is refreshed after each call.
 * @template {unknown[]} Arguments
 * @param {(...given: Arguments) => unknown} action
 * @returns {(...given: Arguments) => void}
 */
const thenRefresh =
  (action) =>
  (...given) => {
    action(...given);
    refresh();
  };

listenToGestures(canvas, screen, {
  pan: thenRefresh((across, down) => camera.pan(across, down)),
  zoom: thenRefresh((steps, pivot) => camera.zoom(steps, pivot)),
  hover(pixel) {
    pointer = pixel;
    describePointer(camera, pointer, pictures.newest);
  },
  isSelecting: () => isSelecting,
  select(from, to, isFinished) {
    isSelecting &&= !isFinished;
    selection.drag(camera.areaBetween(from, to));
  },
});

onEntry(placeField, (text) => {
  const [cell, rect] = [parseCell(text), parseRect(text)];
  if (!cell && !rect) return "Type x,y, such as 100,-20 or 1e6,2^20, or x,y,width,height.";
  if (cell && contains(camera.extent, cell)) goTo(cell);
  else if (rect && intersection(rect, camera.extent)) camera.fit(rect);
  else return "That is not on the board.";
  markedCell = cell && around(cell, cell);
  refresh();
  return undefined;
});

/** Drops the selection and the mark of "Go to". */
function clearMarks() {
  isSelecting = false;
  markedCell = undefined;
  selection.choose(undefined);
}

/**
 * Returns an action that pans by so many eighths of the screen.
 * @type {(across: number, down: number) => () => void}
 */
const panBy = (across, down) => () =>
  camera.pan(across * (camera.width >> 3), down * (camera.height >> 3));

/**
 * Each command's keys, the id of its button if it has one, and what it does.
 * @type {{ keys: string[], id?: string, action: () => unknown }[]}
 */
const COMMANDS = [
  { keys: ["arrowleft"], action: panBy(-1, 0) },
  { keys: ["arrowright"], action: panBy(1, 0) },
  { keys: ["arrowup"], action: panBy(0, -1) },
  { keys: ["arrowdown"], action: panBy(0, 1) },
  { keys: ["+", "="], id: "zoom-in", action: () => camera.zoom(1) },
  { keys: ["-", "_"], id: "zoom-out", action: () => camera.zoom(-1) },
  { keys: ["f", "0"], id: "fit", action: fit },
  { keys: ["g"], action: () => placeField.select() },
  { keys: [" "], id: "pause", action: () => follower.togglePause() },
  { keys: ["s"], id: "select", action: () => (isSelecting = !isSelecting) },
  { keys: ["escape"], action: clearMarks },
  { keys: ["n"], action: () => selection.visit(1) },
  { keys: ["p"], action: () => selection.visit(-1) },
  ...LAYERS.map((own, index) => ({
    keys: [`${index + 1}`],
    id: `layer-${own}`,
    action: () => (layer = own),
  })),
];

for (const { id, action } of COMMANDS) if (id) button(id).onclick = thenRefresh(action);

// After a click, Space should pause, and not press that button again.
addEventListener("click", ({ target, detail }) => {
  if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
});

addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  const takesTheKey = key === " " ? "input, select, button, summary" : "input, select";
  if (ctrlKey || metaKey || altKey || (target instanceof Element && target.matches(takesTheKey)))
    return;
  const command = COMMANDS.find(({ keys }) => keys.includes(key.toLowerCase()));
  if (!command) return;
  event.preventDefault();
  thenRefresh(command.action)();
});
