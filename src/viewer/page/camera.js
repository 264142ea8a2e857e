// Tracks which cells are on the screen. All of it is whole numbers, so it is exact at any
// coordinate.

import { around, divideDown, intersection, least, most } from "./geometry.js";

/** @import { Cell, Rect } from "./geometry.js" */
/** @typedef {{ x: number, y: number }} Pixel */

/**
 * The length of a cell in the camera's units. Every number of pixels that a cell can have divides
 * it.
 */
const CELL = 192n;

/**
 * A pixel's length at each zoom, from the nearest: 64, 48, 32 … 2, 1 pixels a cell, then 2, 3, 4, 6
 * … cells a pixel.
 */
const STEPS = [
  ...[64n, 48n, 32n, 24n, 16n, 12n, 8n, 6n, 4n, 3n, 2n, 1n].map((pixels) => CELL / pixels),
  ...Array.from({ length: 110 }, (_, n) => (CELL * BigInt(2 + (n % 2))) << BigInt(n >> 1)),
];

/**
 * The nearest zoom that `fit` chooses, as a pixel's length. No pattern needs to be shown larger.
 */
const NEAREST_FIT = CELL / 24n;

export class Camera {
  /** The width and height of the screen, in pixels. */
  width = 1;
  height = 1;
  /** The rectangle of every cell that the board has. */
  extent = around({ x: 0n, y: 0n }, { x: 0n, y: 0n });
  /** The position of the middle of the screen, in the units of `CELL`. */
  #x = 0n;
  #y = 0n;
  /** The length of a pixel in the units of `CELL`, which is one of `STEPS`. */
  #step = CELL;

  /** The cell in the middle of the screen. */
  get centre() {
    return { x: divideDown(this.#x, CELL), y: divideDown(this.#y, CELL) };
  }

  /** The cells across a pixel, or 1 when zoomed in. */
  get cellsPerPixel() {
    return most(this.#step / CELL, 1n);
  }

  /** The pixels across a cell, or 1 when zoomed out. */
  get pixelsPerCell() {
    return most(CELL / this.#step, 1n);
  }

  /** The pixels across a cell, such as `8` or `1/16`. */
  get scale() {
    return formatScale(this.#step);
  }

  set scale(text) {
    this.#step = STEPS.find((step) => formatScale(step) === text) ?? this.#step;
  }

  /** The cells of the board that are on the screen. */
  get view() {
    const corner = { x: this.width - 1, y: this.height - 1 };
    return this.cellsBetween({ x: 0, y: 0 }, corner);
  }

  /**
   * Returns the cells of the board under two pixels and between them.
   * @param {Pixel} a
   * @param {Pixel} b
   */
  cellsBetween(a, b) {
    return intersection(this.areaBetween(a, b), this.extent);
  }

  /**
   * Returns the rectangle under two pixels and between them, which may reach beyond the board.
   * @param {Pixel} a
   * @param {Pixel} b
   */
  areaBetween(a, b) {
    const { x, y, width, height } = around(this.cellAt(a), this.cellAt(b));
    const rest = this.cellsPerPixel - 1n;
    return { x, y, width: width + rest, height: height + rest };
  }

  /**
   * Returns the first cell under a pixel.
   * @param {Pixel} pixel
   * @returns {Cell}
   */
  cellAt(pixel) {
    const { x, y } = this.#lengthsTo(pixel);
    return { x: divideDown(x, CELL), y: divideDown(y, CELL) };
  }

  /**
   * Returns the pixel in which a cell starts.
   * @param {Cell} cell
   * @returns {Pixel}
   */
  pixelOf(cell) {
    const corner = this.#lengthsTo({ x: 0, y: 0 });
    return {
      x: Number(divideDown(cell.x * CELL - corner.x, this.#step)),
      y: Number(divideDown(cell.y * CELL - corner.y, this.#step)),
    };
  }

  /**
   * Puts a cell in the middle of the screen.
   * @param {Cell} cell
   */
  goTo({ x, y }) {
    this.#moveTo(x * CELL + CELL / 2n, y * CELL + CELL / 2n);
  }

  /**
   * Shows all of `rect`, with `margin` times its size around it.
   * @param {Rect} rect
   */
  fit({ x, y, width, height }, margin = 0n) {
    const span = CELL * (1n + 2n * margin);
    const across = most((width * span) / BigInt(this.width), (height * span) / BigInt(this.height));
    this.#step = STEPS.find((step) => step >= NEAREST_FIT && step > across) ?? this.#step;
    this.#moveTo(x * CELL + (width * CELL) / 2n, y * CELL + (height * CELL) / 2n);
  }

  /**
   * Moves the view right and down by whole pixels.
   * @param {number} across
   * @param {number} down
   */
  pan(across, down) {
    this.#moveTo(this.#x + BigInt(across) * this.#step, this.#y + BigInt(down) * this.#step);
  }

  /**
   * Zooms in by `steps`, or out if that is negative. The cell under `pivot` stays where it is.
   * @param {number} steps
   * @param {Pixel} [pivot]
   */
  zoom(steps, pivot) {
    const index = Math.min(Math.max(STEPS.indexOf(this.#step) - steps, 0), STEPS.length - 1);
    const step = STEPS[index] ?? this.#step;
    // Zooming out stops before the whole board is less than 64 pixels across.
    const isTooFar = step * 64n > CELL * most(this.extent.width, this.extent.height);
    if (steps < 0 && isTooFar && step > CELL) return;
    const shrink = this.#step - step;
    this.#step = step;
    if (!pivot) return;
    const [across, down] = [pivot.x - (this.width >> 1), pivot.y - (this.height >> 1)];
    this.#moveTo(this.#x + BigInt(across) * shrink, this.#y + BigInt(down) * shrink);
  }

  /**
   * Returns the distances from the origin to a pixel's top-left, in the units of `CELL`. Each is a
   * whole number of pixels.
   * @param {Pixel} pixel
   */
  #lengthsTo({ x, y }) {
    /** @type {(centre: bigint, offset: number) => bigint} */
    const along = (centre, offset) =>
      (divideDown(centre, this.#step) + BigInt(offset)) * this.#step;
    return { x: along(this.#x, x - (this.width >> 1)), y: along(this.#y, y - (this.height >> 1)) };
  }

  /**
   * Moves the middle of the screen to a position in the units of `CELL`, but never off the board.
   * @param {bigint} x
   * @param {bigint} y
   */
  #moveTo(x, y) {
    /** @type {(wanted: bigint, start: bigint, length: bigint) => bigint} */
    const within = (wanted, start, length) =>
      least(most(wanted, start * CELL), (start + length) * CELL - 1n);
    this.#x = within(x, this.extent.x, this.extent.width);
    this.#y = within(y, this.extent.y, this.extent.height);
  }
}

/**
 * Writes a pixel's length as the pixels across a cell, such as `8` or `1/16`.
 * @param {bigint} step
 */
const formatScale = (step) => (step > CELL ? `1/${step / CELL}` : `${CELL / step}`);
