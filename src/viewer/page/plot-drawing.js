// Draws a plot that the server has laid out, and finds the row under the pointer.

import { contextOf, formatCount } from "./dom.js";
import { GenerationRange } from "./plot-range.js";

/** @import { Pixel } from "./camera.js" */

/** @typedef {[x: number, y: number, generation: string, value: number]} Point */
/** @typedef {[share: number, label: string]} Tick */
/**
 * A plot as the server lays it out. Each place is a share of its axis, from 0 to 1.
 * @typedef {object} Layout
 * @property {number} column
 * @property {[string, string]} all The generations of the file's first and last row.
 * @property {[string, string]} shown The first and last generation in view.
 * @property {[number, number]} ends The places of those two.
 * @property {[number, number] | null} logarithms Their logarithms, if the axis is logarithmic.
 * @property {Tick[]} x_ticks
 * @property {Tick[]} y_ticks
 * @property {boolean} refuses_log_y Whether negative values keep the axis of values linear.
 * @property {Point[][]} runs The unbroken parts of the line.
 */
/** @typedef {{ text: string, point?: Point }} Reading */

const LINE = "#3cc8a0";
const GRID = "#2b3358";
const LABELS = "#98a1c4";
const READING = "#e4e8f6";
/** The colour of the mark at the generation that is on the screen. */
const NOW = "#f0d75a";
/** The room below, above and to the right of the plot, in CSS pixels. */
const [BOTTOM, TOP, RIGHT] = [20, 6, 2];
/** The least room beside a label, in CSS pixels. */
const LABEL_GAP = 6;
/** The radius of a row's dot, in CSS pixels. */
const DOT_RADIUS = 2.25;
/** Each row has a dot if there are at least this many CSS pixels for each. */
const PIXELS_PER_DOT = 8;
/** Among the rows within this many CSS pixels of the pointer, the reading goes by height. */
const POINTER_REACH = 1.5;
/** Where generation 0 stands on a logarithmic axis that does not show it. */
const LOGARITHM_OF_UNSEEN_ZERO = -0.3;

/** A layout, fitted to a canvas at its present size. */
export class PlotDrawing {
  #context;
  #layout;
  #left;
  #width;
  #height;
  /** The points that are in view. The line also runs on to one beyond each end. */
  #points;

