//! Isotropic non-totalistic rules in Alan Hensel's notation, such as `B3/S2-i34q`. A letter after a
//! count is one arrangement of that many neighbours, however it is turned or mirrored.

use super::neighbourhood::Neighbourhood;
use super::{CENTRE, RuleTable, turned};
use crate::cells::Orientation;

/// Every letter that some count has.
pub const LETTERS: &str = "aceijknqrtwyz";

/// For each count from 1 to 4, its letters in alphabetical order. Each letter comes with an example
/// of its arrangement, written as three rows of three cells.
#[rustfmt::skip]
const ARRANGEMENTS: [&[(char, usize)]; 4] = [
    &[('c', 0b100_000_000), ('e', 0b010_000_000)],
    &[
        ('a', 0b110_000_000), ('c', 0b101_000_000), ('e', 0b010_100_000), ('i', 0b010_000_010),
        ('k', 0b100_001_000), ('n', 0b100_000_001),
    ],
    &[
        ('a', 0b110_100_000), ('c', 0b101_000_100), ('e', 0b010_101_000), ('i', 0b111_000_000),
        ('j', 0b110_001_000), ('k', 0b100_001_010), ('n', 0b110_000_100), ('q', 0b110_000_001),
        ('r', 0b110_000_010), ('y', 0b101_000_010),
    ],
    &[
        ('a', 0b111_100_000), ('c', 0b101_000_101), ('e', 0b010_101_010), ('i', 0b110_000_110),
        ('j', 0b110_001_010), ('k', 0b110_001_100), ('n', 0b111_000_100), ('q', 0b110_100_001),
        ('r', 0b110_101_000), ('t', 0b111_000_010), ('w', 0b110_001_001), ('y', 0b110_000_101),
        ('z', 0b110_000_011),
    ],
];

/// One arrangement of live neighbours, which stands for all its rotations and reflections.
struct Arrangement {
    /// The counts 0 and 8 have only one arrangement each, and so no letter.
    letter: Option<char>,
    /// An example of the arrangement, as a neighbourhood with a dead centre.
    cells: usize,
}

/// Returns the letters of `arrangements`, in order.
fn letters_of(arrangements: &[Arrangement]) -> String {
    arrangements.iter().filter_map(|arrangement| arrangement.letter).collect()
}

/// Returns the arrangements of `count` live neighbours.
fn arrangements(count: usize) -> Vec<Arrangement> {
    // For counts above 4, a letter describes where the dead neighbours are.
    let flipped = if count > 4 { Neighbourhood::Moore.cells() & !CENTRE } else { 0 };
    match count.min(8 - count) {
        0 => vec![Arrangement { letter: None, cells: flipped }],
        few => ARRANGEMENTS[few - 1]
            .iter()
            .map(|&(letter, cells)| Arrangement { letter: Some(letter), cells: cells ^ flipped })
            .collect(),
    }
}

/// The letters that follow one count in a birth or survival list. As in Golly, the letters of a
/// count that appears twice are combined.
#[derive(Default)]
struct Mention {
    letters: String,
    /// Whether a minus sign makes the letters the arrangements to leave out.
    is_negated: bool,
}

impl Mention {
    /// Returns whether the arrangement with `letter` is included. A count without letters includes
    /// all.
    fn allows(&self, letter: Option<char>) -> bool {
        self.letters.is_empty()
            || letter.is_some_and(|letter| self.letters.contains(letter)) != self.is_negated
    }
}

/// Reads the lists for birth and survival, in lower case, or says what is wrong with them.
pub fn parse(lists: [&str; 2]) -> Result<RuleTable, String> {
    let mut lives = [false; super::NEIGHBOURHOODS];
    for (list, centre) in lists.into_iter().zip([0, CENTRE]) {
        for (count, mention) in mentions(list)?.iter().enumerate() {
            let Some(mention) = mention else { continue };
            for Arrangement { letter, cells } in arrangements(count) {
                if mention.allows(letter) {
                    for orientation in Orientation::all() {
                        lives[turned(cells, orientation) | centre] = true;
                    }
                }
            }
        }
    }
    Ok(RuleTable::from_fn(|cells| lives[cells]))
}

/// Reads a list such as `2-i34q`, and returns what it says about each count from 0 to 8.
fn mentions(mut list: &str) -> Result<[Option<Mention>; 9], String> {
    let mut mentions: [Option<Mention>; 9] = Default::default();
    while let Some(digit) = list.chars().next() {
        let count = digit.to_digit(9).ok_or("expected a count from 0 to 8 before any letters")?;
        let rest = &list[1..];
        let (letters, rest) = rest.split_at(rest.find(char::is_numeric).unwrap_or(rest.len()));
        let mention = mentions[count as usize].get_or_insert_default();
        mention.is_negated |= letters.starts_with('-');
        let known = letters_of(&arrangements(count as usize));
        for letter in letters.strip_prefix('-').unwrap_or(letters).chars() {
            match letter {
                '-' => return Err("a minus sign belongs straight after its count".into()),
                _ if known.contains(letter) => mention.letters.push(letter),
                _ if known.is_empty() => return Err(format!("the count {count} takes no letters")),
                _ => {
                    return Err(format!(
                        "the count {count} takes the letters {known}, not {letter}"
                    ));
                }
            }
        }
        list = rest;
    }
    Ok(mentions)
}

/// Spells the lists for birth and for survival in Hensel's notation. Returns `None` unless the rule
/// is the same in every orientation.
pub fn print(rule: RuleTable) -> Option<[String; 2]> {
    let list = |centre| (0..=8).map(|count| print_count(rule, centre, count)).collect::<String>();
    if !Orientation::all().all(|orientation| rule.has_symmetry(orientation)) {
        return None;
    }
    Some([list(0), list(CENTRE)])
}

/// Spells one count of the birth list, if `centre` is 0, or of the survival list. It lists either
/// the included letters or a minus sign and the others, whichever is shorter. A tie has no minus.
fn print_count(rule: RuleTable, centre: usize, count: usize) -> String {
    let (live, dead): (Vec<_>, Vec<_>) = arrangements(count)
        .into_iter()
        .partition(|arrangement| rule.at(arrangement.cells | centre));
    match (live.len(), dead.len()) {
        (0, _) => String::new(),
        (_, 0) => count.to_string(),
        (with, without) if with <= without + 1 => format!("{count}{}", letters_of(&live)),
        _ => format!("{count}-{}", letters_of(&dead)),
    }
}
