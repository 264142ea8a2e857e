// Follows the board's commits as a job makes them, or stays with one commit while the page is
// paused.

import { Failure, GONE, SILENT, TRY_AGAIN, ask } from "./server.js";

/**
 * What the server says of the board's job, and of its last commit.
 * @typedef {object} Job
 * @property {"running" | "finished" | "stopped" | "ended_without_commit" | "unseen" | "untouched" | "idle"} status
 * @property {string} generation
 * @property {string | null} target The generation that an unfinished job is to reach.
 * @property {string | null} pass_end The generation that an unfinished pass leads to.
 * @property {number | null} rate Generations per second.
 * @property {number} committed_at Seconds since 1970, by the server's clock.
 * @property {boolean} is_time_exact If not, the commit may be older.
 */

/**
 * What the server says of one commit.
 * @typedef {object} State
 * @property {string} file
 * @property {string} name
 * @property {string} comments
 * @property {string} stamp A string that changes when the cells do.
 * @property {string | null} held The id of this commit, while the server holds it for a pause.
 * @property {number} board_number A number that changes when another board takes the file's name.
 * @property {boolean} is_replaced Whether that has happened since this commit was paused.
 * @property {Job | null} job
 * @property {string | null} touched A string that changes when anything but a job writes the file.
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
/** A server that has not answered in this time is reported. It owes an answer within 2 s. */
const SILENT_MILLISECONDS = 5000;
/** A request is given up after this time, since a connection can die without a sign. */
const GIVE_UP_MILLISECONDS = 15_000;
/**
 * Where a tab keeps the id of its paused commit over a reload. The path differs for each server.
 */
const HOLD_KEY = `held ${location.pathname}`;
/** How long a notice stays on the page. */
const NOTICE_MILLISECONDS = 10_000;

export class Follower {
  /** @type {State | undefined} */
  state;
  /** @type {Failure | undefined} */
  failure;
  isPaused = false;
  /** A sentence on something that has just happened, or an empty string. */
  notice = "";
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #noticeTimer;
  /** The milliseconds by which the server's clock is ahead of this one. */
  #clockOffset = 0;
  /**
   * The id of the commit that the server holds for this page.
   * @type {string | null}
   */
  #held = null;
  /** The `ETag` of the state. */
  #tag = "";
  /** Aborting this ends the current wait, so that the state is asked for again at once. */
  #waiting = new AbortController();
  /** What `onChange` was last called for, as JSON. */
  #reported = "";
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#held = tabStorage()?.getItem(HOLD_KEY) ?? null;
    this.isPaused = this.#held !== null;
    addEventListener("pagehide", () => this.#tellOfHold("leave"));
    document.addEventListener("visibilitychange", () => this.#waiting.abort());
    void this.#follow();
  }

  /** Whether a pause can begin or end. To begin, it needs a commit that the server can hold. */
  get canTogglePause() {
    return this.isPaused || (Boolean(this.state?.can_change) && !this.failure);
  }

  /**
   * Returns the seconds that have passed since a time on the server's clock.
   * @param {number} time Seconds since 1970.
   */
  secondsSince(time) {
    return Math.max((Date.now() + this.#clockOffset) / 1000 - time, 0);
  }

  /**
   * Shows a notice for a while.
   * @param {string} notice
   */
  announce(notice) {
    this.notice = notice;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => {
      this.notice = "";
      this.#onChange();
    }, NOTICE_MILLISECONDS);
  }

  /** Pauses or follows again, if that is possible. */
  togglePause() {
    if (!this.canTogglePause) return;
    this.isPaused = !this.isPaused;
    this.notice = "";
    if (!this.isPaused) tabStorage()?.removeItem(HOLD_KEY);
    this.#waiting.abort();
    this.#onChange();
  }

  /** Fetches the state for as long as the page lives, and calls `onChange` whenever it differs. */
  async #follow() {
    for (;;) {
      const waiting = (this.#waiting = new AbortController());
      const { signal } = waiting;
      const timers = [
        setTimeout(() => this.#reportSilence(), SILENT_MILLISECONDS),
        setTimeout(() => waiting.abort(), GIVE_UP_MILLISECONDS),
      ];
      await this.#poll(signal);
      timers.forEach(clearTimeout);
      this.#reportChange();
      if (signal.aborted) continue;
      await new Promise((resolve) => {
        signal.onabort = resolve;
        setTimeout(resolve, this.#isPolling ? POLL_MILLISECONDS : REST_MILLISECONDS);
      });
    }
  }

  /** Calls `onChange` if anything differs from what it was last called for. */
  #reportChange() {
    const current = JSON.stringify([this.state, this.failure?.message, this.isPaused]);
    if (current === this.#reported) return;
    this.#reported = current;
    this.#onChange();
  }

  /** Says that the server has left a request unanswered. Its answer may still come. */
  #reportSilence() {
    const advice = "It may be suspended, or the connection may be down. The page keeps trying.";
    this.failure = new Failure(SILENT, advice);
    this.#reportChange();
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
   * @param {AbortSignal} signal Ends the request.
   */
  async #poll(signal) {
    const held = this.isPaused ? this.#held : null;
    try {
      let response;
      if (this.isPaused && !held) response = await ask("hold", {}, signal);
      else if (this.#isPolling || !this.#tag) response = await ask("state", { held }, signal);
      else response = await ask("change", { held, from: this.#tag }, signal);
      const state = /** @type {State} */ (await response.json());
      // The held commit is released only now, since a picture of it may have been on its way.
      if (state.held !== this.#held) this.#tellOfHold("release");
      if (state.held && this.isPaused) tabStorage()?.setItem(HOLD_KEY, state.held);
      this.state = state;
      this.#held = state.held;
      this.failure = undefined;
      this.#setClock(response);
      this.#tag = response.headers.get("ETag")?.replaceAll('"', "") ?? "";
    } catch (error) {
      if (signal.aborted) return;
      const failure = Failure.from(error);
      if (failure.status === GONE) this.#loseHold();
      else if (failure.status !== TRY_AGAIN) this.failure = failure;
    }
  }

  /**
   * Sets the page's idea of the server's clock from the date of a reply.
   * @param {Response} response
   */
  #setClock(response) {
    // The date is cut to whole seconds, so only a larger difference says anything.
    const offset = Date.parse(response.headers.get("Date") ?? "") + 500 - Date.now();
    if (Math.abs(offset - this.#clockOffset) > 1500) this.#clockOffset = offset;
  }

  /** Ends the pause because the server no longer holds its commit, and says so. */
  #loseHold() {
    this.isPaused = false;
    this.#held = null;
    tabStorage()?.removeItem(HOLD_KEY);
    this.announce("The pause has ended: other pages paused, or this one was away too long.");
  }

  /**
   * Tells the server that this page is done with its held commit, or will be unless it reloads.
   * @param {"release" | "leave"} path
   */
  #tellOfHold(path) {
    // If this request fails, the server releases the commit by itself in a while.
    if (this.#held) fetch(`${path}?held=${this.#held}`, { keepalive: true }).catch(() => {});
  }
}

/** Returns the storage that outlasts a reload, unless the browser forbids it. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}
