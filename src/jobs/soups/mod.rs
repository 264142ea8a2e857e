//! A *haul*: many soups, each settled by itself, with a row for each and one census of them all.
//!
//! | File | Holds |
//! |---|---|
//! | `settings` | What decides the result of each soup |
//! | `settler` | One thread's way from a seed to a row and a census |
//! | `growth` | A quick proof that a soup grows for ever |
//! | `workers`, `batch` | The threads, whose results come back in the order of their seeds |
//! | `row`, `tally` | The results: a row for each soup, and the totals |
//! | `table`, `checkpoint` | The file of rows, and the file beside it from which a retry goes on |

mod batch;
mod checkpoint;
mod growth;
mod row;
mod settings;
mod settler;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod workers;

use std::path::{Path, PathBuf};

pub use row::{SOUP_TABLE_HEADER, SoupRow};
pub use tally::{Haul, HaulObject};

use self::settings::SoupSettings;
use self::table::SoupTable;
use self::tally::HaulTally;
use super::{NewBoard, Options};
use crate::cells::{Edge, Size};
use crate::context::Unit;
use crate::error::{Error, Result};
use crate::rule::{Rule, RuleSpec};

/// A closure that takes each row of a haul.
type RowCallback<'a> = &'a mut dyn FnMut(&SoupRow) -> Result<()>;

/// Some random soups to settle and to take a census of, as `lifeband soups` does.
///
/// Each soup has the cells that [`NewBoard::soup`] gives for its seed, and the results are those of
/// [`Board::settle`](crate::Board::settle) and then [`Board::census`](crate::Board::census).
///
/// ```
/// use lifeband::{Edge, Options, Size, Soups};
///
/// let soups = Soups::new(20, Size::new(16, 16)).edge(Edge::Grow);
/// let mut longest = None;
/// let haul = soups.run_with(&Options::default(), |row| {
///     longest = longest.max(row.lifespan);
///     Ok(())
/// })?;
/// println!("{} objects, after at most {longest:?} generations", haul.total());
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Soups {
    count: u64,
    /// The size, the rule and the edge of every soup.
    board: NewBoard,
    density: f64,
    first_seed: u64,
    max: u64,
    table: Option<PathBuf>,
}

impl Soups {
    /// The chance that a cell is alive, unless [another](Self::density) is given.
    pub const DEFAULT_DENSITY: f64 = 0.5;
    /// The limit on generations, unless [another](Self::max) is given.
    pub const DEFAULT_MAX: u64 = 100_000;

    /// Describes `count` soups of Life with dead edges, whose seeds start at 0.
    pub fn new(count: u64, size: Size) -> Self {
        Self {
            count,
            board: NewBoard::new(size),
            density: Self::DEFAULT_DENSITY,
            first_seed: 0,
            max: Self::DEFAULT_MAX,
            table: None,
        }
    }

    /// Gives the soups another rule.
    #[must_use]
    pub fn rule(self, rule: Rule) -> Self {
        Self { board: self.board.rule(rule), ..self }
    }

    /// Gives the soups a rule and any grid that the rule names, as [`NewBoard::spec`] does.
    #[must_use]
    pub fn spec(self, spec: RuleSpec) -> Self {
        Self { board: self.board.spec(spec), ..self }
    }

    /// Gives the soups another edge.
    #[must_use]
    pub fn edge(self, edge: Edge) -> Self {
        Self { board: self.board.edge(edge), ..self }
    }

    /// Sets the chance that each cell is alive.
    #[must_use]
    pub fn density(self, density: f64) -> Self {
        Self { density, ..self }
    }

    /// Sets the seed of the first soup. Each later soup has the next seed.
    #[must_use]
    pub fn seed(self, first_seed: u64) -> Self {
        Self { first_seed, ..self }
    }

    /// Gives up on a soup whose lifespan and period add up to more than `max` generations.
    #[must_use]
    pub fn max(self, max: u64) -> Self {
        Self { max, ..self }
    }

