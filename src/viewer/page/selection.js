// The selected rectangle and its panel. The panel takes a census, saves the selection, and gives a
// tour, which shows the objects of one kind one after another.

import { button, byId, formatCount, make, onEntry, setText, show } from "./dom.js";
import { encloses, intersection, parseRect, formatRect } from "./geometry.js";
import { Failure, UNREACHABLE, ask } from "./server.js";

/** @import { Camera } from "./camera.js" */
/** @import { State } from "./follower.js" */
/** @import { Rect } from "./geometry.js" */
/** @import { Layer, Query } from "./server.js" */

/** @typedef {{ code: string, name: string | null, count: string }} Kind */
/**
 * @typedef {object} Census
 * @property {string} generation
 * @property {Kind[]} objects
 * @property {string} total
 * @property {number} kinds
 * @property {string} population
 * @property {string} in_objects
 */

/**
 * What the panel needs of the rest of the page.
 * @typedef {object} Page
 * @property {Camera} camera
 * @property {() => State | undefined} state
 * @property {() => Layer} layer
 * @property {() => void} refresh
 */

/** What is said of a field that holds no rectangle. */
const HOW_TO_TYPE = "Type x,y,width,height, such as 0,0,500,300.";
/** The edges of boards on which no two sides join. */
const SEAMLESS = /^(dead|grow|strip)/;

export class Selection {
  /**
   * The rectangle that the field shows, which may cross a seam.
   * @type {Rect | undefined}
   */
  #rect;
  /**
   * The parts of the board that the selection covers.
   * @type {Rect[]}
   */
  parts = [];
  /**
   * The objects of the kind that is being toured, each as its parts on the board.
   * @type {Rect[][]}
   */
  #places = [];
  /**
   * The parts of all those objects.
   * @type {Rect[]}
   */
  marks = [];
  /**
   * The kind that is being toured, how many there are, and the index in `#places` of the one in
   * view.
   */
  #tour = { name: "", count: "0", index: 0 };
  /**
   * For each line of the panel, by its id, the latest request whose outcome it is to show.
   * @type {Map<string, AbortController>}
   */
  #requests = new Map();
  #field = byId("selection", HTMLInputElement);
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    // The selection follows every keystroke, so no action can use other cells than the field shows.
    this.#field.addEventListener("input", () => this.#select(parseRect(this.#field.value)));
    onEntry(this.#field, (text) => (this.#rect || !text.trim() ? undefined : HOW_TO_TYPE));
    button("select-view").onclick = () => this.choose(page.camera.view);
    button("census").onclick = () => this.#takeCensus();
    button("save-rle").onclick = () => this.#save("rle");
    button("save-png").onclick = () => this.#save("png");
    button("previous").onclick = () => this.visit(-1);
    button("next").onclick = () => this.visit(1);
  }

  get rect() {
    return this.#rect;
  }

  /**
   * Selects `rect`, and shows it in the field.
   * @param {Rect | undefined} rect
   */
  choose(rect) {
    this.#field.value = rect ? formatRect(rect) : "";
    this.#field.setCustomValidity("");
    this.#select(rect);
  }

