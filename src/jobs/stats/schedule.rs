//! The generations for which a table of statistics has rows, as the user describes them.

use std::str::FromStr;

use crate::cells::parse_count;
use crate::engine::SampleTimes;
use crate::error::{Error, Result};
use crate::jobs::step::interval;

/// The generations of a logarithmic schedule from 10 up to 100. Each is about the tenth root of ten
/// times the one before. Every other power of ten has the same leading digits.
const LOGARITHMIC_DIGITS: [u128; 10] = [10, 13, 16, 20, 25, 32, 40, 50, 63, 80];

/// The generations at which statistics are taken. They are the board's own generations, and so do
/// not depend on where a step starts.
///
/// A number converts to [`Every`](Self::Every). A text is parsed as the command parses it:
///
/// ```
/// use lifeband::Schedule;
///
/// assert_eq!("1e3".parse::<Schedule>()?, Schedule::Every(1000));
/// assert_eq!("log".parse::<Schedule>()?, Schedule::Logarithmic);
/// assert_eq!("1,10,100".parse::<Schedule>()?, Schedule::At(vec![1, 10, 100]));
/// assert!("1,000".parse::<Schedule>().is_err());
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// Each multiple of this number, which must not be 0.
    Every(u64),
    /// The first generation, the last, and about ten in each power of ten: 1, 2, 3, 4, 5, 6, 8, 10,
    /// 13, 16, 20, 25, 32, 40, 50, 63, 80, 100, 130 and so on.
    Logarithmic,
    /// These generations, in any order. Those that a step does not come to are left out.
    At(Vec<u64>),
}

impl Schedule {
    /// Returns the schedule in the engine's terms, or refuses an interval of 0.
    pub(crate) fn times(&self) -> Result<SampleTimes> {
        let mut generations = match self {
            Self::Every(every) => return Ok(interval(*every, "statistics")?.into()),
            Self::Logarithmic => logarithmic_generations(),
            Self::At(generations) => generations.clone(),
        };
        generations.sort_unstable();
        generations.dedup();
        Ok(SampleTimes::Listed { generations, includes_ends: *self == Self::Logarithmic })
    }

    /// Returns the most rows that a step from the generation `start` to `end` can have.
    pub fn most_rows(&self, start: u64, end: u64) -> u64 {
        /// The first and the last generation may each have a row that is not counted otherwise.
        const ROWS_AT_ENDS: u64 = 2;
        let between = self.times().map_or(0, |times| times.count_between(start, end.max(start)));
        between.saturating_add(ROWS_AT_ENDS)
    }
}

impl From<u64> for Schedule {
    fn from(every: u64) -> Self {
        Self::Every(every)
    }
}

/// Reads `log`, one count, or counts between commas. A last comma makes a list of a single count,
/// and of text that could be one number with thousands separators, which is otherwise refused.
impl FromStr for Schedule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if ["log", "logarithmic"].iter().any(|name| text.eq_ignore_ascii_case(name)) {
            return Ok(Self::Logarithmic);
        }
        if !text.contains(',') {
            return match parse_count(text) {
                Ok(0) => Err(Error::usage("it must be at least 1")),
                Ok(every) => Ok(Self::Every(every)),
                Err(error) => Err(error.noting("or log, or a list such as 1,10,100")),
            };
        }
        if may_be_one_number(text) {
            return Err(Error::usage(format_args!(
                "that could be one number or a list; write {} for an interval, or end a list with \
                 a comma: {text},",
                text.replace(',', "")
            )));
        }
        let mut items = text.split(',').map(str::trim);
        if let Some(item) = items.find(|item| is_group_of_thousands(item)) {
            return Err(Error::usage(format_args!(
                "{item:?} in the list looks like part of a larger number; write a thousand as 1000 \
                 or 1_000"
            )));
        }
        let parse_item = |item: &str| {
            parse_count(item.trim())
                .map_err(|error| Error::usage(format_args!("{item:?} in the list: {error}")))
        };
        text.split_terminator(',').map(parse_item).collect::<Result<_>>().map(Self::At)
    }
}

/// Returns the generations of a logarithmic schedule, some of the smallest more than once.
pub(super) fn logarithmic_generations() -> Vec<u64> {
    let powers = (0..=u64::MAX.ilog10()).map(|exponent| 10_u128.pow(exponent));
    let all = powers.flat_map(|power| LOGARITHMIC_DIGITS.map(|digits| digits * power / 10));
    all.filter_map(|generation| generation.try_into().ok()).collect()
}

/// Returns whether `item` makes sense only after a thousands separator, as `000` and `048` do.
fn is_group_of_thousands(item: &str) -> bool {
    matches!(item.as_bytes(), [b'0', b'0'..=b'9', b'0'..=b'9'])
}

/// Returns whether somebody could have meant `text`, which has commas, as one number with thousands
/// separators.
fn may_be_one_number(text: &str) -> bool {
    let groups: Vec<&str> = text.split(',').collect();
    let Ok(whole) = groups.concat().parse::<u64>() else { return false };
    let first = groups[0];
    let later = &groups[1..];
    let can_start_number = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if !can_start_number || later.iter().any(|group| group.len() != 3) {
        return false;
    }
    // An interval in the millions is round or a power of two, so 100,200,300 is surely a list.
    let ascends = groups.iter().map(|group| group.parse::<u64>().ok()).is_sorted_by(|a, b| a < b);
    let has_leading_zero = later.iter().any(|group| is_group_of_thousands(group));
    groups.len() == 2 || !ascends || has_leading_zero || whole.is_power_of_two()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_told_from_a_number_with_separators() {
        for (text, generations) in [
            ("1,10,100", &[1, 10, 100][..]),
            ("100,200,300", &[100, 200, 300]),
            ("100,1000", &[100, 1000]),
            ("10,100,", &[10, 100]),
            ("0,100", &[0, 100]),
            ("500,", &[500]),
            ("1e3, 2^4,10_000", &[1000, 16, 10_000]),
        ] {
            assert_eq!(text.parse().ok(), Some(Schedule::At(generations.into())), "{text}");
        }
        for text in ["1,000", "2,500", "10,100", "1,000,000", "1,048,576", "4,194,304", "2,500,000"]
        {
            let message = text.parse::<Schedule>().unwrap_err().to_string();
            assert!(message.contains(&format!("write {} for", text.replace(',', ""))), "{message}");
        }
        for text in ["1,000,10,000", "1,000, 10,000", "1,10,100,1,000", "1,000,"] {
            let message = text.parse::<Schedule>().unwrap_err().to_string();
            assert!(message.contains("part of a larger number"), "{message}");
        }
        for text in ["", ",", "0", ",5", "1,,2", "1,ten", "1,-2", "1.5", "logs"] {
            assert!(text.parse::<Schedule>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_logarithmic_schedule_has_ten_rows_in_each_power_of_ten() {
        let times = Schedule::Logarithmic.times().unwrap();
        let all: Vec<_> = std::iter::successors(Some(0), |&last| times.next_after(last)).collect();
        assert_eq!(all[..12], [0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20]);
        assert_eq!(all.last(), Some(&16_000_000_000_000_000_000));
        for power in (1..19).map(|exponent| 10_u64.pow(exponent)) {
            assert!(times.contains(power));
            assert_eq!(times.count_between(power, 10 * power), 10);
        }
    }
}
