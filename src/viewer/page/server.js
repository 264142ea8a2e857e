// Makes requests to the lifeband process that served this page.

/** @typedef {"density" | "changes" | "awake"} Layer */
/** @typedef {Record<string, string | null | undefined>} Query */

/** @type {Layer[]} */
export const LAYERS = ["density", "changes", "awake"];

/** The status of a request that got no answer at all. */
export const UNREACHABLE = 0;
/** The status of a request that is still open, long after its answer was due. */
export const SILENT = 1;
/** The status for a paused commit that the server no longer holds. */
export const GONE = 410;
export const DAMAGED = 422;
export const TRY_AGAIN = 503;

/** @type {Record<number, string>} */
const HEADINGS = {
  [UNREACHABLE]: "The server has stopped, or the connection is lost",
  [SILENT]: "The server is not answering",
  403: "This address is out of date",
  404: "The board is gone",
  [DAMAGED]: "The board is damaged",
};

/** A request that failed, with its HTTP status and a heading for the user. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
    this.heading = HEADINGS[status] ?? "The board cannot be read";
  }

  /**
   * Converts an error of `ask` to a `Failure`. Any other error is a bug, and is thrown again.
   * @param {unknown} error
   */
  static from(error) {
    if (error instanceof Failure) return error;
    // A `TypeError` is how `fetch` says that the connection failed.
    if (!(error instanceof TypeError)) throw error;
    const advice = "Run lifeband view again and open its new address, or restore the SSH tunnel.";
    return new Failure(UNREACHABLE, advice);
  }
}

/**
 * Fetches `path` with a query, leaving out empty values. An error status throws a `Failure`.
 * @param {string} path
 * @param {Query} [query] Values are numbers and plain words, which need no escapes.
 * @param {AbortSignal} [signal]
 */
export async function ask(path, query = {}, signal) {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value ? `${key}=${value}` : []));
  const response = await fetch(`${path}?${pairs.join("&")}`, { signal });
  if (!response.ok) throw new Failure(response.status, await response.text());
  return response;
}