  /**
   * Selects the part of a dragged `area` that is on the board, and says so if it stops at a seam.
   * @param {Rect} area
   */
  drag(area) {
    const { extent } = this.#page.camera;
    this.choose(intersection(area, extent));
    const hasSeams = !SEAMLESS.test(this.#page.state()?.edge ?? "");
    if (this.#rect && hasSeams && !encloses(extent, area)) {
      setText("outcome", "A drag stops at the board's side. To go across it, type the rectangle.");
    }
  }

  /** Enables the actions that suit the selection and the board's rule. */
  updateButtons() {
    const hasCensus = this.#page.state()?.has_census ?? true;
    for (const id of ["save-rle", "save-png"]) button(id).disabled = !this.#rect;
    button("census").disabled = !this.#rect || !hasCensus;
    show("no-census", !hasCensus);
  }

  /**
   * Moves the view on by `steps` objects of the tour, or back if that is negative.
   * @param {number} steps
   */
  visit(steps) {
    const { name, count } = this.#tour;
    const index = (this.#tour.index + steps + this.#places.length) % this.#places.length;
    const place = this.#places[index]?.[0];
    if (!place) return;
    this.#tour.index = index;
    const among =
      `${this.#places.length}` === count ? "" : `the first ${formatCount(this.#places.length)} of `;
    setText(
      "tour-caption",
      `${name} ${index + 1} of ${among}${formatCount(count)}, at ${place.x},${place.y}`,
    );
    this.#page.camera.fit(place, 1n);
    this.#page.refresh();
  }

  /**
   * Makes `rect` the selection, and drops what was found in the last one. A file that is being
   * saved still arrives.
   * @param {Rect | undefined} rect
   */
  #select(rect) {
    const isOnBoard = rect && encloses(this.#page.camera.extent, rect);
    this.#rect = rect;
    this.parts = isOnBoard ? [rect] : [];
    this.updateButtons();
    this.#abandon("outcome");
    setText("saved", "");
    this.#list([]);
    if (!rect && this.#field.value.trim()) setText("outcome", HOW_TO_TYPE);
    if (rect && !isOnBoard) void this.#wrap(rect);
  }

  /**
   * Asks where a selection that reaches past a side goes on. The server refuses one that cannot.
   * @param {Rect} rect
   */
  async #wrap(rect) {
    try {
      const query = { rect: formatRect(rect), held: this.#page.state()?.held };
      const parts = parseRects(await (await ask("parts", query)).json());
      if (rect !== this.#rect) return;
      this.parts = parts;
      this.#page.refresh();
    } catch (error) {
      if (rect === this.#rect) setText("outcome", explain(error));
    }
  }

  /** Asks for a census of the selection, and lists its kinds. */
  #takeCensus() {
    const signal = this.#abandon("outcome");
    return this.#request("outcome", "Counting…", "census", {}, signal, async (response) => {
      const census = /** @type {Census} */ (await response.json());
      const { generation, objects, total, kinds, population } = census;
      const rest = BigInt(population) - BigInt(census.in_objects);
      this.#list(objects);
      return [
        `Generation ${formatCount(generation)}: ${counted(total, "object")} of ${counted(kinds, "kind")}.`,
        rest > 0n ? `Not settled, or too large to judge: ${counted(rest, "live cell")}.` : "",
        objects.length > 0 ? "Choose a kind to visit it." : "",
      ].join(" ");
    });
  }

  /**
   * Shows a button for each kind, which starts a tour of it.
   * @param {Kind[]} kinds
   */
  #list(kinds) {
    const rows = kinds.map((kind) => {
      const row = make(
        "button",
        make("b", formatCount(kind.count)),
        kind.name ?? "",
        make("code", kind.code),
      );
      row.title = kind.code;
      row.onclick = () => {
        for (const other of rows) other.ariaPressed = `${other === row}`;
        void this.#startTour(kind);
      };
      return row;
    });
    byId("objects", HTMLElement).replaceChildren(...rows);
    this.#abandon("found");
    this.#setPlaces([]);
  }

  /**
   * Finds the objects of one kind in the selection, and shows the first.
   * @param {Kind} kind
   */
  #startTour({ code, name }) {
    const signal = this.#abandon("found");
    return this.#request("found", "Searching…", "find", { code }, signal, async (response) => {
      const found = /** @type {{ generation: string, count: string, places: string[][] }} */ (
        await response.json()
      );
      this.#tour = { name: name ?? "object", count: found.count, index: 0 };
      this.#setPlaces(found.places.map(parseRects));
      this.visit(0);
      // In a narrow window the list is far below the board.
      byId("stage", HTMLElement).scrollIntoView({ block: "nearest", behavior: "smooth" });
      return `Generation ${formatCount(found.generation)}: ${formatCount(found.count)} found.`;
    });
  }

  /**
   * Sets the objects of the tour. With none, the tour's controls are hidden.
   * @param {Rect[][]} places
   */
  #setPlaces(places) {
    this.#places = places;
    this.marks = places.flat();
    show("tour", places.length > 0);
    this.#page.refresh();
  }

  /**
   * Downloads the selection as a file that is named after the board and the rectangle.
   * @param {"rle" | "png"} format
   */
  #save(format) {
    if (!this.#rect) return;
    const stem = this.#page
      .state()
      ?.file.replace(/^.*\//, "")
      .replace(/\.[^.]*$/, "");
    const name = `${stem}_${formatRect(this.#rect).replaceAll(",", "_")}.${format}`;
    const query = { layer: this.#page.layer() };
    void this.#request("saved", "Saving…", format, query, undefined, async (response) => {
      const href = URL.createObjectURL(await response.blob());
      Object.assign(make("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      return `Saved as ${name}.`;
    });
  }

  /**
   * Abandons the request whose outcome `line` was to show, and empties the line. Returns the signal
   * by which its next request will be abandoned.
   * @param {string} line
   */
  #abandon(line) {
    this.#requests.get(line)?.abort();
    const controller = new AbortController();
    this.#requests.set(line, controller);
    setText(line, "");
    return controller.signal;
  }

  /**
   * Asks the server about the selection. The element `line` shows `meanwhile` until the answer
   * comes, and then the text that `take` returns.
   * @param {string} line
   * @param {string} meanwhile
   * @param {string} path
   * @param {Query} query
   * @param {AbortSignal | undefined} signal
   * @param {(response: Response) => Promise<string>} take
   */
  async #request(line, meanwhile, path, query, signal, take) {
    if (!this.#rect) return;
    const subject = { rect: formatRect(this.#rect), held: this.#page.state()?.held };
    setText(line, meanwhile);
    try {
      setText(line, await take(await ask(path, { ...subject, ...query }, signal)));
    } catch (error) {
      if (!signal?.aborted) setText(line, explain(error));
    }
  }
}

/**
 * Returns what to tell the user about a request that failed.
 * @param {unknown} error
 */
function explain(error) {
  const { status, heading, message } = Failure.from(error);
  return status === UNREACHABLE ? `${heading}.` : message.replaceAll("`", "");
}

/**
 * Parses rectangles that the server has listed.
 * @param {string[]} texts
 */
const parseRects = (texts) => texts.flatMap((text) => parseRect(text) ?? []);

/**
 * Writes a count with its noun, which is plural unless the count is 1.
 * @type {(count: string | number | bigint, noun: string) => string}
 */
const counted = (count, noun) => `${formatCount(count)} ${noun}${BigInt(count) === 1n ? "" : "s"}`;
