// The plot of a `--stats` file: what the user wants to see of it, and the requests for that. The
// server lays the plot out, and `plot-drawing.js` draws it.

import { button, byId, contextOf, formatCount, make, setText, show } from "./dom.js";
import { listenToGestures } from "./gestures.js";
import { PlotDrawing } from "./plot-drawing.js";
import { GenerationRange } from "./plot-range.js";
import { Failure, UNREACHABLE, ask } from "./server.js";

/** @import { Pixel } from "./camera.js" */
/** @import { Layout, Reading } from "./plot-drawing.js" */

/**
 * @typedef {object} Reply
 * @property {string[]} headings
 * @property {Layout | null} plot
 * @property {boolean} has_more Whether the server has yet to read the rest of the file.
 * @property {string | null} remark
 */

/** The least wait before the same plot is asked for again. */
const POLL_MILLISECONDS = 1000;
/**
 * The wait is longer by this many times what the request took, so a long file costs a job little.
 */
const REST_PER_WORK = 10;
/** Two steps of zoom halve the range, as on the board. */
const ZOOM_STEP = Math.SQRT2;
/** The share of the range by which an arrow key pans. */
const PAN_STEP = 1 / 8;
/** A drag must be this many CSS pixels long to choose a range. */
const SHORTEST_DRAG = 4;

/** No row has a later generation than this. */
const LAST_GENERATION = 2n ** 64n - 1n;

/** @type {Reply} */
const NO_REPLY = { headings: [], plot: null, has_more: false, remark: null };

export class Plot {
  #column = 0;
  #isLogarithmic = { x: false, y: false };
  #isLarge = false;
  /**
   * The generations that the user has zoomed in on.
   * @type {GenerationRange | undefined}
   */
  #zoomed;

  #reply = NO_REPLY;
  /** @type {PlotDrawing | undefined} */
  #drawing;
  /**
   * The generation of the picture on the screen.
   * @type {string | undefined}
   */
  #generation;
  /** @type {Reading | undefined} */
  #reading;
  /**
   * Where a pointer rests on the plot, or a finger last touched it.
   * @type {Pixel | undefined}
   */
  #pointer;
  /** The CSS pixels of a drag that have not yet moved the range by a whole generation. */
  #unusedDrag = 0;

  /** Whether the plot has to be asked for again without a wait. */
  #isDue = false;
  /** Ends the wait before the next request. */
  #wake = () => {};
  #request = new AbortController();

  #page;
  #canvas = byId("plot-canvas", HTMLCanvasElement);
  #choice = byId("plot-column", HTMLSelectElement);

  /**
   * @param {object} page
   * @param {() => string | null | undefined} page.held Names the commit of a page that has paused.
   * @param {() => void} page.refresh Brings the page's address up to date.
   */
  constructor(page) {
    this.#page = page;
    show("plot", true);
    this.#listen();
    this.#followAddress();
    void this.#follow();
  }

