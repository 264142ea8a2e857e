//! One axis of a chart: where it puts each value, and its ticks.
//!
//! plotters draws the axis, but its own ticks do not serve. They fall between whole numbers, cannot
//! tell generations beyond 2^53 apart, and leave no place for 0 on a logarithmic scale.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// The most ticks on an axis.
pub const MOST_TICKS: usize = 10;
/// An axis with long labels is allowed no fewer ticks than this, or it could be left with none.
const FEWEST_TICKS: usize = 3;
/// The share of an axis that is left free at each end, so that no line runs along the frame.
const END_SHARE: f64 = 0.025;
/// On a logarithmic axis, 0 lies this share of the axis before the least positive value.
const ZERO_SHARE: f64 = 0.07;
/// A logarithmic axis is drawn as a linear one if its ends differ by less than this factor, since
/// the two would look the same.
const LEAST_LOGARITHMIC_FACTOR: f64 = 1.01;
/// Values count as all equal if they differ by less than this share of their size, or of 1 if they
/// are smaller than that. Floats could not place ticks between them.
const LEAST_RELATIVE_SPAN: f64 = 1e-14;
/// Labels use powers of ten once one of them reaches this size.
const LEAST_WITH_POWERS: f64 = 1e7;
/// Labels are written in full if one of them has more significant digits than this.
const MOST_DIGITS_WITH_POWERS: usize = 3;

/// How values are spread along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AxisScale {
    #[default]
    Linear,
    Logarithmic,
}

impl AxisScale {
    /// Returns the logarithmic scale, or else the linear one.
    pub fn logarithmic_if(is_logarithmic: bool) -> Self {
        if is_logarithmic { Self::Logarithmic } else { Self::Linear }
    }
}

/// An axis that has been fitted to some values. A *position* is a place along it: the value itself
/// on a linear axis, and its logarithm on a logarithmic one.
#[derive(Clone)]
pub struct ChartAxis {
    /// The position of the value 0 if the axis is logarithmic, and otherwise `None`.
    logarithmic_zero: Option<f64>,
    /// The positions of the two ends.
    ends: Range<f64>,
    /// The position and the label of each tick.
    ticks: Vec<(f64, String)>,
    /// The positions of the fainter grid lines between the ticks.
    minor_lines: Vec<f64>,
}

/// An axis of generations. Its values count from an origin, which keeps huge generations apart.
pub struct GenerationAxis {
    origin: u64,
    pub axis: ChartAxis,
}

impl GenerationAxis {
    /// Fits an axis to `generations`, of which there must be at least one. It has as many ticks as
    /// can be labelled in a width of so many `characters`.
    pub fn fit(generations: &[u64], scale: AxisScale, characters: usize) -> Self {
        /// Generations count from an origin if they are this many times as large as their span. A
        /// logarithmic axis looks linear long before that.
        const LEAST_SIZE_PER_SPAN: u128 = 1_000_000;
        let first = generations.iter().copied().min().unwrap_or(0);
        let span = generations.iter().copied().max().unwrap_or(0) - first;
        let (origin, scale) = if u128::from(first) > LEAST_SIZE_PER_SPAN * u128::from(span.max(1)) {
            let unit = 10_u64.pow(span.max(1).ilog10() + 1);
            (first - first % unit, AxisScale::Linear)
        } else {
            (0, scale)
        };
        let values: Vec<f64> =
            generations.iter().map(|generation| (generation - origin) as f64).collect();

        let mut most_ticks = MOST_TICKS;
        loop {
            let axis = ChartAxis::fit(&values, origin, scale, most_ticks);
            // Neighbouring labels need a gap between them, and the last needs room on its right.
            let needed = (axis.ticks.len() + 1) * (axis.longest_label() + 2);
            if needed <= characters || most_ticks == FEWEST_TICKS {
                return Self { origin, axis };
            }
            most_ticks -= 1;
        }
    }

    /// Returns the position of `generation`, which may lie outside the axis.
    pub fn position_of(&self, generation: u64) -> f64 {
        self.axis.position_of((i128::from(generation) - i128::from(self.origin)) as f64)
    }
}

/// The round number `digits` times 10 to the power `exponent`. Unlike a float, it prints exactly.
#[derive(Clone, Copy)]
struct RoundNumber {
    digits: i128,
    exponent: i32,
}