    /// Writes the rows to a CSV file. The name `-` means standard output.
    ///
    /// The census so far is kept beside it, under the table's name with `.resume` added. A later
    /// haul with the same settings and no fewer soups goes on from there. A table that other
    /// settings made is refused, unless the haul is [forced](Options::force) to replace it.
    #[must_use]
    pub fn table(self, path: impl Into<PathBuf>) -> Self {
        Self { table: Some(path.into()), ..self }
    }

    /// Settles the soups, and returns their totals. A haul that is
    /// [cancelled](Options::cancel_when) first commits its table.
    pub fn run(&self, options: &Options) -> Result<Haul> {
        self.haul(options, None)
    }

    /// Works like [`run`](Self::run), and gives `on_row` every row in the order of the seeds, on
    /// the caller's thread. That includes the rows that the table has from an earlier haul. An
    /// error from the closure ends the haul.
    pub fn run_with(
        &self,
        options: &Options,
        mut on_row: impl FnMut(&SoupRow) -> Result<()>,
    ) -> Result<Haul> {
        self.haul(options, Some(&mut on_row))
    }

    /// Takes up any earlier work, settles the remaining soups, and commits the table however that
    /// ends.
    fn haul(&self, options: &Options, mut on_row: Option<RowCallback>) -> Result<Haul> {
        let settings = self.settings()?;
        let mut context = options.context()?;
        let mut table = None;
        let mut tally = HaulTally::default();
        if let Some(path) = &self.table {
            context = context.scratch_beside(path);
            let (opened, earlier) =
                SoupTable::open(path, &settings, self.count, options, &context)?;
            if let Some(on_row) = &mut on_row {
                opened.read_rows(earlier.soups, on_row)?;
            }
            table = Some(opened);
            tally = earlier;
        }
        let rule = settings.rule_table;
        if rule.has_b0() {
            context.monitor().warn(&format!(
                "under the B0 rule {rule} no object stands alone, so the soups have no census"
            ));
        }

        let resumed = tally.soups;
        context.monitor().begin("settling soups", self.count, Unit::Soups);
        context.monitor().skip(resumed);
        let outcome =
            workers::settle_in_order(&settings, resumed..self.count, &context, |batches| {
                for batch in batches {
                    if let Some(on_row) = &mut on_row {
                        batch.rows.iter().try_for_each(on_row)?;
                    }
                    if let Some(table) = &mut table {
                        table.add_rows(&batch.rows);
                    }
                    tally.add(batch);
                }
                if let Some(table) = &mut table {
                    table.commit_if_due(&tally)?;
                }
                Ok(())
            });
        if let Some(table) = &mut table {
            table.commit(&tally)?;
        }
        outcome?;
        if tally.soups < self.count {
            return Err(self.cancellation(tally.soups));
        }
        if let Some(table) = table {
            table.finish()?;
        }
        Ok(tally.into_haul(rule, resumed))
    }

    /// Returns the checked settings, or refuses those that cannot work.
    fn settings(&self) -> Result<SoupSettings> {
        let Self { count, board, density, first_seed, max, .. } = *self;
        if first_seed.checked_add(count.saturating_sub(1)).is_none() {
            return Err(Error::usage(format_args!(
                "{count} soups from seed {first_seed} on would pass the last seed, which is \
                 2^64 - 1"
            )));
        }
        let (header, _) = board.soup(density, first_seed).check(self.name())?;
        let rule_table = header.rule.require_two_state_table(self.name(), "settling soups")?;
        Ok(SoupSettings { header, rule_table, area: board.area(), density, first_seed, max })
    }

    /// Returns the error for a haul that was asked to stop after `done` soups.
    fn cancellation(&self, done: u64) -> Error {
        let name = self.name().display();
        Error::cancelled(format_args!("{name}: cancelled after {done} of {} soups", self.count))
    }

    /// Returns what messages call the haul.
    fn name(&self) -> &Path {
        self.table.as_deref().unwrap_or(Path::new("soups"))
    }
}
