// Fetches the picture of the view: a quick one while the view moves, then the best one, and then
// another for each new commit.

import { make, contextOf } from "./dom.js";
import { divideUp, contains, formatRect } from "./geometry.js";
import { Failure, GONE, TRY_AGAIN, ask } from "./server.js";

/** @import { Cell, Rect } from "./geometry.js" */
/** @import { Job } from "./follower.js" */
/** @import { Layer } from "./server.js" */

/**
 * What a picture is of.
 * @typedef {object} Subject
 * @property {Rect} rect
 * @property {bigint} cell The cells across each of its pixels.
 * @property {Layer} layer
 * @property {string | null} held
 * @property {string} stamp
 * @property {string | null} touched
 * @property {Job | null} job
 */

/**
 * What the server says of a picture.
 * @typedef {object} Description
 * @property {string} stamp
 * @property {string} generation
 * @property {[number, number, number][]} colours
 * @property {[number[], string][]} key Runs of shades, with their meanings.
 * @property {[number, string][]} cells What a single cell of each shade is called.
 * @property {boolean} is_exact
 * @property {boolean} can_improve
 * @property {string} remark
 * @property {string | null} damage The damage that forced it to be drawn from the index, if any.
 * @property {number} rest_seconds How long to wait before the next, while a job is running.
 */

/** How long a view must stay still before its best picture is asked for. */
const REST_MILLISECONDS = 120;
/** How long a request may take before the page says that it is loading. */
const LATE_MILLISECONDS = 400;
/** How long after a failure the picture is asked for again. */
const RETRY_MILLISECONDS = 2000;
/** The share of its machine's CPU time that the page may take, since a job may be running there. */
const CPU_SHARE = 0.05;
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
    const next = this.#next();
    return next !== undefined && !next.isRetry;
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
    // With no subject the server may be lost, and then even a quick request would never end.
    if (asking && (!asking.isQuick || !subject) && !isSameView(asking.subject, subject))
      asking.controller.abort();
    this.#schedule();
  }

  /** Forgets the last answer, so that a picture that failed is asked for again. */
  retry() {
    this.#answered = undefined;
  }

  /** Drops every picture, also one that is on its way, because they are of another board. */
  clear() {
    this.#asking?.controller.abort();
    this.#answered = undefined;
    this.stack = [];
  }

  /**
   * Returns the request to make next and the time at which it is due, if any is needed.
   * @returns {{ subject: Subject, isQuick: boolean, at: number, isRetry?: boolean } | undefined}
   */
  #next() {
    const subject = this.#wanted;
    const last = this.#answered;
    if (!subject) return undefined;
    if (!last || !isSameView(last.subject, subject)) return { subject, isQuick: true, at: 0 };
    if (last.about?.can_improve)
      return { subject, isQuick: false, at: last.at + REST_MILLISECONDS };
    const rest = 1000 * (last.about?.rest_seconds ?? 0);
    const isSameCommit = [last.subject.stamp, last.about?.stamp].includes(subject.stamp);
    // A file that is touched without a commit may have been damaged, or mended.
    const isTouched = Boolean(subject.touched) && subject.touched !== last.subject.touched;
    if (!isSameCommit || isTouched) {
      const mustSpareJob = ["running", "unseen"].includes(subject.job?.status ?? "");
      return { subject, isQuick: false, at: last.at + (mustSpareJob ? rest : 0) };
    }
    if (last.about && !last.about.damage) return undefined;
    // What went wrong may pass without a sign in the state, as a fault of the disk or the network
    // does.
    const at = last.at + Math.max(rest, RETRY_MILLISECONDS);
    return { subject, isQuick: false, at, isRetry: true };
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
      const seconds = (performance.now() - arrived) / 1000 + UNSEEN_SECONDS;
      picture.about.rest_seconds += seconds / (CPU_SHARE * navigator.hardwareConcurrency);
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
