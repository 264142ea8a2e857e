// Draws the plot of a `--stats` file.

import { byId, formatCount, make, contextOf, setText, show } from "./dom.js";
import { Failure, UNREACHABLE, ask } from "./server.js";

/** @typedef {[least: number, most: number]} Range */
/**
 * Each stretch of rows has a range for each heading. The first is the generation.
 * @typedef {{ headings: string[], stretches: Range[][], has_more: boolean, remark?: string }} Table
 */

/**
 * How often the file is asked for. A job writes rows as it commits, and now and then in between.
 */
const POLL_MILLISECONDS = 5000;
const LINE = "#3cc8a0";
const AXES = "#2b3358";
const LABELS = "#98a1c4";
/** The colour of the mark at the generation that is on the screen. */
const NOW = "#f0d75a";
/** The room for labels, in CSS pixels. */
const [LEFT, BOTTOM, TOP, RIGHT] = [44, 20, 8, 2];
/** Values that span more than this factor are plotted on a logarithmic scale. */
const LOGARITHMIC_FROM = 8;

const NO_TABLE = { headings: [], stretches: [], has_more: false };

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export class Plot {
  /** @type {Table} */
  #table = NO_TABLE;
  #generation = 0;
  /** Ends the wait before the next request. */
  #wake = () => {};
  /**
   * The pointer's x over the plot, in CSS pixels.
   * @type {number | undefined}
   */
  #hovered;
  #canvas = byId("plot-canvas", HTMLCanvasElement);
  #choice = byId("plot-column", HTMLSelectElement);

  constructor() {
    show("plot", true);
    this.#choice.onchange = () => this.#draw();
    this.#canvas.onpointermove = ({ offsetX }) => this.#hover(offsetX);
    this.#canvas.onpointerleave = () => this.#hover(undefined);
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    void this.#follow();
  }

  /**
   * Marks the generation that is on the screen.
   * @param {number} generation
   */
  mark(generation) {
    if (Object.is(generation, this.#generation)) return;
    this.#generation = generation;
    this.#wake();
    this.#draw();
  }

  /**
   * Fetches the table for as long as the page lives, and at once while the server has more to read.
   */
  async #follow() {
    for (let last = ""; ;) {
      try {
        const text = document.hidden ? last : await (await ask("plot")).text();
        if (text !== last) this.#take(/** @type {Table} */ (JSON.parse(text)));
        last = text;
      } catch (error) {
        const { status, message } = Failure.from(error);
        if (status !== UNREACHABLE) this.#take({ ...NO_TABLE, remark: message });
        last = "";
      }
      const pause = this.#table.has_more && last && !document.hidden ? 0 : POLL_MILLISECONDS;
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        setTimeout(resolve, pause);
      });
    }
  }

  /**
   * Shows a table that has arrived, and offers its columns in the menu.
   * @param {Table} table
   */
  #take(table) {
    if (table.headings.join() !== this.#table.headings.join()) {
      this.#choice.replaceChildren(...table.headings.slice(1).map((name) => make("option", name)));
    }
    this.#table = table;
    this.#choice.hidden = table.headings.length === 0;
    this.#draw();
  }

  /**
   * Redraws the plot with the pointer at `x`, or without a pointer.
   * @param {number | undefined} x
   */
  #hover(x) {
    this.#hovered = x;
    this.#draw();
  }

  /** Draws the chosen column against the generation, with its axes, marks and caption. */
  #draw() {
    const column = this.#choice.selectedIndex + 1;
    const points = this.#table.stretches.flatMap((stretch) => {
      const [generations, values] = [stretch[0], stretch[column]];
      return generations && values ? [{ generations, values }] : [];
    });
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    Object.assign(this.#canvas, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    });
    const [first, last] = [points[0], points.at(-1)];
    if (!first || !last) return setText("plot-caption", this.#table.remark ?? "No rows yet.");

    const [start, end] = [first.generations[0], last.generations[1]];
    const values = points.flatMap((point) => point.values);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const isLogarithmic = low > 0 && high > low * LOGARITHMIC_FROM;
    const [warp, unwarp] = isLogarithmic ? [Math.log, Math.exp] : [Number, Number];
    const x = scale(start, end, LEFT, width - RIGHT);
    const level = scale(warp(low), warp(high), height - BOTTOM, TOP);
    const y = (/** @type {number} */ value) => level(warp(value));

    const context = contextOf(this.#canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, {
      font: "11px system-ui, sans-serif",
      textAlign: "right",
      textBaseline: "middle",
    });
    for (const value of new Set([
      low,
      low < high ? unwarp((warp(low) + warp(high)) / 2) : low,
      high,
    ])) {
      context.fillStyle = AXES;
      context.fillRect(LEFT, Math.round(y(value)), width, 1);
      context.fillStyle = LABELS;
      context.fillText(compact.format(value), LEFT - 6, y(value));
    }
    context.fillText(formatCount(end), width - RIGHT, height - 6);
    context.textAlign = "left";
    context.fillText(formatCount(start), LEFT, height - 6);

    // The outline runs along the greatest values and back along the least, so that each stretch of
    // rows shows its whole range.
    const middle = (/** @type {Range} */ [from, to]) => x((from + to) / 2);
    for (const point of points) context.lineTo(middle(point.generations), y(point.values[1]));
    for (const point of points.toReversed())
      context.lineTo(middle(point.generations), y(point.values[0]));
    Object.assign(context, {
      fillStyle: LINE,
      strokeStyle: LINE,
      lineWidth: 1.5,
      lineJoin: "round",
    });
    context.fill();
    context.stroke();

    /**
     * Draws a vertical line across the plot.
     * @type {(at: number, colour: string) => void}
     */
    const rule = (at, colour) => {
      context.fillStyle = colour;
      context.fillRect(Math.round(at), TOP, 1, height - BOTTOM - TOP);
    };
    if (this.#generation >= start && this.#generation <= end) rule(x(this.#generation), NOW);
    const hovered = this.#hovered;
    const point =
      hovered === undefined
        ? undefined
        : (points.find((point) => x(point.generations[1]) >= hovered) ?? last);
    if (point) rule(middle(point.generations), LABELS);
    const plain =
      this.#table.remark ?? `By generation${isLogarithmic ? ", on a logarithmic scale" : ""}.`;
    setText(
      "plot-caption",
      point ? `Generation ${span(point.generations)}: ${span(point.values)}` : plain,
    );
  }
}

/**
 * Returns the linear function that takes `from` to `start` and `to` to `end`.
 * @param {number} from
 * @param {number} to
 * @param {number} start
 * @param {number} end
 * @returns {(value: number) => number}
 */
function scale(from, to, start, end) {
  return (value) => start + (end - start) * (to > from ? (value - from) / (to - from) : 0.5);
}

/**
 * Writes a range in words, or as one number if its ends are equal.
 * @param {Range} range
 */
const span = ([least, most]) =>
  least === most ? formatCount(least) : `${formatCount(least)} to ${formatCount(most)}`;
