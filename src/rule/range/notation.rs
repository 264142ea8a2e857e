//! The spellings of the rules with a range.
//!
//! | Notation | Bosco's rule |
//! |---|---|
//! | Larger than Life, from MCell | `R5,C0,M1,S34..58,B34..45,NM` |
//! | Kellie Evans's, which is printed as the one above | `5,34,45,34,58` |
//! | HROT | `R5,C2,S33-57,B34-45` |
//!
//! A board file stores such a rule as it is printed. So whatever a release has printed must be read
//! as the same rule by every later one.

use std::ops::RangeInclusive;

use super::counts::CountSet;
use super::{RangeRule, RangeShape, catagolue};
use crate::rule::parse::number;
use crate::rule::{Family, MOST_STATES, Rule};

/// The largest range, which is Golly's.
const MOST_RANGE: u32 = 500;
/// The most characters of a printed rule, which must fit in a board file's commit slot.
const MOST_CHARACTERS: usize = 3000;
/// The reason that is given for a text that is in none of the notations.
const EXPECTED: &str = "expected one such as R5,C0,M1,S34..58,B34..45,NM or R2,C2,S4-7,9,B4,NB";

/// Returns whether `spelling`, in lower case, is meant to be in one of these notations.
pub fn is_range_spelling(spelling: &str) -> bool {
    let is_digit = |symbol: char| symbol.is_ascii_digit();
    let after_states =
        spelling.strip_prefix('g').map_or(spelling, |rest| rest.trim_start_matches(is_digit));
    after_states.strip_prefix('r').is_some_and(|rest| rest.starts_with(is_digit))
        || translate_evans(spelling).is_some()
}

/// Reads a rule in lower case, or says what is wrong with it.
pub fn parse(spelling: &str) -> Result<Rule, String> {
    let translated = translate_evans(spelling).or_else(|| catagolue::translate(spelling));
    let stated = StatedRule::parse(translated.as_deref().unwrap_or(spelling))?;
    let rule = stated.to_range_rule()?;
    let states = stated.states.max(2);
    // With more states a rule of range 1 stays in this family, whose spellings and grids differ
    // from those of Generations.
    if states == 2
        && let Some(table) = rule.to_table()
    {
        return Ok(table.into());
    }
    if rule.spelling.len() > MOST_CHARACTERS {
        return Err(format!(
            "it has {} characters, and a board can hold a rule of at most {MOST_CHARACTERS}",
            rule.spelling.len()
        ));
    }
    Rule::checked(Family::Range(rule.interned()), states)
}

/// Translates five numbers with commas between them into the notation of Larger than Life.
fn translate_evans(spelling: &str) -> Option<String> {
    let numbers: Vec<u32> = spelling.split(',').map(number).collect::<Option<_>>()?;
    let [range, least_birth, most_birth, least_survival, most_survival] = numbers[..] else {
        return None;
    };
    Some(format!("r{range},c0,m1,s{least_survival}..{most_survival},b{least_birth}..{most_birth}"))
}

/// A rule's fields, as they were written.
struct StatedRule<'a> {
    range: u16,
    /// The `C` field, in which 0 and 1 also mean two states.
    states: u16,
    /// Whether `M1` makes a live cell count itself.
    counts_itself: bool,
    survival: Vec<RangeInclusive<u32>>,
    birth: Vec<RangeInclusive<u32>>,
    /// What follows `N`, if there is such a field.
    neighbourhood: Option<&'a str>,
    /// Whether the notation is that of Larger than Life, which has one range in each list.
    is_larger_than_life: bool,
}

impl<'a> StatedRule<'a> {
    /// Reads the fields of a rule. As in MCell, their order is free, and `C`, `M` and `N` may be
    /// left out.
    fn parse(spelling: &'a str) -> Result<Self, String> {
        let [range, states, middle, survival, birth, neighbourhood] = split_fields(spelling)?;
        let range = number(range.ok_or(EXPECTED)?).ok_or(EXPECTED)?;
        if !(1..=MOST_RANGE).contains(&range) {
            return Err(format!("the range must be from 1 to {MOST_RANGE}"));
        }
        let states = states.map_or(Some(0), number).ok_or(EXPECTED)?;
        if states > MOST_STATES.into() {
            return Err(format!("a cell can have at most {MOST_STATES} states"));
        }
        let counts_itself = match middle {
            None | Some("0") => false,
            Some("1") => true,
            Some(_) => return Err("M must be 1 if a cell counts itself, and otherwise 0".into()),
        };
        let survival = parse_list(survival.ok_or("the counts for survival (S) are missing")?)?;
        let birth = parse_list(birth.ok_or("the counts for birth (B) are missing")?)?;
        let has_single_ranges = survival.len() == 1 && birth.len() == 1;
        Ok(Self {
            range: range as u16,
            states: states as u16,
            counts_itself,
            survival,
            birth,
            neighbourhood,
            is_larger_than_life: has_single_ranges && (middle.is_some() || spelling.contains("..")),
        })
    }

