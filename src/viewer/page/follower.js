// Follows the board's commits as a job makes them, or stays with one commit while the page is
// paused.

import { Failure, GONE, TRY_AGAIN, ask } from "./server.js";

/**
 * What the server says of one commit.
 * @typedef {object} State
 * @property {string} file
 * @property {string} name
 * @property {string} comments
 * @property {string} stamp A string that changes when the cells do.
 * @property {string | null} held The id of this commit, while the server holds it for a pause.
 * @property {boolean} can_change
 * @property {boolean} has_census Whether the rule is one whose objects can be counted.
 * @property {boolean} has_plot
 * @property {string} generation
 * @property {string} population
 * @property {string} rule
 * @property {string} edge
 * @property {string} extent The rectangle of every cell that the board has.
 * @property {string} whole The extent, but along an endless axis only as far as there is life.
 * @property {number} most_pixels
 * @property {string[]} warnings
 */

/** The least time between two requests for the state. */
const REST_MILLISECONDS = 200;
/**
 * How often the page asks for the state after a failure. A hidden page polls at this rate too,
 * since a browser has few connections to keep waiting.
 */
const POLL_MILLISECONDS = 2000;
/** How long the notice that a pause has ended stays on the page. */
const NOTICE_MILLISECONDS = 10_000;

export class Follower {
  /** @type {State | undefined} */
  state;
  /** @type {Failure | undefined} */
  failure;
  isPaused = false;
  /** Whether the server let go of the commit that was paused. */
  lostItsHold = false;
  /**
   * The id of the commit that the server holds for this page.
   * @type {string | null}
   */
  #held = null;
  /** The `ETag` of the state. */
  #tag = "";
  /** Aborting this ends the current wait, so that the state is asked for again at once. */
  #waiting = new AbortController();
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    addEventListener("pagehide", () => this.#release());
    document.addEventListener("visibilitychange", () => this.#waiting.abort());
    void this.#follow();
  }

  togglePause() {
    this.isPaused = !this.isPaused;
    this.lostItsHold = false;
    this.#waiting.abort();
    this.#onChange();
  }

  /** Fetches the state for as long as the page lives, and calls `onChange` whenever it differs. */
  async #follow() {
    for (;;) {
      const before = JSON.stringify([this.state, this.failure?.message]);
      const { signal } = (this.#waiting = new AbortController());
      await this.#poll(signal);
      if (JSON.stringify([this.state, this.failure?.message]) !== before) this.#onChange();
      if (signal.aborted) continue;
      await new Promise((resolve) => {
        signal.onabort = resolve;
        setTimeout(resolve, this.#isPolling ? POLL_MILLISECONDS : REST_MILLISECONDS);
      });
    }
  }

  /**
   * Whether the page asks at intervals, in place of leaving a request open until the board changes.
   */
  get #isPolling() {
    return document.hidden || this.failure !== undefined;
  }

  /**
   * Fetches the state once. If the page has just paused, this also asks the server to hold the
   * commit.
   * @param {AbortSignal} signal Ends a wait for a change.
   */
  async #poll(signal) {
    const held = this.isPaused ? this.#held : null;
    try {
      let response;
      if (this.isPaused && !held) response = await ask("hold");
      else if (this.#isPolling || !this.#tag) response = await ask("state", { held });
      else response = await ask("change", { held, from: this.#tag }, signal);
      const state = /** @type {State} */ (await response.json());
      // The held commit is released only now, since a picture of it may have been on its way.
      if (!state.held) this.#release();
      this.state = state;
      this.#held = state.held;
      this.failure = undefined;
      this.#tag = response.headers.get("ETag")?.replaceAll('"', "") ?? "";
    } catch (error) {
      if (signal.aborted) return;
      const failure = Failure.from(error);
      if (failure.status === GONE) this.#loseHold();
      else if (failure.status !== TRY_AGAIN) this.failure = failure;
    }
  }

  /**
   * Ends the pause because the server no longer holds its commit, and shows a notice for a while.
   */
  #loseHold() {
    this.isPaused = false;
    this.lostItsHold = true;
    this.#held = null;
    setTimeout(() => {
      this.lostItsHold = false;
      this.#onChange();
    }, NOTICE_MILLISECONDS);
  }

  /** Tells the server that it need not hold this page's commit any longer. */
  #release() {
    // If this request fails, the server releases the commit by itself in a while.
    if (this.#held) fetch(`release?held=${this.#held}`, { keepalive: true }).catch(() => {});
    this.#held = null;
  }
}
