//! Rules and their spellings. A rule says when a cell is born and when it survives, and how many
//! states it passes through as it dies. This folder knows nothing of boards, or of how cells are
//! stepped.
//!
//! - `table` has the births and survivals of a rule on the eight nearest neighbours, and `range`
//!   has those of a rule that counts a wider neighbourhood.
//! - `parse` works out which notation a text is in. `lists` (with `totalistic` and `hensel`),
//!   `map`, `generations` and `range` each read and print their own, and `names` lists the
//!   well-known names.
//! - `unsupported` recognises kinds of rule that lifeband cannot run, for clearer errors.
//! - `neighbourhood` says which of the nine cells a rule looks at.
//! - `chance` has the settings of noisy and asynchronous steps.
//! - `spec` adds the suffix that names a grid, such as `:T64,48`.

mod chance;
mod generations;
mod hensel;
mod lists;
mod map;
mod names;
mod neighbourhood;
mod parse;
mod range;
mod spec;
mod table;
#[cfg(test)]
mod tests;
mod totalistic;
mod unsupported;

use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::path::Path;

pub(crate) use chance::Chance;
pub(crate) use map::HexagonalRows;
pub(crate) use neighbourhood::Neighbourhood;
pub(crate) use range::RangeRule;
pub use spec::RuleSpec;
pub(crate) use table::RuleTable;
use table::{CENTRE, NEIGHBOURHOODS, turned};

use crate::cells::{Edge, Orientation, Topology};
use crate::error::{Cause, Error, Result};

/// The most states that a cell can have.
pub(crate) const MOST_STATES: u16 = 256;

/// A rule, written as Golly writes it: `B3/S23`, `B2-a/S12`, `B2/S34H`, `B2/S013V`, `MAP...`, the
/// Generations rule `345/2/4`, or the Larger than Life rule `R5,C0,M1,S34..58,B34..45,NM`. Rules
/// that do the same are equal.
///
/// ```
/// use lifeband::Rule;
///
/// let rule: Rule = "b2cekin_s12".parse()?;
/// assert_eq!(rule.to_string(), "B2-a/S12");
/// assert_eq!(rule, "Just Friends".parse()?);
///
/// let star_wars: Rule = "B2/S345/C4".parse()?;
/// assert_eq!((star_wars.to_string().as_str(), star_wars.states()), ("345/2/4", 4));
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    family: Family,
    /// The number of states of a cell, from 2 to [`MOST_STATES`].
    states: u16,
    /// Whether the cells are those that differ from the background. See [`Self::relative`].
    is_relative: bool,
}

/// When a cell in state 0 is born, and when one in state 1 survives. Only cells in state 1 count as
/// neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// The arrangement of the eight nearest neighbours decides.
    Nearest(RuleTable),
    /// The number of neighbours within some range decides.
    Range(&'static RangeRule),
}

impl Rule {
    /// Conway's Game of Life, `B3/S23`.
    pub const LIFE: Self = Self::new(Family::Nearest(RuleTable::LIFE), 2);

    /// Makes a rule whose cells have from 2 to [`MOST_STATES`] `states`.
    pub(crate) const fn new(family: Family, states: u16) -> Self {
        Self { family, states, is_relative: false }
    }

    /// Makes a rule, or says why `family` cannot have this many `states`.
    fn checked(family: Family, states: u16) -> Result<Self, String> {
        if !(2..=MOST_STATES).contains(&states) {
            return Err(format!("the number of states must be from 2 to {MOST_STATES}"));
        }
        let rule = Self::new(family, states);
        if states > 2 && rule.fills_empty_space() {
            return Err(format!("B0 needs a rule with two states, and this has {states}"));
        }
        Ok(rule)
    }

    /// Returns Life's births and survivals with so many `states`. That rule suits every grid, so it
    /// can stand in for another on a scratch board that is never stepped.
    pub(crate) const fn life_with_states(states: u16) -> Self {
        Self::new(Family::Nearest(RuleTable::LIFE), states)
    }

    /// Returns the rule's spelling for a message. A very long one is cut short.
    pub(crate) fn shortened(self) -> String {
        parse::shortened(&self.to_string())
    }

    /// Returns the number of states that a cell can have. State 0 is dead and state 1 is alive. A
    /// cell that fails to survive passes through any higher states, one in each generation.
    pub fn states(self) -> u16 {
        self.states
    }

