//! Recognises well-known families of rule that lifeband does not run, so that an error can name
//! them.

use super::range::is_range_spelling;

/// A family of rules that lifeband does not run.
pub struct UnsupportedFamily {
    pub name: &'static str,
    /// Why the family is refused, or what the user can do instead.
    pub advice: &'static str,
}

const TRIANGULAR: UnsupportedFamily =
    UnsupportedFamily { name: "triangular", advice: "lifeband's cells lie on a square grid" };
const EQUAL_WEIGHTS: &str = "every neighbour counts as one in lifeband's rules";
const ONLY_DECAY: &str = "in lifeband's rules, the states above 1 can only be steps in dying";
const AS_MAP: &str = "write it as a MAP rule";

/// Returns the unsupported family that `spelling`, in lower case, appears to belong to.
pub fn family(spelling: &str) -> Option<UnsupportedFamily> {
    if spelling.ends_with("history") || spelling.ends_with("super") {
        return Some(UnsupportedFamily { name: "multi-state", advice: ONLY_DECAY });
    }
    if is_range_spelling(spelling) {
        return family_with_range(spelling);
    }
    let is_digit = |c: char| c.is_ascii_digit();
    if spelling.strip_prefix('w').is_some_and(|rest| rest.starts_with(is_digit)) {
        return Some(UnsupportedFamily { name: "one-dimensional", advice: AS_MAP });
    }
    let is_made_of = |text: &str, others: &str| {
        text.contains(is_digit) && text.chars().all(|c| is_digit(c) || others.contains(c))
    };
    // A triangular rule ends in L, perhaps with a letter that chooses among its neighbours.
    let before_triangular_suffix =
        spelling.strip_suffix(['e', 'v', 'i', 'o']).unwrap_or(spelling).strip_suffix('l');
    if before_triangular_suffix.is_some_and(|lists| is_made_of(lists, "bs/_xyzcg")) {
        return Some(TRIANGULAR);
    }
    // On a hexagonal grid, the letters for arrangements of neighbours are o, m and p.
    let has_hexagonal_letters = spelling.contains('h') && spelling.contains(['o', 'm', 'p']);
    if has_hexagonal_letters && is_made_of(spelling, "bs/_-omphcg") {
        return Some(UnsupportedFamily { name: "non-totalistic hexagonal", advice: AS_MAP });
    }
    None
}

/// Returns the unsupported family of a rule that is spelled like Larger than Life or HROT.
fn family_with_range(spelling: &str) -> Option<UnsupportedFamily> {
    let has_field = |start: &str| spelling.split(',').skip(1).any(|field| field.starts_with(start));
    let (name, advice) = if has_field("nw") {
        ("weighted", EQUAL_WEIGHTS)
    } else if has_field("ng") {
        ("Gaussian", EQUAL_WEIGHTS)
    } else if has_field("nl") || (has_field("n@") && spelling.ends_with('l')) {
        return Some(TRIANGULAR);
    } else if has_field("g") {
        ("Extended Generations", ONLY_DECAY)
    } else if has_field("d") {
        ("deficient", ONLY_DECAY)
    } else if has_field("i") {
        ("Integer HROT", ONLY_DECAY)
    } else if spelling.contains("/t") {
        ("cyclic", ONLY_DECAY)
    } else {
        return None;
    };
    Some(UnsupportedFamily { name, advice })
}
