//! A rule with the suffix that names its grid, such as `B3/S23:T64,48`.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::Rule;
use super::parse::{shortened, without_spaces};
use crate::error::{Error, Result};
use crate::geometry::{Edge, MAX_COORDINATE, Size};

/// A rule with the bounded grid that its `:P` or `:T` suffix names, if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleSpec {
    /// The rule itself.
    pub rule: Rule,
    /// The edge, dead or torus, and the size of the grid.
    pub grid: Option<(Edge, Size)>,
    /// Whether the suffix names the infinite plane, as `:P0,0` does.
    pub is_unbounded: bool,
}

impl RuleSpec {
    /// The edge that the suffix names, if there is a suffix.
    pub fn edge(&self) -> Option<Edge> {
        self.grid.map(|(edge, _)| edge).or(self.is_unbounded.then_some(Edge::Grow))
    }

    /// Fails with the cause if `--size` or `--edge` contradicts the suffix.
    pub(crate) fn check_agrees(
        &self,
        size: Option<Size>,
        edge: Option<Edge>,
    ) -> Result<(), String> {
        if let Some((size, (_, named))) = size.zip(self.grid)
            && size != named
        {
            return Err(format!("--size is {size}, but the rule's suffix says {named}"));
        }
        match edge.zip(self.edge()) {
            Some((edge, named)) if edge != named => {
                Err(format!("--edge is {edge}, but the rule's suffix says {named}"))
            }
            _ => Ok(()),
        }
    }

    /// The bounded grid that `text` ends in, whatever the rule before it.
    pub(crate) fn grid_of(text: &str) -> Option<(Edge, Size)> {
        parse_grid(&without_spaces(text.split_once(':')?.1)).ok()?
    }
}

/// Reads any spelling that [`Rule`] reads, with an optional suffix such as `:T64,48` or `:P100`.
impl FromStr for RuleSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
        let (rule, suffix) = (rule.parse()?, without_spaces(suffix));
        let grid = parse_grid(&suffix)?;
        Ok(Self { rule, grid, is_unbounded: grid.is_none() && !suffix.is_empty() })
    }
}

impl Display for RuleSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.rule)?;
        match self.grid {
            Some((Edge::Dead, Size { width, height })) => write!(f, ":P{width},{height}"),
            Some((Edge::Torus, Size { width, height })) => write!(f, ":T{width},{height}"),
            Some((Edge::Grow, _)) | None => Ok(()),
        }
    }
}

/// Reads what follows the colon. `None` is the infinite plane.
fn parse_grid(suffix: &str) -> Result<Option<(Edge, Size)>> {
    let shown = shortened(suffix);
    let unsupported = |kind: &str| {
        Error::usage(format_args!(
            "the {kind} grid (:{shown}) is not supported; lifeband has the dead edge (:Pw,h), the \
             torus (:Tw,h) and the infinite plane"
        ))
    };
    let malformed = || {
        Error::usage(format_args!(
            "unknown grid \":{shown}\": expected one such as :T64,48 or :P100"
        ))
    };
    let edge = match suffix.bytes().next().map(|letter| letter.to_ascii_uppercase()) {
        None => return Ok(None),
        Some(b'P') => Edge::Dead,
        Some(b'T') if suffix.contains(['+', '-']) => return Err(unsupported("shifted torus")),
        Some(b'T') => Edge::Torus,
        Some(b'K') => return Err(unsupported("Klein bottle")),
        Some(b'C') => return Err(unsupported("cross-surface")),
        Some(b'S') => return Err(unsupported("sphere")),
        Some(_) => return Err(malformed()),
    };
    let side = |text: &str| {
        text.parse().ok().filter(|&side| side <= MAX_COORDINATE as u64).ok_or_else(malformed)
    };
    let (width, height) = suffix[1..].split_once(',').unwrap_or((&suffix[1..], ""));
    let width = side(width)?;
    match (width, if height.is_empty() { width } else { side(height)? }) {
        (0, 0) => Ok(None),
        (0, _) | (_, 0) if edge == Edge::Torus => Err(unsupported("infinite tube")),
        (0, _) | (_, 0) => Err(unsupported("infinite strip")),
        (width, height) => Ok(Some((edge, Size::new(width, height)))),
    }
}
