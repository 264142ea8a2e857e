// Handles mouse and touch: dragging pans or selects, and the wheel and two fingers zoom.

/** @import { Pixel } from "./camera.js" */
/** @import { Screen } from "./screen.js" */

/**
 * What the page does in answer to each gesture.
 * @typedef {object} Listener
 * @property {(across: number, down: number) => void} pan
 * @property {(steps: number, pivot: Pixel) => void} zoom
 * @property {(pixel: Pixel | undefined) => void} hover
 * @property {() => boolean} isSelecting
 * @property {(from: Pixel, to: Pixel, isFinished: boolean) => void} select
 */

/** The wheel's travel for one step of zoom, in pixels: a notch on most mice. */
const WHEEL_STEP = 100;
/**
 * A touchpad's travel for one step of zoom. Its pinch arrives as a wheel with Ctrl held, in far
 * smaller amounts.
 */
const TOUCHPAD_STEP = 25;

/**
 * Turns the pointer and wheel events of `canvas` into calls of `listener`.
 * @param {HTMLCanvasElement} canvas
 * @param {Pick<Screen, "pixelUnder">} screen
 * @param {Listener} listener
 */
export function listenToGestures(canvas, screen, listener) {
  /**
   * Where each finger or button that is down was last seen, by its pointer's id.
   * @type {Map<number, Pixel>}
   */
  const pressed = new Map();
  /**
   * The pixel at which a drag that selects began.
   * @type {Pixel | undefined}
   */
  let anchor;
  // The distance between two fingers when the zoom last changed.
  let spreadAtLastStep = 0;
  // The wheel's travel, in steps of zoom, that has not yet made a whole step.
  let travel = 0;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    const pixel = screen.pixelUnder(event);
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixel);
    anchor = pressed.size === 1 && (event.shiftKey || listener.isSelecting()) ? pixel : undefined;
    spreadAtLastStep = spread([...pressed.values()]);
    listener.hover(pixel);
  });

  canvas.addEventListener("pointermove", (event) => {
    const pixel = screen.pixelUnder(event);
    listener.hover(pixel);
    if (!pressed.has(event.pointerId)) return;
    const before = middle([...pressed.values()]);
    const fingers = [...pressed.set(event.pointerId, pixel).values()];
    if (anchor) return listener.select(anchor, pixel, false);
    const now = middle(fingers);
    listener.pan(before.x - now.x, before.y - now.y);
    // Two steps of zoom double the scale.
    const steps = Math.trunc(2 * Math.log2(spread(fingers) / spreadAtLastStep));
    if (steps === 0) return;
    spreadAtLastStep *= 2 ** (steps / 2);
    listener.zoom(steps, now);
  });

  canvas.addEventListener("lostpointercapture", (event) => {
    const last = pressed.get(event.pointerId);
    if (anchor && last) listener.select(anchor, last, true);
    anchor = undefined;
    pressed.delete(event.pointerId);
    spreadAtLastStep = spread([...pressed.values()]);
  });

  // This uses `mouseleave` because a finger's `pointerleave` comes as it lifts, and the caption
  // should still show the cell that it touched.
  canvas.addEventListener("mouseleave", () => listener.hover(undefined));

  canvas.addEventListener("dblclick", (event) => listener.zoom(2, screen.pixelUnder(event)));

  /**
   * Zooms by a step for each notch of the wheel.
   * @param {WheelEvent} event
   */
  const turn = (event) => {
    event.preventDefault();
    const step = event.ctrlKey ? TOUCHPAD_STEP : WHEEL_STEP;
    const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
    travel -= isInPixels ? Math.min(Math.max(event.deltaY / step, -1), 1) : Math.sign(event.deltaY);
    const steps = Math.trunc(travel);
    travel -= steps;
    if (steps !== 0) listener.zoom(steps, screen.pixelUnder(event));
  };
  canvas.addEventListener("wheel", turn, { passive: false });
}

/**
 * Returns the point midway between the fingers.
 * @type {(fingers: Pixel[]) => Pixel}
 */
const middle = (fingers) => ({
  x: Math.round(fingers.reduce((sum, { x }) => sum + x, 0) / fingers.length),
  y: Math.round(fingers.reduce((sum, { y }) => sum + y, 0) / fingers.length),
});

/**
 * Returns the distance between the first two fingers, and at least 1.
 * @param {Pixel[]} fingers
 */
const spread = ([a, b]) => (a && b ? Math.max(1, Math.hypot(a.x - b.x, a.y - b.y)) : 1);