  /**
   * Fits `layout` to `canvas`, which it clears.
   * @param {HTMLCanvasElement} canvas
   * @param {Layout} layout
   */
  constructor(canvas, layout) {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = contextOf(canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    const labelWidths = layout.y_ticks.map(([, label]) => context.measureText(label).width);
    this.#context = context;
    this.#layout = layout;
    this.#left = Math.ceil(Math.max(0, ...labelWidths)) + LABEL_GAP;
    this.#width = canvas.clientWidth - this.#left - RIGHT;
    this.#height = canvas.clientHeight - TOP - BOTTOM;
    this.#points = layout.runs.flat().filter(([x]) => x >= 0 && x <= 1);

    const [from, to] = [BigInt(layout.shown[0]), BigInt(layout.shown[1])];
    const logarithmOfZero = from === 0n ? layout.logarithms?.[0] : LOGARITHM_OF_UNSEEN_ZERO;
    this.shown = new GenerationRange(from, to, layout.logarithms ? logarithmOfZero : undefined);
    this.all = new GenerationRange(BigInt(layout.all[0]), BigInt(layout.all[1]));
  }

  /**
   * Returns how far along the shown generations the CSS pixel `x` lies, from 0 to 1.
   * @param {number} x
   */
  shareAt(x) {
    const [start, end] = this.#layout.ends;
    return end > start ? (x - this.#x(start)) / (this.#x(end) - this.#x(start)) : 0;
  }

  /**
   * Returns the CSS pixel of `generation`.
   * @param {bigint} generation
   */
  pixelOf(generation) {
    const [start, end] = this.#layout.ends;
    return this.#x(start + (end - start) * this.shown.shareOf(generation));
  }

  /**
   * Returns what the plot says at `pixel`: the nearest row, or that there are none.
   * @param {Pixel} pixel
   * @returns {Reading | undefined}
   */
  readingAt({ x, y }) {
    const across = (/** @type {Point} */ point) => Math.abs(this.#x(point[0]) - x);
    const down = (/** @type {Point} */ point) => Math.abs(this.#y(point[1]) - y);
    const { runs } = this.#layout;
    for (const [index, run] of runs.entries()) {
      const [before, after] = [run.at(-1), runs[index + 1]?.[0]];
      if (!before || !after || x < this.#x(before[0]) || x > this.#x(after[0])) continue;
      if (Math.min(across(before), across(after)) < PIXELS_PER_DOT) continue;
      const [from, to] = [before[2], after[2]].map(formatCount);
      return { text: `No rows between generations ${from} and ${to}.` };
    }
    const close = this.#points.filter((point) => across(point) <= POINTER_REACH);
    const point = leastBy(close, down) ?? leastBy(this.#points, across);
    return point && readingOf(point);
  }

  /**
   * Returns the reading that is `steps` points after that of `generation`, or else the first.
   * @param {string | undefined} generation
   * @param {number} steps
   */
  readingAfter(generation, steps) {
    const index = this.#points.findIndex((point) => point[2] === generation);
    const point = this.#points[index < 0 ? 0 : index + steps] ?? this.#points[index];
    return point && readingOf(point);
  }

  /**
   * Draws the axes and the line, with a mark at the generation `now` and at the point that is read.
   * @param {bigint | undefined} now
   * @param {Point | undefined} read
   */
  paint(now, read) {
    const context = this.#context;
    this.#paintAxes();
    context.beginPath();
    context.rect(this.#left, 0, this.#width, TOP + this.#height);
    context.clip();
    if (now !== undefined && now >= this.shown.from && now <= this.shown.to) {
      this.#paintRule(this.pixelOf(now), NOW);
    }
    const hasDots = this.#points.length * PIXELS_PER_DOT <= this.#width;
    Object.assign(context, { strokeStyle: LINE, lineWidth: 1.5, lineJoin: "round" });
    for (const run of this.#layout.runs) {
      context.beginPath();
      for (const [x, y] of run) context.lineTo(this.#x(x), this.#y(y));
      context.stroke();
      // A run that is shorter than a pixel would not show as a line.
      const length = this.#x(run.at(-1)?.[0] ?? 0) - this.#x(run[0]?.[0] ?? 0);
      if (hasDots || length < 1) for (const point of run) this.#paintDot(point, LINE);
    }
    if (!read) return;
    this.#paintRule(this.#x(read[0]), LABELS);
    this.#paintDot(read, READING, 2 * DOT_RADIUS);
    this.#paintDot(read, LINE);
  }

  /**
   * Shades the part of the plot between two CSS pixels.
   * @param {number} from
   * @param {number} to
   */
  shade(from, to) {
    this.#context.fillStyle = `${LABELS}40`;
    this.#context.fillRect(from, TOP, to - from, this.#height);
  }

  /** Draws the grid, and each label that has room. */
  #paintAxes() {
    const context = this.#context;
    Object.assign(context, { textAlign: "right", textBaseline: "middle" });
    let lastY = Infinity;
    for (const [share, label] of this.#layout.y_ticks) {
      const y = this.#y(share);
      context.fillStyle = GRID;
      context.fillRect(this.#left, Math.round(y), this.#width, 1);
      if (lastY - y < 2 * LABEL_GAP) continue;
      context.fillStyle = LABELS;
      context.fillText(label, this.#left - LABEL_GAP, y);
      lastY = y;
    }
    context.textAlign = "left";
    let free = 0;
    for (const [share, label] of this.#layout.x_ticks) {
      this.#paintRule(this.#x(share), GRID);
      const { width } = context.measureText(label);
      const x = Math.min(Math.max(this.#x(share) - width / 2, 0), this.#x(1) - width);
      if (x < free) continue;
      context.fillStyle = LABELS;
      context.fillText(label, x, TOP + this.#height + BOTTOM / 2 + 1);
      free = x + width + LABEL_GAP;
    }
  }

  /**
   * Draws a vertical line across the plot.
   * @param {number} x
   * @param {string} colour
   */
  #paintRule(x, colour) {
    this.#context.fillStyle = colour;
    this.#context.fillRect(Math.round(x), TOP, 1, this.#height);
  }

  /**
   * Draws a dot on a point.
   * @param {Point} point
   * @param {string} colour
   * @param {number} [radius]
   */
  #paintDot([x, y], colour, radius = DOT_RADIUS) {
    this.#context.fillStyle = colour;
    this.#context.beginPath();
    this.#context.arc(this.#x(x), this.#y(y), radius, 0, 2 * Math.PI);
    this.#context.fill();
  }

  /**
   * Returns the CSS pixel at a share of the axis of generations.
   * @param {number} share
   */
  #x(share) {
    return this.#left + share * this.#width;
  }

  /**
   * Returns the CSS pixel at a share of the axis of values.
   * @param {number} share
   */
  #y(share) {
    return TOP + (1 - share) * this.#height;
  }
}

/**
 * Puts a point in words.
 * @param {Point} point
 * @returns {Reading}
 */
function readingOf(point) {
  const value = point[3].toLocaleString("en", { maximumSignificantDigits: 21 });
  return { text: `Generation ${formatCount(point[2])}: ${value}`, point };
}

/**
 * Returns the first of the points whose `measure` is least.
 * @param {Point[]} points
 * @param {(point: Point) => number} measure
 */
function leastBy(points, measure) {
  let least = points[0];
  for (const point of points) if (least && measure(point) < measure(least)) least = point;
  return least;
}