    /// Works out what the rule does and how it is printed, or says why the fields do not go
    /// together.
    fn to_range_rule(&self) -> Result<RangeRule, String> {
        let shape = RangeShape::parse(self.neighbourhood.unwrap_or("m"), self.range)?;
        let neighbours = shape.size(self.range);
        // Larger than Life lets any count include the cell itself, as in Majority's `B41..81`, even
        // where that count is never reached.
        let most = neighbours + u32::from(self.is_larger_than_life || self.counts_itself);
        if let Some(counts) = self.survival.iter().chain(&self.birth).find(|c| *c.end() > most) {
            return Err(format!(
                "the count {} is beyond the neighbourhood, which has {neighbours} neighbours",
                counts.end()
            ));
        }
        let birth = neighbour_counts(&self.birth, 0, neighbours);
        let survival = neighbour_counts(&self.survival, self.counts_itself.into(), neighbours);
        Ok(RangeRule {
            spelling: self.print(&shape, &survival, &birth),
            range: self.range,
            shape: shape.canonical(self.range),
            neighbours,
            birth,
            survival,
        })
    }

    /// Spells the rule in the notation that it came in. The arguments are what its fields mean.
    fn print(&self, shape: &RangeShape, survival: &CountSet, birth: &CountSet) -> String {
        let Self { range, states, .. } = *self;
        let is_hexagonal_mask =
            self.neighbourhood.is_some_and(|text| text.starts_with('@') && text.ends_with('h'));
        let neighbourhood = format!(",N{shape}{}", if is_hexagonal_mask { "H" } else { "" });
        if !self.is_larger_than_life {
            let neighbourhood = if self.neighbourhood.is_some() { &neighbourhood } else { "" };
            return format!("R{range},C{states},S{survival},B{birth}{neighbourhood}");
        }
        let states = if states > 2 { states } else { 0 };
        let middle = u8::from(self.counts_itself);
        let [survival, birth] = [&self.survival[0], &self.birth[0]]
            .map(|counts| format!("{}..{}", counts.start(), counts.end()));
        format!("R{range},C{states},M{middle},S{survival},B{birth}{neighbourhood}")
    }
}

/// Returns what follows the letter of each of the fields `R`, `C`, `M`, `S`, `B` and `N`. A field
/// ends at the next comma that is not followed by a digit.
fn split_fields(spelling: &str) -> Result<[Option<&str>; 6], String> {
    let mut fields = [None; 6];
    let mut rest = spelling;
    while !rest.is_empty() {
        let ends_field = |&at: &usize| !rest[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let end = rest.match_indices(',').map(|(at, _)| at).find(ends_field).unwrap_or(rest.len());
        let (letter, value) = rest[..end].split_at_checked(1).ok_or(EXPECTED)?;
        let index = "rcmsbn".find(letter).ok_or(EXPECTED)?;
        if fields[index].replace(value).is_some() {
            return Err(format!("{} is given twice", letter.to_ascii_uppercase()));
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Ok(fields)
}

/// Reads a list of counts and ranges, such as `4-7,9` or `34..58`, which may be empty.
fn parse_list(list: &str) -> Result<Vec<RangeInclusive<u32>>, String> {
    let parse_item = |item: &str| {
        let ends = item.split_once("..").or_else(|| item.split_once('-'));
        let (least, most) = ends.unwrap_or((item, item));
        let (least, most) = number(least).zip(number(most)).ok_or(EXPECTED)?;
        if least > most {
            return Err(format!("the counts from {least} to {most} run backwards"));
        }
        Ok(least..=most)
    };
    list.split_terminator(',').map(parse_item).collect()
}

/// Returns the numbers of live neighbours, up to all `neighbours`, that make a count in `stated`
/// when the cell itself adds `own` to them.
fn neighbour_counts(stated: &[RangeInclusive<u32>], own: u32, neighbours: u32) -> CountSet {
    let reachable = stated.iter().filter(|counts| *counts.end() >= own);
    CountSet::new(
        reachable.map(|counts| {
            counts.start().saturating_sub(own)..=(counts.end() - own).min(neighbours)
        }),
    )
}
