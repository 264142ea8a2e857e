//! Follows a file of statistics for the page's plot.
//!
//! | File | Holds |
//! |---|---|
//! | `index` | The rows that have been read, and where they lie in the file |
//! | `owner` | Whether those rows are the board's |
//! | `layout` | The lines and the axes of the plot that the page asks for |

mod index;
mod layout;
mod owner;

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::index::RowIndex;
pub use self::layout::PlotView;
pub use self::owner::BoardClues;
use self::owner::RowsOwner;
use crate::error::{Error, IoContext, Result};
use crate::store::FilePrefix;

/// A file's times may be this coarse, so two writes within it may leave the same times.
const TIME_RESOLUTION: Duration = Duration::from_secs(2);
/// Checking that a file has not been rewritten means reading all of it. So that this hardly slows a
/// job that is adding rows, checks are a second apart for each whole amount of this many bytes.
const CHECKED_BYTES_PER_SECOND: u64 = 64 << 20;

/// Follows a file of statistics as a job writes it.
pub struct LivePlot {
    path: PathBuf,
    index: RowIndex,
    /// The version of the file at the last check, and when that version was first checked.
    seen: Option<(FileVersion, Instant)>,
    /// When the file was last checked against the index.
    last_check: Instant,
    /// A version that the index is known to fit, and that no later write can leave unchanged.
    trusted: Option<FileVersion>,
    /// The last plot, with the view and the rows that it was laid out for.
    last_plot: Option<(PlotView, FilePrefix, Value)>,
}

/// The facts of a file that change when it is written or replaced.
#[derive(Clone, Copy, PartialEq)]
struct FileVersion {
    inode: u64,
    length: u64,
    /// The time of the last change, in seconds and nanoseconds. No program can set it back.
    changed: (i64, i64),
}

impl FileVersion {
    /// Returns the version that `metadata` describes.
    fn of(metadata: &Metadata) -> Self {
        let changed = (metadata.ctime(), metadata.ctime_nsec());
        Self { inode: metadata.ino(), length: metadata.len(), changed }
    }

    /// Returns how long after a check of the `earlier` version this one is due for its own, if
    /// `indexed_bytes` have been read. A file that has been replaced or cut short is due at once.
    fn time_between_checks(self, earlier: Self, indexed_bytes: u64) -> Duration {
        let is_cut_short = self.length < earlier.length.max(indexed_bytes);
        if self.inode != earlier.inode || is_cut_short {
            return Duration::ZERO;
        }
        Duration::from_secs(indexed_bytes / CHECKED_BYTES_PER_SECOND)
    }
}

impl LivePlot {
    /// Starts to follow the file at `path`, which need not exist yet.
    pub fn new(path: &Path) -> Self {
        let index = RowIndex::new(path);
        Self {
            path: path.into(),
            index,
            seen: None,
            last_check: Instant::now(),
            trusted: None,
            last_plot: None,
        }
    }

    /// Reads the rows that have been added, and returns the plot of `view` as JSON for the page. If
    /// the rows are not those of `board`, there is only a remark that says so.
    pub fn refreshed(&mut self, view: PlotView, board: BoardClues) -> Result<Value> {
        let name = self.path.display().to_string();
        if !self.path.exists() {
            return Ok(without_plot(format!("Waiting for {name}."), false));
        }
        // Opening a pipe would wait for a writer.
        if !self.path.metadata().or_cannot("open", &self.path)?.is_file() {
            return Err(Error::data(&self.path, "it is not a plain file"));
        }
        let file = File::open(&self.path).or_cannot("open", &self.path)?;
        self.start_again_if_rewritten(&file)?;
        let (has_more, fault) = match self.index.read_on(&file) {
            Ok(has_more) => (has_more, None),
            Err(fault) => (false, Some(fault.to_string())),
        };
        if self.index.generations().is_none() {
            return Ok(without_plot(fault.unwrap_or("No rows yet.".into()), has_more));
        }
        let remark = match board.owner_of(&self.index, &file)? {
            RowsOwner::ThisBoard => {
                return Ok(json!({
                    "headings": self.index.headings(),
                    "plot": self.plot_of(view, &file)?,
                    "has_more": has_more,
                    "remark": fault,
                }));
            }
            _ if has_more => format!("Reading {name}…"),
            RowsOwner::Another => {
                format!("The rows in {name} are not this board's, or have been changed.")
            }
            RowsOwner::Unproven => format!("This board has no record of the rows in {name}."),
        };
        Ok(without_plot(fault.unwrap_or(remark), has_more))
    }

    /// Empties the index unless `file` still starts with all that it has read. A very long file is
    /// checked only now and then, so a change within it may show some seconds late.
    fn start_again_if_rewritten(&mut self, file: &File) -> Result<()> {
        let version = FileVersion::of(&file.metadata().or_cannot("read", &self.path)?);
        if self.trusted == Some(version) {
            return Ok(());
        }
        let indexed_bytes = self.index.indexed().length;
        if let Some((seen, _)) = self.seen
            && self.last_check.elapsed() < version.time_between_checks(seen, indexed_bytes)
        {
            return Ok(());
        }
        let since = match self.seen {
            Some((seen, since)) if seen == version => since,
            _ => Instant::now(),
        };
        let is_old_enough_to_trust = since.elapsed() > TIME_RESOLUTION;
        if !self.index.is_start_of(file)? {
            self.index = RowIndex::new(&self.path);
        }
        self.last_check = Instant::now();
        self.seen = Some((version, since));
        self.trusted = is_old_enough_to_trust.then_some(version);
        Ok(())
    }

    /// Returns the plot of `view`. The page keeps asking, so it is laid out only if it has changed.
    fn plot_of(&mut self, view: PlotView, file: &File) -> Result<Value> {
        let rows = self.index.indexed();
        if let Some((last_view, last_rows, plot)) = &self.last_plot
            && (*last_view, *last_rows) == (view, rows)
        {
            return Ok(plot.clone());
        }
        let plot = view.lay_out(&self.index, file)?;
        self.last_plot = Some((view, rows, plot.clone()));
        Ok(plot)
    }
}

/// Returns the JSON that has the page show `remark` in place of a plot.
fn without_plot(remark: String, has_more: bool) -> Value {
    json!({ "headings": [], "plot": null, "has_more": has_more, "remark": remark })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_very_long_file_that_may_just_have_grown_waits_for_its_check() {
        const MIB: u64 = 1 << 20;
        let version = |inode, length| FileVersion { inode, length, changed: (0, 0) };
        let seconds = |now: FileVersion, earlier_length, indexed_bytes| {
            now.time_between_checks(version(1, earlier_length), indexed_bytes).as_secs()
        };
        assert_eq!(seconds(version(1, 641 * MIB), 640 * MIB, 640 * MIB), 10);
        assert_eq!(seconds(version(1, 11 * MIB), 10 * MIB, 10 * MIB), 0);
        assert_eq!(seconds(version(2, 641 * MIB), 640 * MIB, 640 * MIB), 0);
        assert_eq!(seconds(version(1, 639 * MIB), 640 * MIB, 320 * MIB), 0);
        assert_eq!(seconds(version(1, 641 * MIB), 640 * MIB, 642 * MIB), 0);
    }
}
