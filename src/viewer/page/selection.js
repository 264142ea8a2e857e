// The selected rectangle and its panel. The panel takes a census, saves the selection, and gives a
// tour, which shows the objects of one kind one after another.

import { button, byId, formatCount, make, onEntry, setText, show } from "./dom.js";
import { intersection, parseRect, formatRect } from "./geometry.js";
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

export class Selection {
  /** @type {Rect | undefined} */
  #rect;
  /**
   * The objects of the kind that is being toured.
   * @type {Rect[]}
   */
  places = [];
  /**
   * The kind that is being toured, how many there are, and the index in `places` of the one in
   * view.
   */
  #tour = { name: "", count: "0", index: 0 };
  /** Aborting this abandons the request that is under way. */
  #work = new AbortController();
  #field = byId("selection", HTMLInputElement);
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    onEntry(this.#field, (text) => this.#enter(text));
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
   * Selects the part of `rect` that is on the board.
   * @param {Rect | undefined} rect
   */
  choose(rect) {
    this.#rect = rect && intersection(rect, this.#page.camera.extent);
    this.#field.value = this.#rect ? formatRect(this.#rect) : "";
    this.#field.setCustomValidity("");
    this.updateButtons();
    this.#work.abort();
    this.#list([]);
    setText("outcome", "");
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
    const index = (this.#tour.index + steps + this.places.length) % this.places.length;
    const place = this.places[index];
    if (!place) return;
    this.#tour.index = index;
    const among =
      `${this.places.length}` === count ? "" : `the first ${formatCount(this.places.length)} of `;
    setText(
      "tour-caption",
      `${name} ${index + 1} of ${among}${formatCount(count)}, at ${place.x},${place.y}`,
    );
    this.#page.camera.fit(place, 1n);
    this.#page.refresh();
  }

  /**
   * Selects the rectangle that was typed, or returns a complaint about it.
   * @param {string} text
   */
  #enter(text) {
    const rect = parseRect(text);
    if (!rect && text.trim()) return "Type x,y,width,height, such as 0,0,500,300.";
    if (rect && !intersection(rect, this.#page.camera.extent)) return "That is not on the board.";
    this.choose(rect);
    return undefined;
  }

  /** Asks for a census of the selection, and lists its kinds. */
  #takeCensus() {
    return this.#request("Counting…", "census", {}, async (response) => {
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
    this.#setPlaces([]);
  }

  /**
   * Finds the objects of one kind in the selection, and shows the first.
   * @param {Kind} kind
   */
  #startTour({ code, name }) {
    return this.#request("Searching…", "find", { code }, async (response) => {
      const found = /** @type {{ generation: string, count: string, places: string[] }} */ (
        await response.json()
      );
      this.#tour = { name: name ?? "object", count: found.count, index: 0 };
      this.#setPlaces(found.places.flatMap((place) => parseRect(place) ?? []));
      this.visit(0);
      // In a narrow window the list is far below the board.
      byId("stage", HTMLElement).scrollIntoView({ block: "nearest", behavior: "smooth" });
      return `Generation ${formatCount(found.generation)}: ${formatCount(found.count)} found.`;
    });
  }

  /**
   * Sets the objects of the tour. With none, the tour's controls are hidden.
   * @param {Rect[]} places
   */
  #setPlaces(places) {
    this.places = places;
    show("tour", places.length > 0);
    this.#page.refresh();
  }

  /**
   * Downloads the selection as a file that is named after the board and the rectangle.
   * @param {"rle" | "png"} format
   */
  #save(format) {
    const stem = this.#page
      .state()
      ?.file.replace(/^.*\//, "")
      .replace(/\.[^.]*$/, "");
    const name = `${stem}_${this.#field.value.replaceAll(",", "_")}.${format}`;
    return this.#request("Saving…", format, { layer: this.#page.layer() }, async (response) => {
      const href = URL.createObjectURL(await response.blob());
      Object.assign(make("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      return `Saved as ${name}.`;
    });
  }

  /**
   * Asks the server about the selection, in place of any earlier request. It shows `meanwhile`
   * until the answer comes, and then the text that `take` returns.
   * @param {string} meanwhile
   * @param {string} path
   * @param {Query} query
   * @param {(response: Response) => Promise<string>} take
   */
  async #request(meanwhile, path, query, take) {
    if (!this.#rect) return;
    this.#work.abort();
    const { signal } = (this.#work = new AbortController());
    const subject = { rect: formatRect(this.#rect), held: this.#page.state()?.held };
    setText("outcome", meanwhile);
    try {
      setText("outcome", await take(await ask(path, { ...subject, ...query }, signal)));
    } catch (error) {
      if (signal.aborted) return;
      const { status, heading, message } = Failure.from(error);
      setText("outcome", status === UNREACHABLE ? `${heading}.` : message.replaceAll("`", ""));
    }
  }
}

/**
 * Writes a count with its noun, which is plural unless the count is 1.
 * @type {(count: string | number | bigint, noun: string) => string}
 */
const counted = (count, noun) => `${formatCount(count)} ${noun}${BigInt(count) === 1n ? "" : "s"}`;