  /** The parts of the page's address that keep the plot's settings. */
  get addressParts() {
    const parts = [];
    if (this.#isLarge) parts.push("plot=large");
    if (this.#column > 0) parts.push(`column=${this.#column}`);
    if (this.#logarithmicAxes) parts.push(`log=${this.#logarithmicAxes}`);
    if (this.#zoomed) parts.push(`generations=${this.#zoomed.from},${this.#zoomed.to}`);
    return parts;
  }

  /**
   * Marks the generation that is on the screen.
   * @param {string | undefined} generation
   */
  mark(generation) {
    if (generation === this.#generation) return;
    this.#generation = generation;
    this.#draw();
  }

  /** Drops the plot and its zoom, because another board has taken the place of theirs. */
  forget() {
    this.#request.abort();
    this.#zoomed = undefined;
    this.#take(NO_REPLY);
    this.#update();
  }

  /** The letters of the axes that are logarithmic. */
  get #logarithmicAxes() {
    return `${this.#isLogarithmic.x ? "x" : ""}${this.#isLogarithmic.y ? "y" : ""}`;
  }

  /** Takes the settings from the page's address. */
  #followAddress() {
    const parts = new URLSearchParams(location.hash.slice(1));
    const axes = parts.get("log") ?? "";
    const [, from, to] = /^(\d+),(\d+)$/.exec(parts.get("generations") ?? "") ?? [];
    this.#isLarge = parts.get("plot") === "large";
    this.#column = Number(/^\d$/.exec(parts.get("column") ?? "")?.[0] ?? 0);
    this.#isLogarithmic = { x: axes.includes("x"), y: axes.includes("y") };
    const isRange = from && to && BigInt(from) < BigInt(to) && BigInt(to) <= LAST_GENERATION;
    this.#zoomed = isRange ? new GenerationRange(BigInt(from), BigInt(to)) : undefined;
    this.#update();
  }

  /** Connects the controls, the gestures and the keys. */
  #listen() {
    this.#choice.onchange = () => {
      this.#column = this.#choice.selectedIndex;
      this.#update();
    };
    button("plot-log-x").onclick = () => this.#switchScale("x");
    button("plot-log-y").onclick = () => this.#switchScale("y");
    button("plot-zoom-in").onclick = () => this.#zoom(2);
    button("plot-zoom-out").onclick = () => this.#zoom(-2);
    button("plot-all").onclick = () => this.#showAll();
    button("plot-enlarge").onclick = () => this.#enlarge(!this.#isLarge);
    const pixelUnder = (/** @type {MouseEvent} */ { clientX, clientY }) => {
      const { left, top } = this.#canvas.getBoundingClientRect();
      return { x: Math.round(clientX - left), y: Math.round(clientY - top) };
    };
    listenToGestures(
      this.#canvas,
      { pixelUnder },
      {
        pan: (across) => this.#drag(across),
        zoom: (steps, { x }) => this.#zoom(steps, this.#drawing?.shareAt(x)),
        hover: (pixel) => {
          this.#pointer = pixel;
          this.#reading = undefined;
          this.#draw();
        },
        isSelecting: () => false,
        select: (from, to, isFinished) => this.#select(from.x, to.x, isFinished),
      },
    );
    // The plot takes its keys before the board can.
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
    addEventListener("hashchange", () => this.#followAddress());
    new ResizeObserver(() => this.#update()).observe(this.#canvas);
  }

  /**
   * Acts on a key, if the plot has the focus or covers the page.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const { key, target, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey || !(this.#isLarge || target === this.#canvas)) return;
    if (target === this.#choice && key !== "Escape") return;
    const move = (/** @type {number} */ direction) =>
      shiftKey ? this.#readNext(direction) : this.#pan(direction * PAN_STEP);
    /** @type {Record<string, () => unknown>} */
    const actions = {
      arrowleft: () => move(-1),
      arrowright: () => move(1),
      "+": () => this.#zoom(2),
      "=": () => this.#zoom(2),
      "-": () => this.#zoom(-2),
      _: () => this.#zoom(-2),
      f: () => this.#showAll(),
      0: () => this.#showAll(),
      x: () => this.#switchScale("x"),
      y: () => this.#switchScale("y"),
      e: () => this.#enlarge(!this.#isLarge),
      escape: () => (this.#isLarge ? this.#enlarge(false) : this.#canvas.blur()),
    };
    const action = actions[key.toLowerCase()];
    // The board must not move unseen behind a large plot.
    if (action || this.#isLarge) event.stopPropagation();
    if (!action) return;
    event.preventDefault();
    action();
  }

  /**
   * Makes an axis logarithmic, or linear again.
   * @param {"x" | "y"} axis
   */
  #switchScale(axis) {
    this.#isLogarithmic[axis] = !this.#isLogarithmic[axis];
    this.#update();
  }

  /**
   * Makes the plot cover the page, or puts it back in the side panel.
   * @param {boolean} isLarge
   */
  #enlarge(isLarge) {
    this.#isLarge = isLarge;
    this.#pointer = undefined;
    this.#update();
  }

  /** Ends the zoom, so that the plot grows with the file again. */
  #showAll() {
    this.#zoomed = undefined;
    this.#update();
  }

