// Reads whole numbers as the command line does (src/cells/count.rs), and as exactly.

/** Decimal digits, with perhaps an underscore between two of them. */
const DIGITS = String.raw`\d+(?:_\d+)*`;
/** A power, such as `2^20` or `10**3`. */
const POWER = new RegExp(String.raw`^(${DIGITS})(?:\^|\*\*)(${DIGITS})$`);
/** Plain digits, or a number with an exponent, such as `2.5e6` or `1E+06`. */
const DECIMAL = new RegExp(String.raw`^(${DIGITS})(?:(?:\.(\d*))?e\+?(${DIGITS}))?$`, "i");
/** A larger exponent gives no coordinate, and computing its power could freeze the page. */
const LARGEST_EXPONENT = 64n;

/**
 * Reads a whole number such as `-10000`, `10_000`, `1e4`, `2.5e6` or `2^20`. `-2^3` is -8.
 * @param {string} text
 */
export function parseWhole(text) {
  const magnitude = parseMagnitude(text.replace(/^[-+]/, ""));
  if (magnitude === undefined) return undefined;
  return text.startsWith("-") ? -magnitude : magnitude;
}

/**
 * Reads a whole number that has no sign.
 * @param {string} text
 */
function parseMagnitude(text) {
  const [, base, power] = POWER.exec(text) ?? [];
  if (base && power) return raise(valueOf(base), valueOf(power));

  const [, whole, decimals = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  if (!whole) return undefined;
  const fraction = decimals.replace(/0+$/, "");
  const scale = raise(10n, valueOf(exponent) - BigInt(fraction.length));
  return scale === undefined ? undefined : valueOf(whole + fraction) * scale;
}

/**
 * Returns a power, unless it would be a fraction or absurdly large.
 * @param {bigint} base
 * @param {bigint} exponent
 */
function raise(base, exponent) {
  if (exponent < 0n || (base > 1n && exponent > LARGEST_EXPONENT)) return undefined;
  return base ** exponent;
}

/**
 * Returns the value of some digits, ignoring the underscores between them.
 * @param {string} digits
 */
const valueOf = (digits) => BigInt(digits.replaceAll("_", ""));