impl ChartAxis {
    /// Fits an axis with up to `most_ticks` to `values`, of which there must be at least one. None
    /// may be negative if the scale is logarithmic. Each must be 0, or from about 10^-30 to 10^30
    /// in size.
    ///
    /// The values of a linear axis may count from an `origin`, which keeps huge generations apart.
    /// It must be 0 or a multiple of a power of ten that is larger than all of them.
    pub fn fit(values: &[f64], origin: u64, scale: AxisScale, most_ticks: usize) -> Self {
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let positives = values.iter().copied().filter(|&value| value > 0.0);
        let least_positive = positives.fold(f64::INFINITY, f64::min);
        let is_whole = values.iter().all(|value| value.fract() == 0.0);
        let is_wide = greatest > least * LEAST_LOGARITHMIC_FACTOR;
        if scale == AxisScale::Logarithmic && is_wide {
            Self::logarithmic(least_positive..greatest, least == 0.0, is_whole, most_ticks)
        } else {
            Self::linear(least..greatest, origin, is_whole, most_ticks)
        }
    }

    /// Returns a linear axis for `values` that count from `origin`.
    fn linear(mut values: Range<f64>, origin: u64, is_whole: bool, most_ticks: usize) -> Self {
        let size = values.start.abs().max(values.end.abs());
        if values.end - values.start <= LEAST_RELATIVE_SPAN * size.max(1.0) {
            // A constant stands in the middle, unless that would take the axis of a count below 0.
            let room = if is_whole { (size / 10.0).max(1.0) } else { size / 10.0 };
            let below = if size == 0.0 && origin == 0 { 0.0 } else { room };
            values = values.start - below..values.end + room;
        }
        let ends = with_free_ends(values);
        let numbers = even_numbers(&ends, is_whole, most_ticks);
        let shifted: Vec<_> = numbers.iter().map(|number| number.plus(origin)).collect();
        let ticks = numbers.iter().map(|number| number.value()).zip(labels(&shifted)).collect();
        Self { logarithmic_zero: None, ends, ticks, minor_lines: Vec::new() }
    }

    /// Returns a logarithmic axis for the positive `values`, with a place for 0 if it `has_zero`.
    fn logarithmic(
        mut values: Range<f64>,
        has_zero: bool,
        is_whole: bool,
        most_ticks: usize,
    ) -> Self {
        if values.end <= values.start * LEAST_LOGARITHMIC_FACTOR {
            values.end *= 2.0;
        }
        let positions = values.start.log10()..values.end.log10();
        let decades = positions.end - positions.start;
        let zero = positions.start - ZERO_SHARE * decades;
        let shown = with_free_ends(positions.clone());
        let ends = if has_zero { with_free_ends(zero..positions.end) } else { shown.clone() };

        // Returns the shown numbers that have one of `leading_digits`, in every `stride`th decade.
        let numbers_with = |leading_digits: &[i128], stride: i32| -> Vec<RoundNumber> {
            let exponents = shown.start.floor() as i32..=shown.end as i32;
            let all = exponents.filter(|exponent| exponent % stride == 0).flat_map(|exponent| {
                leading_digits.iter().map(move |&digits| RoundNumber { digits, exponent })
            });
            let is_allowed = |number: &RoundNumber| !is_whole || number.exponent >= 0;
            all.filter(is_allowed)
                .filter(|number| shown.contains(&number.value().log10()))
                .collect()
        };
        let stride = (decades / most_ticks as f64).ceil() as i32;
        let (numbers, minor) = if decades < 1.0 {
            (even_numbers(&values, is_whole, most_ticks * 2 / 3), Vec::new())
        } else if stride > 1 {
            (numbers_with(&[1], stride), numbers_with(&[1], 1))
        } else {
            let labelled: &[i128] =
                if 3.0 * decades <= most_ticks as f64 { &[1, 2, 5] } else { &[1] };
            (numbers_with(labelled, 1), numbers_with(&[2, 3, 4, 5, 6, 7, 8, 9], 1))
        };
        let position = |number: &RoundNumber| number.value().log10();
        let mut ticks: Vec<_> = numbers.iter().map(position).zip(labels(&numbers)).collect();
        if has_zero {
            ticks.insert(0, (zero, "0".into()));
        }
        let minor_lines = minor.iter().map(position).collect();
        Self { logarithmic_zero: Some(zero), ends, ticks, minor_lines }
    }

