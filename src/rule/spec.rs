//! A rule with the suffix that names its grid, such as `B3/S23:T64,48`.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::parse::{parse_rule, shortened, without_spaces};
use super::range::is_range_spelling;
use super::{HexagonalRows, Rule};
use crate::cells::{Axis, Edge, Joining, MAX_COORDINATE, Point, Rect, Size, Topology};
use crate::error::{Error, Result};

/// A rule with the grid that its suffix names, if it has one, such as `B3/S23:T64,48`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleSpec {
    /// The rule itself.
    pub rule: Rule,
    /// The grid, which for `:P0,0` is the infinite plane.
    pub(crate) grid: Option<Topology>,
}

impl RuleSpec {
    /// Returns the edge that the suffix names, if there is a suffix.
    pub fn edge(&self) -> Option<Edge> {
        self.grid.map(Topology::edge)
    }

    /// Returns the size that the suffix names, if there is a suffix. An endless side is 0.
    pub fn size(&self) -> Option<Size> {
        self.grid.map(Topology::size)
    }

    /// Returns how a board's sides join. The suffix, if there is one, replaces the board's `own`
    /// joining. An explicit `edge` is then applied to the result.
    pub(crate) fn joining(&self, edge: Option<Edge>, own: Joining) -> Joining {
        let named = self.grid.map_or(own, Topology::joining);
        edge.map_or(named, |edge| named.with_edge(edge))
    }

    /// Returns the rule as a board with `edge` holds it. The suffix `:P` names Golly's bounded
    /// plane, on which a B0 rule is [relative](Rule::relative).
    pub(crate) fn rule_on(&self, edge: Edge) -> Rule {
        let rule = if self.edge() == Some(Edge::Dead) { self.rule.relative() } else { self.rule };
        rule.on_edge(edge)
    }

    /// Checks that an explicit `size` or `edge` does not contradict the suffix. The error is the
    /// reason.
    pub(crate) fn check_agrees(
        &self,
        size: Option<Size>,
        edge: Option<Edge>,
    ) -> Result<(), String> {
        if let Some((size, grid)) = size.zip(self.grid) {
            let named = grid.around(Rect::at(Point::default(), size)).size();
            if size != named {
                let mut reason = format!("the size is {size}, but the rule's suffix says {named}");
                let least_side = self.rule.least_side();
                if named.width.min(named.height) == least_side && least_side > 0 {
                    reason += &format!(
                        ", since any shorter side is raised to {least_side}, which is twice the \
                         range"
                    );
                }
                return Err(reason);
            }
        }
        match edge.zip(self.edge()) {
            Some((edge, named)) if edge != named => {
                Err(format!("the edge is {edge}, but the rule's suffix says {named}"))
            }
            _ => Ok(()),
        }
    }

    /// Reads a rule whose hexagonal `MAP` table, if it has one, is in the order of `rows`.
    pub(crate) fn parse(text: &str, rows: HexagonalRows) -> Result<Self> {
        let (spelling, suffix) = text.split_once(':').unwrap_or((text, ""));
        let rule = parse_rule(spelling, rows)?;
        let suffix = without_spaces(suffix);
        if suffix.is_empty() {
            return Ok(Self { rule, grid: None });
        }
        // Golly goes by the spelling, so it raises sides under a two-state rule of range 1 as well.
        let is_spelled_with_range =
            is_range_spelling(&without_spaces(spelling).to_ascii_lowercase());
        let least_side = rule.least_side().max(if is_spelled_with_range { 2 } else { 0 });
        let grid = parse_grid(&suffix, least_side).map_err(|reason| {
            Error::usage(format_args!("unknown grid \":{}\": {reason}", shortened(&suffix)))
        })?;
        rule.check_family_runs_on(grid).map_err(Error::usage)?;
        Ok(Self { rule, grid: Some(grid) })
    }

    /// Returns the grid that the suffix of `text` names, even if the rule before it cannot be read.
    pub(crate) fn grid_of(text: &str) -> Option<Topology> {
        parse_grid(&without_spaces(text.split_once(':')?.1), 0).ok()
    }
}

impl From<Rule> for RuleSpec {
    /// Wraps a rule that has no suffix, and so names no grid.
    fn from(rule: Rule) -> Self {
        Self { rule, grid: None }
    }
}

/// Reads any spelling that [`Rule`] reads, with an optional suffix such as `:T64,48` or `:P100`.
impl FromStr for RuleSpec {
    type Err = Error;

    /// Reads a rule with an optional suffix that names a grid.
    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, HexagonalRows::BottomUp)
    }
}

impl Display for RuleSpec {
    /// Writes the rule's canonical spelling, followed by the suffix for its grid if it has one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.rule, self.grid.unwrap_or_default())
    }
}

/// One side of a suffix, such as `30*+1`.
#[derive(Clone, Copy)]
struct Side {
    length: u64,
    /// Whether a `*` marks this pair of edges as joined with a twist.
    is_twisted: bool,
    /// The cells by which this pair of edges is offset where it joins.
    shift: i64,
}

