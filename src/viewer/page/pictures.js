// Fetches the picture of the view: a quick one while the view moves, then the best one, and then
// another for each new commit.

import { make, contextOf } from "./dom.js";
import { divideUp, contains, formatRect } from "./geometry.js";
import { Failure, GONE, TRY_AGAIN, ask } from "./server.js";

/** @import { Cell, Rect } from "./geometry.js" */
/** @import { Layer } from "./server.js" */

/**
 * What a picture is of.
 * @typedef {object} Subject
 * @property {Rect} rect
 * @property {bigint} cell The cells across each of its pixels.
 * @property {Layer} layer
 * @property {string | null} held
 * @property {string} stamp
 * @property {string} generation
 */

/**
 * What the server says of a picture.
 * @typedef {object} Description
 * @property {string} stamp
 * @property {string} generation
 * @property {[number, number, number][]} colours
 * @property {[number, string][]} key Shades, with their meanings.
 * @property {[number, string][]} cells What a single cell of each shade is called.
 * @property {boolean} is_exact
 * @property {boolean} can_improve
 * @property {string} remark
 * @property {string | null} damage The damage that forced it to be drawn from the index, if any.
 * @property {number} seconds The time that it took to draw.
 */

/** How long a view must stay still before its best picture is asked for. */
const REST_MILLISECONDS = 120;
/** How long a request may take before the page says that it is loading. */
const LATE_MILLISECONDS = 400;
/**
 * After a picture, the page waits this many times as long as it took before it draws a newer
 * commit, so that a job hardly notices the viewer.
 */
const WAIT_FACTOR = 100;
/** The time that a browser spends on showing any picture, beyond what a page can measure. */
const UNSEEN_SECONDS = 0.01;

/** One picture from the server, decoded onto a canvas of its own. */
export class Picture {
  /**
   * @param {Subject} subject
   * @param {Uint8Array} bytes A shade for each pixel, then JSON.
   */
  constructor(subject, bytes) {
    const width = Number(divideUp(subject.rect.width, subject.cell));
    const height = Number(divideUp(subject.rect.height, subject.cell));
    const json = new TextDecoder().decode(bytes.subarray(width * height));
    this.subject = subject;
    this.about = /** @type {Description} */ (JSON.parse(json));
    this.shades = bytes.subarray(0, width * height);

    const opaque = Uint8Array.from(this.about.colours.flatMap((colour) => [...colour, 255]));
    const palette = new Uint32Array(opaque.buffer);
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let at = 0; at < pixels.length; at++) pixels[at] = palette[bytes[at] ?? 0] ?? 0;
    this.canvas = Object.assign(make("canvas"), { width, height });
    contextOf(this.canvas).putImageData(image, 0, 0);
  }

  /**
   * Returns what the legend calls a cell's state, if this picture has a pixel for each cell.
   * @param {Cell} cell
   */
  meaningOf(cell) {
    const { rect } = this.subject;
    if (this.subject.cell > 1n || !this.about.is_exact || !contains(rect, cell)) return undefined;
    const shade = this.shades[Number((cell.y - rect.y) * rect.width + cell.x - rect.x)];
    return this.about.cells.find(([own]) => own === shade)?.[1];
  }
}

/**
 * Decides which picture to ask for and when, with one request at a time, and keeps those to show.
 */
export class Pictures {
  /**
   * The pictures to draw, in this order. An exact picture of the last view stays on top of a rough
   * one of the current view.
   * @type {Picture[]}
   */
  stack = [];
  /** @type {Failure | undefined} */
  failure;
  /**
   * The picture that the page wants now.
   * @type {Subject | undefined}
   */
  #wanted;
  /**
   * The last request that ended, and when it did. It has no description if it failed.
   * @type {{ subject: Subject, about?: Description, at: number } | undefined}
   */
  #answered;
  /**
   * The request that is under way.
   * @type {{ subject: Subject, isQuick: boolean, isLate: boolean, controller: AbortController } | undefined}
   */
  #asking;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** The picture that arrived last. */
  get newest() {
    return this.stack[0];
  }

  /** Whether a better or newer picture is yet to come. */
  get isBusy() {
    return this.#next() !== undefined;
  }

