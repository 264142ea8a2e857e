//! Catagolue's spellings of the rules with a range, which use only small letters and digits.
//!
//! | Catagolue | Golly |
//! |---|---|
//! | `r2b4t4s10t19` | `R2,C0,M1,S10..19,B4..4,NM` |
//! | `r2b000008s03ff00` | `R2,C2,S9-18,B4` |
//!
//! Either may start with `g` and a number of states.

use super::counts::CountSet;
use super::shape::parse_mask;

/// Returns Golly's spelling of a rule in one of Catagolue's, in lower case, or `None` if `spelling`
/// is in neither.
pub fn translate(spelling: &str) -> Option<String> {
    let (prefix, rest) = spelling.split_once('r')?;
    let states = if prefix.is_empty() { "2" } else { prefix.strip_prefix('g')? };
    let (range, lists) = rest.split_once('b')?;
    let range: u16 = range.parse().ok()?;
    let (birth, survival) = lists.split_once('s')?;
    if birth.contains('t') {
        let [birth, survival] = [birth, survival].map(|ends| ends.replace('t', ".."));
        return Some(format!("r{range},c{states},m1,s{survival},b{birth},nm"));
    }
    Some(format!("r{range},c{states},s{},b{}", counts(survival, range)?, counts(birth, range)?))
}

/// Reads a hexadecimal number whose lowest bit stands for the count 1. A final `z` adds the count
/// 0.
fn counts(text: &str, range: u16) -> Option<CountSet> {
    let mut flags = parse_mask(text.strip_suffix('z').unwrap_or(text), range).ok()?;
    flags.push(text.ends_with('z'));
    let counts = (0..).zip(flags.into_iter().rev()).filter(|&(_, is_included)| is_included);
    Some(CountSet::new(counts.map(|(count, _)| count..=count)))
}
