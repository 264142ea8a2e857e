// Cells and rectangles. Coordinates reach 2^60, where a Number would round, so they are BigInts.

import { parseWhole } from "./numbers.js";

/** @typedef {{ x: bigint, y: bigint }} Cell */
/** @typedef {{ x: bigint, y: bigint, width: bigint, height: bigint }} Rect */

/** @type {(a: bigint, b: bigint) => bigint} */
export const least = (a, b) => (a < b ? a : b);

/** @type {(a: bigint, b: bigint) => bigint} */
export const most = (a, b) => (a > b ? a : b);

/**
 * Divides by a positive number and rounds down. BigInt's own division rounds towards zero.
 * @type {(dividend: bigint, divisor: bigint) => bigint}
 */
export const divideDown = (a, b) => (a < 0n ? a - b + 1n : a) / b;

/**
 * Divides by a positive number and rounds up.
 * @type {(dividend: bigint, divisor: bigint) => bigint}
 */
export const divideUp = (a, b) => -divideDown(-a, b);

/**
 * Returns the smallest rectangle that holds both cells.
 * @param {Cell} a
 * @param {Cell} b
 * @returns {Rect}
 */
export function around(a, b) {
  const [x, y] = [least(a.x, b.x), least(a.y, b.y)];
  return { x, y, width: most(a.x, b.x) - x + 1n, height: most(a.y, b.y) - y + 1n };
}

/**
 * Returns the cells that two rectangles share, if there are any.
 * @param {Rect} a
 * @param {Rect} b
 * @returns {Rect | undefined}
 */
export function intersection(a, b) {
  const [x, y] = [most(a.x, b.x), most(a.y, b.y)];
  const width = least(a.x + a.width, b.x + b.width) - x;
  const height = least(a.y + a.height, b.y + b.height) - y;
  return width > 0n && height > 0n ? { x, y, width, height } : undefined;
}

/**
 * Returns whether a cell lies in a rectangle.
 * @type {(rect: Rect, cell: Cell) => boolean}
 */
export const contains = (rect, cell) => intersection(rect, around(cell, cell)) !== undefined;

/**
 * Returns whether all of `inner` lies in `outer`.
 * @param {Rect} outer
 * @param {Rect} inner
 */
export function encloses(outer, inner) {
  const shared = intersection(outer, inner);
  return shared?.width === inner.width && shared.height === inner.height;
}

/**
 * Returns the whole numbers in `text`, between commas or spaces. If it holds anything else, there
 * are none.
 * @param {string} text
 */
function numbers(text) {
  const words = text.trim().split(/\s*,\s*|\s+/);
  const values = words.flatMap((word) => parseWhole(word) ?? []);
  return values.length === words.length ? values : [];
}

/**
 * Parses `x,y`.
 * @type {(text: string) => Cell | undefined}
 */
export function parseCell(text) {
  const [x, y, extra] = numbers(text);
  return x !== undefined && y !== undefined && extra === undefined ? { x, y } : undefined;
}

/**
 * Parses `x,y,width,height`. A rectangle without cells is refused.
 * @type {(text: string) => Rect | undefined}
 */
export function parseRect(text) {
  const [x = 0n, y = 0n, width = 0n, height = 0n, extra] = numbers(text);
  return width > 0n && height > 0n && extra === undefined ? { x, y, width, height } : undefined;
}

/**
 * Writes a rectangle as `x,y,width,height`.
 * @param {Rect} rect
 */
export const formatRect = ({ x, y, width, height }) => `${x},${y},${width},${height}`;