impl Side {
    /// Reads one side of a grid's suffix: a length, perhaps with a `*` for a twist and a signed
    /// shift, as in `30*+1`. Returns `None` if the text is malformed or the length is out of range.
    fn parse(text: &str) -> Option<Self> {
        let (length, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let digits = length.strip_suffix('*');
        let length: u64 = digits.unwrap_or(length).parse().ok()?;
        if length > MAX_COORDINATE as u64 {
            return None;
        }
        Some(Self {
            length,
            is_twisted: digits.is_some(),
            shift: if shift.is_empty() { 0 } else { shift.parse().ok()? },
        })
    }
}

/// Reads the part of a suffix after the colon, and raises any side that is under `least_side`. The
/// error is the reason why the suffix names no grid.
fn parse_grid(suffix: &str, least_side: u64) -> Result<Topology, String> {
    const EXPECTED: &str = "expected one such as :P100, :T64,48, :K64*,48, :C64,48 or :S64";
    // Split the suffix into its letter and its two sides. A suffix with one side names a square.
    let (letter, sides) = suffix.split_at_checked(1).ok_or(EXPECTED)?;
    let (x, y) = sides.split_once(',').unwrap_or((sides, ""));
    let x = Side::parse(x).ok_or(EXPECTED)?;
    let square = Side { is_twisted: false, shift: 0, ..x };
    let y = if y.is_empty() { square } else { Side::parse(y).ok_or(EXPECTED)? };
    let [x, y] = [x, y].map(|side| Side { length: side.length.max(least_side), ..side });

    // The letter gives the kind of edge, and a length of 0 makes a side endless.
    let edge = match (letter.to_ascii_uppercase().as_str(), x.length, y.length) {
        ("P" | "T", 0, 0) => Edge::Grow,
        ("P", 1.., 1..) => Edge::Dead,
        ("T", 1.., 1..) => Edge::Torus,
        ("P", ..) => Edge::Strip,
        ("T", ..) => Edge::Tube,
        ("K", 1.., 1..) => Edge::Klein,
        ("C", 1.., 1..) => Edge::Cross,
        ("S", 1.., 1..) => Edge::Sphere,
        ("K" | "C" | "S", ..) => return Err("only :P and :T can have an endless side".into()),
        _ => return Err(EXPECTED.into()),
    };
    // The axis is that of the side which is marked by a twist, a shift or an endless length.
    let is_along_x = match edge {
        Edge::Klein => x.is_twisted,
        _ => x.shift != 0 || x.length == 0,
    };
    let (axis, marked, other) = if is_along_x { (Axis::X, x, y) } else { (Axis::Y, y, x) };
    // Refuse any twist or shift that this kind of grid cannot have.
    let fault = match edge {
        Edge::Klein if other.is_twisted => Some("a Klein bottle has one twist; :C has both"),
        Edge::Klein if other.shift != 0 || marked.shift != 0 && !marked.is_twisted => {
            Some("only the twisted side of a Klein bottle can have a shift")
        }
        Edge::Klein => None,
        _ if x.is_twisted || y.is_twisted => Some("only a Klein bottle (:K) takes a * for a twist"),
        Edge::Torus if other.shift != 0 => Some("a torus can have a shift on only one side"),
        Edge::Torus => None,
        _ if x.shift != 0 || y.shift != 0 => {
            Some("only a bounded torus or a Klein bottle can have a shift")
        }
        _ => None,
    };
    if let Some(fault) = fault {
        return Err(fault.into());
    }
    Joining { edge, axis, shift: marked.shift }.sized(Size::new(x.length, y.length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grids_print_as_golly_prints_them() {
        for (suffix, canonical) in [
            ("t30+5,20", ":T30+5,20"),
            ("T30,20-42", ":T30,20-2"),
            ("T30+30,20", ":T30,20"),
            ("T30+5", ":T30+5,30"),
            ("K30,20", ":K30,20*"),
            ("K30*-7,20", ":K30*+1,20"),
            ("K30,21*+1", ":K30,21*"),
            ("C30", ":C30,30"),
            ("S30", ":S30"),
            ("T0,20", ":T0,20"),
            ("P30,0", ":P30,0"),
            ("T0", ""),
        ] {
            assert_eq!(parse_grid(suffix, 0).unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn impossible_grids_are_refused_for_their_reason() {
        for (suffix, words) in [
            ("K8*,6*", "one twist"),
            ("K8+1,6*", "twisted side"),
            ("K8,6+1", "twisted side"),
            ("T8*,6", "only a Klein bottle"),
            ("T8+1,6+1", "only one side"),
            ("T0,6+1", "can have a shift"),
            ("C8+1,6", "can have a shift"),
            ("C0,6", "endless"),
            ("S8,6", "square"),
            ("T8+,6", "expected"),
            ("T8+99999999999999999999,6", "expected"),
        ] {
            let reason = parse_grid(suffix, 0).unwrap_err();
            assert!(reason.contains(words), "{suffix}: {reason}");
        }
    }
}