  /** Whether the view has waited a noticeable time for its first picture. */
  get isLate() {
    return Boolean(this.#asking?.isLate && this.#asking.isQuick);
  }

  /** Whether a newer picture is being put off for long enough to be worth saying. */
  get isPostponed() {
    return (this.#next()?.at ?? 0) > performance.now() + 1000;
  }

  /**
   * Sets the picture that the page wants. A slow request for another view is abandoned.
   * @param {Subject | undefined} subject
   */
  want(subject) {
    this.#wanted = subject;
    const asking = this.#asking;
    if (asking && !asking.isQuick && !isSameView(asking.subject, subject))
      asking.controller.abort();
    this.#schedule();
  }

  /** Forgets the last answer, so that a picture that failed is asked for again. */
  retry() {
    this.#answered = undefined;
  }

  /** Returns the request to make next and the time at which it is due, if any is needed. */
  #next() {
    const subject = this.#wanted;
    const last = this.#answered;
    if (!subject) return undefined;
    if (!last || !isSameView(last.subject, subject)) return { subject, isQuick: true, at: 0 };
    if (last.about?.can_improve)
      return { subject, isQuick: false, at: last.at + REST_MILLISECONDS };
    if ([last.subject.stamp, last.about?.stamp].includes(subject.stamp)) return undefined;
    // Only a later generation means that a job is running and must be spared. Any other change is
    // an edit or another board, and is drawn at once.
    const hasStepped = BigInt(subject.generation) > BigInt(last.subject.generation);
    const wait = hasStepped
      ? 1000 * WAIT_FACTOR * ((last.about?.seconds ?? 0) + UNSEEN_SECONDS)
      : 0;
    return { subject, isQuick: false, at: last.at + wait };
  }

  /** Starts the next request now, or sets a timer for when it is due. */
  #schedule() {
    clearTimeout(this.#timer);
    const next = this.#next();
    if (!next || this.#asking) return;
    const start = () => void this.#fetch(next.subject, next.isQuick);
    if (next.at <= performance.now()) start();
    else this.#timer = setTimeout(start, next.at - performance.now());
  }

  /**
   * Fetches one picture, and then schedules the next.
   * @param {Subject} subject
   * @param {boolean} isQuick
   */
  async #fetch(subject, isQuick) {
    const { rect, cell, layer, held } = subject;
    const query = { rect: formatRect(rect), cell: `${cell}`, layer, held, hasty: `${isQuick}` };
    const controller = new AbortController();
    const asking = { subject, isQuick, isLate: false, controller };
    this.#asking = asking;
    const lateness = setTimeout(() => {
      asking.isLate = true;
      this.#onChange();
    }, LATE_MILLISECONDS);
    try {
      const response = await ask("picture", query, controller.signal);
      const bytes = new Uint8Array(await response.arrayBuffer());
      const arrived = performance.now();
      const picture = new Picture(subject, bytes);
      picture.about.seconds += (performance.now() - arrived) / 1000;
      this.#take(picture);
    } catch (error) {
      if (!controller.signal.aborted) this.#fail(subject, Failure.from(error));
    }
    clearTimeout(lateness);
    this.#asking = undefined;
    this.#schedule();
    this.#onChange();
  }

  /**
   * Puts a picture that has arrived on the stack.
   * @param {Picture} picture
   */
  #take(picture) {
    const { subject, about } = picture;
    const good = this.stack.findLast((old) => !old.about.can_improve && old.about.is_exact);
    const isKept = good && about.can_improve && good.subject.layer === subject.layer;
    this.stack = isKept ? [picture, good] : [picture];
    this.#answered = { subject, about, at: performance.now() };
    this.failure = undefined;
  }

  /**
   * Records that the request for `subject` failed.
   * @param {Subject} subject
   * @param {Failure} failure
   */
  #fail(subject, failure) {
    this.#answered = { subject, at: performance.now() };
    // These two failures are not shown. The state is about to change, which brings another request.
    if (failure.status !== GONE && failure.status !== TRY_AGAIN) this.failure = failure;
  }
}

/**
 * Returns whether two subjects differ in nothing but the commit that they follow.
 * @param {Subject} a
 * @param {Subject | undefined} b
 */
function isSameView(a, b) {
  if (!b || formatRect(a.rect) !== formatRect(b.rect)) return false;
  return a.cell === b.cell && a.layer === b.layer && a.held === b.held;
}