    /// Returns the position of `value`.
    pub fn position_of(&self, value: f64) -> f64 {
        match self.logarithmic_zero {
            Some(_) if value > 0.0 => value.log10(),
            Some(zero) => zero,
            None => value,
        }
    }

    /// Returns the number of characters in the longest label.
    pub fn longest_label(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0)
    }

    /// Returns how far `position` lies along the axis, from 0 at its start to 1 at its end.
    pub fn share_of(&self, position: f64) -> f64 {
        (position - self.ends.start) / (self.ends.end - self.ends.start)
    }

    /// Lists the [share](Self::share_of) and the label of each tick.
    #[cfg(feature = "viewer")]
    pub fn labels(&self) -> impl Iterator<Item = (f64, &str)> {
        self.ticks.iter().map(|(position, label)| (self.share_of(*position), label.as_str()))
    }

    /// Returns whether positions are logarithms. They are not if the values are nearly equal.
    #[cfg(feature = "viewer")]
    pub fn is_logarithmic(&self) -> bool {
        self.logarithmic_zero.is_some()
    }
}

impl Ranged for ChartAxis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    /// Returns the pixel of `position`, between the pixels of the two ends.
    fn map(&self, position: &f64, (first, last): (i32, i32)) -> i32 {
        first + (self.share_of(*position) * f64::from(last - first)).round() as i32
    }

    /// Returns the positions of the ticks, or of the minor lines if plotters asks for those.
    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return self.minor_lines.clone();
        }
        self.ticks.iter().map(|&(position, _)| position).collect()
    }

    fn range(&self) -> Range<f64> {
        self.ends.clone()
    }
}

