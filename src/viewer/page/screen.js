// Paints the canvas: pictures where the camera puts them, then lines and boxes.

import { contextOf } from "./dom.js";
import { divideUp, intersection, formatRect } from "./geometry.js";

/** @import { Camera, Pixel } from "./camera.js" */
/** @import { Rect } from "./geometry.js" */
/** @import { Picture } from "./pictures.js" */

const OFF_THE_BOARD = "#050610";
/** The colour of cells that no picture shows yet, which must not be mistaken for dead ones. */
const UNKNOWN = "#1a1e33";
/** The colour of the line around the board. */
const BORDER = "#39426e";
const GRID = UNKNOWN;
const SELECTION = "#ffffff";
/** The colour of the boxes around objects that a search has found, or a cell that was gone to. */
const MARK = "#ff5fa2";
/** From this many pixels a cell, there are lines between cells. */
const GRID_FROM = 8n;
/** From this many pixels a cell, the box around a single cell fits it closely. */
const CLOSE_BOX_FROM = 6n;
/**
 * A picture that would be magnified more than this is not drawn, since it says nothing about the
 * view.
 */
const MOST_MAGNIFIED = 256n;

export class Screen {
  /** The canvas's pixels in a CSS pixel. */
  #ratio = 1;
  /**
   * Everything that the last painting depended on. If none of it has changed, painting is skipped.
   * @type {unknown[]}
   */
  #scene = [];
  #canvas;
  #camera;
  #context;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    this.#canvas = canvas;
    this.#camera = camera;
    this.#context = contextOf(canvas);
  }

  /**
   * Sizes the canvas to fill `room`, with at most `mostPixels`. Each of the canvas's pixels is a
   * whole number of the display's, so cells are crisp.
   * @param {DOMRect} room
   * @param {number} mostPixels
   */
  resize(room, mostPixels) {
    /** @type {(side: number, pixelSize: number) => number} */
    const pixels = (side, pixelSize) =>
      Math.max(1, Math.ceil((side * devicePixelRatio) / pixelSize));
    let pixelSize = Math.max(1, Math.round(devicePixelRatio));
    while (pixels(room.width, pixelSize) * pixels(room.height, pixelSize) > mostPixels) pixelSize++;
    const size = { width: pixels(room.width, pixelSize), height: pixels(room.height, pixelSize) };
    this.#ratio = devicePixelRatio / pixelSize;
    Object.assign(this.#camera, size);
    if (this.#canvas.width !== size.width || this.#canvas.height !== size.height) {
      Object.assign(this.#canvas, size);
    }
    this.#canvas.style.width = `${size.width / this.#ratio}px`;
    this.#canvas.style.height = `${size.height / this.#ratio}px`;
  }

  /**
   * Returns the canvas's pixel under the pointer of an event.
   * @param {MouseEvent} event
   * @returns {Pixel}
   */
  pixelUnder({ clientX, clientY }) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    // The browser moves the canvas to a whole pixel of the display.
    /** @type {(place: number, start: number) => number} */
    const along = (place, start) =>
      Math.floor((place - Math.round(start * devicePixelRatio) / devicePixelRatio) * this.#ratio);
    return { x: along(clientX, left), y: along(clientY, top) };
  }

  /**
   * Paints the pictures, the grid, the board's outline, the parts of the selection, the `marks`
   * around found objects, and a box around the `target` cell.
   * @param {Picture[]} pictures
   * @param {Rect[]} selection
   * @param {Rect[]} marks
   * @param {Rect | undefined} target
   */
  paint(pictures, selection, marks, target) {
    const { width, height, view, extent } = this.#camera;
    const { x, y } = this.#camera.pixelOf({ x: view?.x ?? 0n, y: view?.y ?? 0n });
    const scene = [
      width,
      height,
      view && formatRect(view),
      x,
      y,
      this.#camera.scale,
      pictures,
      selection,
      marks,
      target,
    ];
    if (scene.every((part, index) => part === this.#scene[index])) return;
    this.#scene = scene;
    this.#context.fillStyle = OFF_THE_BOARD;
    this.#context.fillRect(0, 0, width, height);
    if (!view) return;

    this.#context.save();
    this.#context.beginPath();
    this.#context.rect(...this.#box(view));
    this.#context.clip();
    this.#context.fillStyle = UNKNOWN;
    this.#context.fill();
    this.#context.imageSmoothingEnabled = false;
    for (const picture of pictures) this.#drawPicture(picture, view);
    this.#drawGrid();
    this.#context.restore();

    this.#outline(extent, BORDER, 0);
    for (const mark of marks) this.#outline(mark, MARK, 4);
    for (const part of selection) this.#outline(part, OFF_THE_BOARD, 1);
    for (const part of selection) this.#outline(part, SELECTION, 0);
    if (target) {
      // A box that fits a small cell closely would be too small to find.
      const gaps = this.#camera.pixelsPerCell >= CLOSE_BOX_FROM ? [0, 1] : [4];
      for (const gap of gaps) this.#outline(target, MARK, gap);
    }
  }

  /**
   * Draws a picture where the camera puts it. Only the part in view is placed, since the rest may
   * lie too far off for a canvas's arithmetic.
   * @param {Picture} picture
   * @param {Rect} view
   */
  #drawPicture({ subject: { rect, cell }, canvas }, view) {
    const part = intersection(rect, view);
    const { pixelsPerCell, cellsPerPixel } = this.#camera;
    if (!part || cell * pixelsPerCell > MOST_MAGNIFIED * cellsPerPixel) return;
    const [left, top] = [(part.x - rect.x) / cell, (part.y - rect.y) / cell];
    const width = divideUp(part.x + part.width - rect.x, cell) - left;
    const height = divideUp(part.y + part.height - rect.y, cell) - top;
    const from = this.#camera.pixelOf({ x: rect.x + left * cell, y: rect.y + top * cell });
    const scale = Number(cell * pixelsPerCell) / Number(cellsPerPixel);
    const [across, down] = [Number(width), Number(height)];
    this.#context.drawImage(
      canvas,
      Number(left),
      Number(top),
      across,
      down,
      from.x,
      from.y,
      across * scale,
      down * scale,
    );
  }

  /** Draws lines between the cells, if they are large enough. */
  #drawGrid() {
    const { width, height, pixelsPerCell } = this.#camera;
    if (pixelsPerCell < GRID_FROM) return;
    const first = this.#camera.pixelOf(this.#camera.cellAt({ x: 0, y: 0 }));
    this.#context.fillStyle = GRID;
    for (let x = first.x; x < width; x += Number(pixelsPerCell))
      this.#context.fillRect(x, 0, 1, height);
    for (let y = first.y; y < height; y += Number(pixelsPerCell))
      this.#context.fillRect(0, y, width, 1);
  }

  /**
   * Draws a line around `rect`, with `gap` pixels between.
   * @param {Rect} rect
   * @param {string} colour
   * @param {number} gap
   */
  #outline(rect, colour, gap) {
    const [x, y, width, height] = this.#box(rect);
    this.#context.strokeStyle = colour;
    this.#context.strokeRect(
      x - gap - 0.5,
      y - gap - 0.5,
      width + 2 * gap + 1,
      height + 2 * gap + 1,
    );
  }

  /**
   * Returns the x, y, width and height of `rect` in pixels, cut off a little way outside the
   * screen.
   * @param {Rect} rect
   * @returns {[number, number, number, number]}
   */
  #box({ x, y, width, height }) {
    const SLACK = 16;
    /** @type {(at: number, side: number) => number} */
    const near = (at, side) => Math.min(Math.max(at, -SLACK), side + SLACK);
    const first = this.#camera.pixelOf({ x, y });
    const last = this.#camera.pixelOf({ x: x + width - 1n, y: y + height - 1n });
    const cell = Number(this.#camera.pixelsPerCell);
    const screen = this.#camera;
    const [left, top] = [near(first.x, screen.width), near(first.y, screen.height)];
    return [
      left,
      top,
      near(last.x + cell, screen.width) - left,
      near(last.y + cell, screen.height) - top,
    ];
  }
}