  /**
   * Zooms in by `steps`, or out if they are negative. The generation at the share `pivot` stays
   * put.
   * @param {number} steps
   * @param {number} [pivot] By default, that of the reading or else the middle.
   */
  #zoom(steps, pivot) {
    const read = this.#reading?.point;
    pivot ??= read && this.#drawing ? this.#drawing.shown.shareOf(BigInt(read[2])) : 0.5;
    const fixed = Math.min(Math.max(pivot, 0), 1);
    const kept = ZOOM_STEP ** -steps;
    this.#showPart(fixed * (1 - kept), fixed + (1 - fixed) * kept);
  }

  /**
   * Moves the range by a share of its length, and returns whether that changed it.
   * @param {number} share
   */
  #pan(share) {
    return this.#showPart(share, 1 + share);
  }

  /**
   * Moves the range by so many CSS pixels.
   * @param {number} pixels
   */
  #drag(pixels) {
    if (!this.#drawing || !this.#zoomed) return;
    // What is left of a drag in the other direction would make this one lag.
    this.#unusedDrag = pixels * this.#unusedDrag < 0 ? pixels : pixels + this.#unusedDrag;
    const share = this.#drawing.shareAt(this.#unusedDrag) - this.#drawing.shareAt(0);
    if (this.#pan(share)) this.#unusedDrag = 0;
  }

  /**
   * Shades the range between two CSS pixels, and zooms in on it once the drag is finished.
   * @param {number} from
   * @param {number} to
   * @param {boolean} isFinished
   */
  #select(from, to, isFinished) {
    const drawing = this.#drawing;
    if (!drawing || Math.abs(to - from) < SHORTEST_DRAG) return;
    if (!isFinished) return drawing.shade(from, to);
    const start = Math.max(drawing.shareAt(Math.min(from, to)), 0);
    this.#showPart(start, Math.min(drawing.shareAt(Math.max(from, to)), 1));
  }

  /**
   * Shows the part of the present range between two shares, and returns whether that is a change.
   * @param {number} start
   * @param {number} end
   */
  #showPart(start, end) {
    if (!this.#drawing) return false;
    const { shown, all } = this.#drawing;
    // Gestures come faster than replies, so they build on the range that was last asked for.
    const { from, to } = this.#zoomed ?? all;
    const present = new GenerationRange(from, to, shown.logarithmOfZero);
    const part = present.part(start, end, all);
    if (part.equals(present)) return false;
    this.#zoomed = part.equals(all) ? undefined : part;
    this.#update();
    return true;
  }

  /**
   * Moves the reading to the next point in a direction.
   * @param {number} direction
   */
  #readNext(direction) {
    this.#pointer = undefined;
    this.#reading = this.#drawing?.readingAfter(this.#reading?.point?.[2], direction);
    this.#draw();
  }

  /**
   * Shows the settings in the controls and the address, and asks for the plot that they describe.
   */
  #update() {
    byId("plot", HTMLElement).classList.toggle("large", this.#isLarge);
    for (const covered of document.querySelectorAll("header, main, aside > :not(#plot)")) {
      covered.toggleAttribute("inert", this.#isLarge);
    }
    setText("plot-enlarge", this.#isLarge ? "Close" : "Enlarge");
    button("plot-log-x").ariaPressed = `${this.#isLogarithmic.x}`;
    button("plot-log-y").ariaPressed = `${this.#isLogarithmic.y}`;
    this.#canvas.ariaBusy = "true";
    this.#isDue = true;
    this.#wake();
    this.#page.refresh();
  }

  /** Fetches the plot for as long as the page lives, one request at a time. */
  async #follow() {
    for (;;) {
      const started = performance.now();
      this.#isDue = false;
      const hasMore = !document.hidden && (await this.#fetch());
      if (this.#isDue || hasMore) continue;
      this.#canvas.ariaBusy = "false";
      // A request that hung on a lost connection must not put off the next for long.
      const work = Math.min(performance.now() - started, POLL_MILLISECONDS);
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        setTimeout(resolve, POLL_MILLISECONDS + REST_PER_WORK * work);
      });
    }
  }

  /** Asks for the plot and shows it. Returns whether the server has more of the file to read. */
  async #fetch() {
    this.#request = new AbortController();
    const { signal } = this.#request;
    const query = {
      held: this.#page.held(),
      column: `${this.#column}`,
      from: this.#zoomed?.from.toString(),
      to: this.#zoomed?.to.toString(),
      log: this.#logarithmicAxes,
      width: `${this.#canvas.clientWidth}`,
      height: `${this.#canvas.clientHeight}`,
    };
    try {
      this.#take(/** @type {Reply} */ (await (await ask("plot", query, signal)).json()));
      return this.#reply.has_more;
    } catch (error) {
      if (signal.aborted) return false;
      const { status, message } = Failure.from(error);
      if (status !== UNREACHABLE) this.#take({ ...NO_REPLY, remark: message });
      return false;
    }
  }

  /**
   * Shows a reply that has arrived, and offers its columns in the menu.
   * @param {Reply} reply
   */
  #take(reply) {
    const { headings, plot } = reply;
    if (headings.join() !== this.#reply.headings.join()) {
      this.#choice.replaceChildren(...headings.map((name) => make("option", name)));
    }
    this.#reply = reply;
    if (plot && !this.#isDue && this.#choice.selectedIndex !== plot.column) {
      this.#choice.selectedIndex = plot.column;
    }
    // A range that the file does not reach is no zoom, and gestures must not build on it.
    const showsAll = plot && !reply.has_more && plot.shown.join() === plot.all.join();
    if (showsAll && this.#zoomed && !this.#isDue) this.#showAll();
    this.#choice.hidden = !plot;
    show("plot-controls", Boolean(plot));
    this.#draw();
  }

  /** Draws the plot with its marks, and writes its caption. */
  #draw() {
    const { plot, remark } = this.#reply;
    const drawing = plot ? new PlotDrawing(this.#canvas, plot) : undefined;
    this.#drawing = drawing;
    const readByKeys = this.#reading?.point?.[2];
    if (this.#pointer) this.#reading = drawing?.readingAt(this.#pointer);
    else this.#reading = readByKeys ? drawing?.readingAfter(readByKeys, 0) : undefined;

    const now = this.#generation === undefined ? undefined : BigInt(this.#generation);
    if (drawing) drawing.paint(now, this.#reading?.point);
    else contextOf(this.#canvas).reset();
    setText("plot-caption", this.#reading?.text ?? remark ?? this.#summary());
  }

  /** Returns the caption of a plot that has no reading and no remark. */
  #summary() {
    const { plot, has_more } = this.#reply;
    if (!plot) return "";
    if (has_more) return "Reading more rows…";
    if (plot.refuses_log_y) return "A logarithmic axis cannot show these negative values.";
    const [from, to] = plot.shown.map(formatCount);
    if (from === to) return this.#drawing?.readingAfter(undefined, 0)?.text ?? "";
    return `Generations ${from} to ${to}.`;
  }
}