impl ValueFormatter<f64> for ChartAxis {
    /// Returns the label of the tick at `position`.
    fn format_ext(&self, position: &f64) -> String {
        let tick = self.ticks.iter().find(|(at, _)| at == position);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

impl RoundNumber {
    /// Returns the nearest float.
    fn value(self) -> f64 {
        self.digits as f64 * 10_f64.powi(self.exponent)
    }

    /// Returns this number plus `origin`, which must be a multiple of its power of ten.
    fn plus(self, origin: u64) -> Self {
        let unit = 10_i128.pow(self.exponent.max(0) as u32);
        Self { digits: self.digits + i128::from(origin) / unit, ..self }
    }

    /// Returns the digits without a sign and without the zeros at their end.
    fn significant_digits(self) -> String {
        self.digits.abs().to_string().trim_end_matches('0').into()
    }

    /// Writes the number as in `2.5×10⁹`, or as in `10⁹` if it is a power of ten.
    fn with_power(self) -> String {
        const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
        let Some(more_digits) = self.digits.abs().checked_ilog10() else { return "0".into() };
        let raise =
            |sign: char| sign.to_digit(10).map_or('⁻', |digit| SUPERSCRIPTS[digit as usize]);
        let power: String =
            (self.exponent + more_digits as i32).to_string().chars().map(raise).collect();
        let factor = self.digits as f64 / 10_f64.powi(more_digits as i32);
        if factor == 1.0 { format!("10{power}") } else { format!("{factor}×10{power}") }
    }

    /// Writes the number with all its digits, as in `12,500` or `0.25`.
    fn in_full(self) -> String {
        if self.exponent < 0 {
            return format!("{:.*}", -self.exponent as usize, self.value());
        }
        let mut text = (self.digits.abs() * 10_i128.pow(self.exponent as u32)).to_string();
        for at in (1..text.len().saturating_sub(2)).rev().step_by(3) {
            text.insert(at, ',');
        }
        if self.digits < 0 { format!("-{text}") } else { text }
    }
}

/// Returns `positions` with a little room added at each end.
fn with_free_ends(positions: Range<f64>) -> Range<f64> {
    let room = END_SHARE * (positions.end - positions.start);
    positions.start - room..positions.end + room
}

/// Returns about `most` or fewer evenly spaced numbers within `values`. They are 1, 2 or 5 times a
/// power of ten apart, and at least 1 if the axis `is_whole`.
fn even_numbers(values: &Range<f64>, is_whole: bool, most: usize) -> Vec<RoundNumber> {
    let least_step = (values.end - values.start) / most as f64;
    let least_step = if is_whole { least_step.max(1.0) } else { least_step };
    let exponent = least_step.log10().floor() as i32;
    let steps = [1, 2, 5].map(|digits| RoundNumber { digits, exponent });
    let next_power = RoundNumber { digits: 1, exponent: exponent + 1 };
    let step = steps.into_iter().find(|step| step.value() >= least_step).unwrap_or(next_power);
    let first = (values.start / step.value()).ceil() as i128;
    let last = (values.end / step.value()).floor() as i128;
    (first..=last).map(|count| RoundNumber { digits: count * step.digits, ..step }).collect()
}

/// Returns a label for each of `numbers`, all in the same style.
fn labels(numbers: &[RoundNumber]) -> Vec<String> {
    let is_extreme = |number: &RoundNumber| {
        number.value().abs() >= LEAST_WITH_POWERS
            || 10_f64.powi(-number.exponent) >= LEAST_WITH_POWERS
    };
    let is_short =
        |number: &RoundNumber| number.significant_digits().len() <= MOST_DIGITS_WITH_POWERS;
    let uses_powers = numbers.iter().any(is_extreme) && numbers.iter().all(is_short);
    let label =
        |number: &RoundNumber| if uses_powers { number.with_power() } else { number.in_full() };
    numbers.iter().map(label).collect()
}

#[cfg(test)]
mod tests {
    use super::AxisScale::{Linear, Logarithmic};
    use super::*;

    #[test]
    fn ticks_are_round_and_distinct() {
        for (values, origin, scale, expected) in [
            (&[0.0, 30_000.0][..], 0, Linear, "0 5,000 10,000 15,000 20,000 25,000 30,000"),
            (&[-2.0, 1.0], 0, Linear, "-2 -1 0 1"),
            (&[0.25, 0.5], 0, Linear, "0.25 0.30 0.35 0.40 0.45 0.50"),
            (&[5.0], 0, Linear, "4 5 6"),
            (&[0.0], 0, Logarithmic, "0 1"),
            (&[0.0, 1e9], 0, Linear, "0 2×10⁸ 4×10⁸ 6×10⁸ 8×10⁸ 10⁹"),
            (
                &[1.0, 2.0],
                10_u64.pow(17),
                Linear,
                "100,000,000,000,000,001 100,000,000,000,000,002",
            ),
            (&[0.0, 1.0, 100.0], 0, Logarithmic, "0 1 2 5 10 20 50 100"),
            (&[30.0, 2e5], 0, Logarithmic, "100 1,000 10,000 100,000"),
            (&[1.0, 1.8e19], 0, Logarithmic, "10⁰ 10³ 10⁶ 10⁹ 10¹² 10¹⁵ 10¹⁸"),
            (&[36.0, 70.0], 0, Logarithmic, "40 50 60 70"),
        ] {
            let ticks = ChartAxis::fit(values, origin, scale, 8).ticks;
            let labels: Vec<_> = ticks.into_iter().map(|(_, label)| label).collect();
            assert_eq!(labels.join(" "), expected);
        }
    }

    #[test]
    fn every_value_and_tick_lies_on_the_axis() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut number = || match random.u8(..5) {
                0 => 0.0,
                1 => f64::from(random.u8(..4)),
                2 => (1.0 + random.f64()) * 10_f64.powi(random.i32(-30..30)),
                _ => (random.u64(..) >> random.u8(..64)) as f64,
            };
            let base = number();
            let spread = number();
            let values = [number().min(base), base, base + spread];
            let values = &values[random.usize(..3)..];
            let axis = ChartAxis::fit(values, 0, AxisScale::logarithmic_if(random.bool()), 8);
            assert!((1..=12).contains(&axis.ticks.len()), "{values:?}");
            let positions = values.iter().map(|&value| axis.position_of(value));
            for position in positions.chain(axis.ticks.iter().map(|tick| tick.0)) {
                assert!((0..=100).contains(&axis.map(&position, (0, 100))), "{values:?}");
            }
        }
    }
}