    /// Returns how far away a cell's neighbours can be, along either axis. A change travels at most
    /// this many cells in a generation.
    pub fn range(self) -> u16 {
        match self.family {
            Family::Nearest(_) => 1,
            Family::Range(rule) => rule.range(),
        }
    }

    /// Returns the most cells that a change can travel in so many `generations`.
    pub(crate) fn reach(self, generations: u64) -> u64 {
        generations.saturating_mul(self.range().into())
    }

    /// Returns whether the centre of three rows of three cells, top row first, is alive in the next
    /// generation. If the rule has a [range](Self::range) above 1, all other cells are taken to be
    /// dead.
    ///
    /// ```
    /// let rule: lifeband::Rule = "B2-a/S12".parse()?;
    /// let (o, x) = (false, true);
    /// // Two neighbours give birth, unless they are adjacent.
    /// assert!(rule.next_in([[x, o, x], [o, o, o], [o, o, o]]));
    /// assert!(!rule.next_in([[x, x, o], [o, o, o], [o, o, o]]));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn next_in(self, neighbourhood: [[bool; 3]; 3]) -> bool {
        let cells = neighbourhood.as_flattened().iter();
        let number = cells.fold(0, |number, &alive| number << 1 | usize::from(alive));
        match self.family {
            Family::Nearest(table) => table.at(number),
            Family::Range(rule) => rule.next_among_nearest(number),
        }
    }

    /// Returns the same rule in the family that is quickest to step. This makes a Generations rule
    /// of a Larger than Life rule of range 1.
    pub(crate) fn simplified(self) -> Self {
        let Family::Range(rule) = self.family else { return self };
        rule.to_table().map_or(self, |table| Self { family: Family::Nearest(table), ..self })
    }

    /// Returns the fields that decide what the rule does.
    fn behaviour(self) -> (Family, u16, bool) {
        (self.simplified().family, self.states, self.is_relative)
    }

    /// Returns the shortest side that Golly gives to a bounded grid under this rule. It raises any
    /// shorter side in a suffix, even an endless one.
    pub(crate) fn least_side(self) -> u64 {
        match self.family {
            Family::Nearest(_) => 0,
            Family::Range(rule) => 2 * u64::from(rule.range()),
        }
    }

    /// Checks that the rule's family has a grid like `topology`. The error is the reason why not.
    pub(crate) fn check_family_runs_on(self, topology: Topology) -> Result<(), String> {
        let Family::Range(_) = self.family else { return Ok(()) };
        let rule = self.shortened();
        let edge = topology.edge();
        if !matches!(edge, Edge::Dead | Edge::Torus | Edge::Grow) || !topology.is_straight() {
            return Err(format!(
                "the Larger than Life rule {rule} runs only with dead edges (:P), on a plain torus \
                 (:T) or on the infinite plane, and not on the {edge} grid {topology}"
            ));
        }
        let size = topology.size();
        if edge == Edge::Torus && size.width.min(size.height) < self.least_side() {
            return Err(format!(
                "a torus of {size} is too small for the rule {rule}: each side must be at least \
                 {}, which is twice the range",
                self.least_side()
            ));
        }
        Ok(())
    }

    /// Returns the births and survivals as the rule is spelled. To step a board, use
    /// [`Self::family_at`].
    pub(crate) fn family(self) -> Family {
        self.family
    }

    /// Returns the births and survivals that step a board's cells on from `generation`. Under a
    /// [relative](Self::relative) rule they never have B0, and may differ between odd and even
    /// generations.
    pub(crate) fn family_at(self, generation: u64) -> Family {
        if !self.is_relative {
            return self.family;
        }
        let is_alive_before = self.golly_complements(generation);
        let is_alive_after = self.golly_complements(generation.wrapping_add(1));
        match self.family {
            Family::Nearest(table) => {
                Family::Nearest(table.complemented(is_alive_before, is_alive_after))
            }
            Family::Range(rule) => {
                Family::Range(rule.complemented(is_alive_before, is_alive_after))
            }
        }
    }

    /// Returns the table that steps every generation, if the rule has two states on the nearest
    /// neighbours and needs only one table.
    pub(crate) fn two_state_table(self) -> Option<RuleTable> {
        let Family::Nearest(table) = self.family_at(0) else { return None };
        let alternates = self.is_relative && !self.keeps_full_space();
        (self.states == 2 && !alternates).then_some(table)
    }

    /// Returns the [one table](Self::two_state_table) of the rule of the board called `name`, or
    /// refuses `work` that needs one. `work` is the subject of a sentence, such as "a census".
    pub(crate) fn require_two_state_table(self, name: &Path, work: &str) -> Result<RuleTable> {
        self.two_state_table().ok_or_else(|| {
            let obstacle = match self.family {
                Family::Range(rule) if rule.range() > 1 => {
                    format!(
                        "the Larger than Life rule {} has range {}",
                        self.shortened(),
                        rule.range()
                    )
                }
                _ if self.states > 2 => {
                    format!("the Generations rule {self} has {} states", self.states)
                }
                _ => format!("under the B0 rule {self} the background flashes on and off"),
            };
            let need = "needs two states, the nearest neighbours and a steady background";
            Error::refusal(name, format_args!("{work} {need}, but {obstacle}"))
                .because(Cause::UnsupportedRule)
        })
    }

    /// Returns the rule as Golly runs it. Under B0, Golly holds only the cells that differ from the
    /// background, so that empty space stays empty. Any other rule is returned as it is.
    pub(crate) fn relative(self) -> Self {
        Self { is_relative: self.is_relative || self.fills_empty_space(), ..self }
    }

    /// Returns the rule as it is spelled, which steps the true cells.
    pub(crate) fn literal(self) -> Self {
        Self { is_relative: false, ..self }
    }

    /// Returns the rule as a board with `edge` holds it. A B0 rule is [relative](Self::relative) on
    /// an endless grid, and literal on a closed one. Between dead edges it stays as it is.
    pub(crate) fn on_edge(self, edge: Edge) -> Self {
        match edge {
            Edge::Grow | Edge::Tube | Edge::Strip => self.relative(),
            Edge::Dead => self,
            Edge::Torus | Edge::Klein | Edge::Cross | Edge::Sphere => self.literal(),
        }
    }

    /// Returns whether a board's cells at `generation` are the complement of the true cells. They
    /// are if the board is relative, and its background is then alive.
    pub(crate) fn holds_complement(self, generation: u64) -> bool {
        self.is_relative && self.golly_complements(generation)
    }

    /// Returns whether the rule has B0, and steps the cells that differ from the background.
    pub(crate) fn is_relative(self) -> bool {
        self.is_relative
    }

    /// Returns whether a board's empty space comes alive, so that it can be neither skipped nor
    /// infinite.
    pub(crate) fn fills_empty_space(self) -> bool {
        let is_born_alone = match self.family {
            Family::Nearest(table) => table.has_b0(),
            Family::Range(rule) => rule.next(false, 0),
        };
        is_born_alone && !self.is_relative
    }

    /// Returns whether a board's cells at `generation` are the complement of those that Golly
    /// holds.
    pub(crate) fn has_live_background(self, generation: u64) -> bool {
        self.fills_empty_space() && self.golly_complements(generation)
    }

    /// Returns whether Golly takes the background of a B0 rule to be alive at `generation`. If the
    /// rule keeps full space alive, it is alive from the start.
    fn golly_complements(self, generation: u64) -> bool {
        self.keeps_full_space() || generation % 2 == 1
    }

    /// Returns whether a live cell survives when all of its neighbours are alive.
    fn keeps_full_space(self) -> bool {
        match self.family {
            Family::Nearest(table) => table.keeps_full_space(),
            Family::Range(rule) => rule.next(true, rule.neighbours()),
        }
    }

    /// Returns whether the rule is known to be unchanged when it is rotated or reflected by
    /// `orientation`.
    pub(crate) fn has_symmetry(self, orientation: Orientation) -> bool {
        match self.family {
            Family::Nearest(table) => table.has_symmetry(orientation),
            Family::Range(_) => orientation.is_upright(),
        }
    }
}

impl PartialEq for Rule {
    /// Compares what the rules do, and not their spellings.
    fn eq(&self, other: &Self) -> bool {
        self.behaviour() == other.behaviour()
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    /// Hashes what the rule does, and not its spelling.
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.behaviour().hash(hasher);
    }
}

impl From<RuleTable> for Rule {
    /// Returns the two-state rule that has this table.
    fn from(table: RuleTable) -> Self {
        Self::new(Family::Nearest(table), 2)
    }
}

impl Default for Rule {
    /// Returns Conway's Life.
    fn default() -> Self {
        Self::LIFE
    }
}

impl Display for Rule {
    /// Writes the rule's canonical spelling, such as `B3/S23`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.family {
            Family::Nearest(table) if self.states == 2 => table.fmt(f),
            Family::Nearest(table) => f.write_str(&generations::print(table, self.states)),
            Family::Range(rule) => f.write_str(rule.spelling()),
        }
    }
}
