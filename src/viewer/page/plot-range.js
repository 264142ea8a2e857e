// The arithmetic of zooming and panning the plot. Generations are BigInts, so they stay exact.

/** A range of generations, with the place of each between its ends. */
export class GenerationRange {
  /**
   * @param {bigint} from
   * @param {bigint} to
   * @param {number} [logarithmOfZero] Where generation 0 stands, if the axis is logarithmic.
   */
  constructor(from, to, logarithmOfZero) {
    this.from = from;
    this.to = to;
    this.logarithmOfZero = logarithmOfZero;
  }

  /**
   * Returns how far `generation` lies along the range, from 0 at its start to 1 at its end.
   * @param {bigint} generation
   */
  shareOf(generation) {
    const length = this.#distanceTo(this.to);
    return length > 0 ? this.#distanceTo(generation) / length : 0;
  }

  /**
   * Returns the generation nearest to a share of the range, which may lie beyond its ends.
   * @param {number} share
   */
  generationAt(share) {
    const distance = share * this.#distanceTo(this.to);
    if (this.logarithmOfZero === undefined) return this.from + BigInt(Math.round(distance));
    const logarithm = Math.min(this.#logarithmOf(this.from) + distance, LARGEST_LOGARITHM);
    return logarithm <= this.logarithmOfZero ? 0n : BigInt(Math.round(10 ** logarithm));
  }

  /**
   * Returns the range between two shares of this one. It is moved back within `all` if need be, and
   * holds at least two generations if `all` does.
   * @param {number} start
   * @param {number} end
   * @param {GenerationRange} all
   */
  part(start, end, all) {
    const [first, last] = [this.shareOf(all.from), this.shareOf(all.to)];
    const shift = Math.max(first - start, Math.min(last - end, 0));
    let from = start + shift <= first + SLACK ? all.from : this.generationAt(start + shift);
    let to = end + shift >= last - SLACK ? all.to : this.generationAt(end + shift);
    // Rounding must not keep a short range from growing.
    if (end - start > 1 + SLACK && from >= this.from && to <= this.to) {
      from = this.from - 1n;
      to = this.to + 1n;
    }
    if (to <= from) to = from + 1n;
    if (to > all.to) to = all.to;
    if (from >= to) from = to - 1n;
    if (from < all.from) from = all.from;
    return new GenerationRange(from, to, this.logarithmOfZero);
  }

  /**
   * Returns whether `other` has the same ends.
   * @param {GenerationRange} other
   */
  equals(other) {
    return this.from === other.from && this.to === other.to;
  }

  /**
   * Returns the distance along the axis from the start of the range to `generation`.
   * @param {bigint} generation
   */
  #distanceTo(generation) {
    if (this.logarithmOfZero === undefined) return Number(generation - this.from);
    return this.#logarithmOf(generation) - this.#logarithmOf(this.from);
  }

  /**
   * Returns the place of `generation` on a logarithmic axis.
   * @param {bigint} generation
   */
  #logarithmOf(generation) {
    return generation > 0n ? Math.log10(Number(generation)) : (this.logarithmOfZero ?? 0);
  }
}

/** No generation has a larger logarithm than this. */
const LARGEST_LOGARITHM = 20;
/** Shares that differ by less than this are equal but for rounding. */
const SLACK = 1e-9;
