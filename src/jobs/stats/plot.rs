//! Draws a statistics file as an SVG, in one reading of it and in bounded memory.

use std::io::Write;
use std::path::Path;

use super::gaps::Gaps;
use super::reader::{StatsReader, StatsRow};
use super::thinned::ThinnedRows;
use crate::context::{Monitor, Unit};
use crate::error::{Error, IoContext, Result};
use crate::formats::{InputBytes, LINE_LIMIT, Scanner};
use crate::jobs::Options;
use crate::jobs::target::{Content, Target};
use crate::render::{AxisScale, Chart, ChartLine};

/// A long file is thinned to at most this many stretches of consecutive rows. That makes each
/// stretch narrower than a pixel of the plot.
const MOST_STRETCHES: usize = 2048;
/// The caller is asked whether to stop once in this many lines.
const LINES_BETWEEN_CHECKS: u64 = 1 << 16;

/// A plot of the columns of a [statistics file](crate::StatsFile) against the generation.
///
/// ```
/// # let directory = tempfile::tempdir().unwrap();
/// # let [csv, svg] = ["soup.csv", "soup.svg"].map(|name| directory.path().join(name));
/// # std::fs::write(&csv, "generation,population\n0,900\n1,500\n10,80\n").unwrap();
/// let plot = lifeband::Plot::new().columns(["population"]).log_x(true).log_y(true);
/// assert_eq!(plot.save(&csv, &svg, &lifeband::Options::default())?.rows, 3);
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Plot {
    columns: Vec<String>,
    x_scale: AxisScale,
    y_scale: AxisScale,
}

/// What a [`Plot`] has drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plotted {
    /// The headings of the columns that have a line.
    pub columns: Vec<String>,
    /// The number of rows that were read.
    pub rows: u64,
    /// The generation of the first row.
    pub first_generation: u64,
    /// The generation of the last row.
    pub last_generation: u64,
}

impl Plot {
    /// Describes a plot of every column that a job has written, on linear axes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws only the columns with these headings, in upper or lower case. `bbox` stands for the
    /// four columns `x`, `y`, `width` and `height`.
    pub fn columns(self, headings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: headings.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets whether the axis of generations is logarithmic. Generation 0 then has a place of its
    /// own, left of the others.
    pub fn log_x(self, is_logarithmic: bool) -> Self {
        Self { x_scale: AxisScale::logarithmic_if(is_logarithmic), ..self }
    }

    /// Sets whether the axis of values is logarithmic. The value 0 then has a place of its own,
    /// below the others. A column with negative values is refused if it was
    /// [chosen](Self::columns), and otherwise left out with a warning.
    pub fn log_y(self, is_logarithmic: bool) -> Self {
        Self { y_scale: AxisScale::logarithmic_if(is_logarithmic), ..self }
    }

    /// Reads the file `stats`, which may be compressed, and writes the plot to the SVG file
    /// `output`. The name `-` means standard input or output.
    pub fn save(
        &self,
        stats: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Plotted> {
        self.save_paths(stats.as_ref(), output.as_ref(), options)
    }

    /// Does the work of [`save`](Self::save), which is thus compiled only once.
    fn save_paths(&self, stats: &Path, output: &Path, options: &Options) -> Result<Plotted> {
        let context = options.context()?.scratch_beside(output);
        let monitor = context.monitor();
        let mut target = Target::new(output, Content::Plot, options)?;
        target.reserve(&[&stats])?;
        let input = InputBytes::open(stats, &context)?;
        target.check_can_create()?;

        let mut reader = StatsReader::new(input.name(), &self.columns);
        let mut thinned = ThinnedRows::new(self.x_scale, MOST_STRETCHES);
        let mut gaps = Gaps::new();
        let rows = read_rows(&input, &mut reader, monitor, |row| {
            gaps.add(row.generation);
            thinned.add(row);
        })?;
        let headings = reader.headings()?;
        if rows == 0 {
            return Err(Error::data(input.name(), "it has no rows to plot"));
        }
        let lines = self.lines_of(&thinned, &gaps, headings, input.name(), monitor)?;
        let points = thinned.line(0);
        let plotted = Plotted {
            columns: lines.iter().map(|line| line.label.clone()).collect(),
            rows,
            first_generation: points[0].generation,
            last_generation: points[points.len() - 1].generation,
        };

        let svg = Chart { lines, x_scale: self.x_scale, y_scale: self.y_scale }.to_svg();
        let mut file = target.open_file()?;
        file.write_all(svg.as_bytes()).or_cannot("write", file.name())?;
        file.finish()?;
        Ok(plotted)
    }

    /// Returns a line for each column that the axis can show, which is at least one. Messages call
    /// the file `name`.
    fn lines_of(
        &self,
        thinned: &ThinnedRows,
        gaps: &Gaps,
        headings: &[String],
        name: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Vec<ChartLine>> {
        let mut lines = Vec::new();
        for (index, heading) in headings.iter().enumerate() {
            let points = thinned.line(index);
            let negative = match self.y_scale {
                AxisScale::Logarithmic => points.iter().find(|point| point.value < 0.0),
                AxisScale::Linear => None,
            };
            let Some(point) = negative else {
                let runs = gaps.split(&points).map(<[_]>::to_vec).collect();
                lines.push(ChartLine { label: heading.clone(), runs });
                continue;
            };
            let fault = format!(
                "the column {heading} is {} at generation {}, which a logarithmic axis cannot show",
                point.value, point.generation
            );
            let would_leave_no_line = lines.is_empty() && index + 1 == headings.len();
            if !self.columns.is_empty() || would_leave_no_line {
                return Err(Error::refusal(name, fault));
            }
            monitor.warn(&format!("{}: {fault}; leaving it out", name.display()));
        }
        Ok(lines)
    }
}

/// Gives each row of `input` to `take`, and returns their number.
fn read_rows(
    input: &InputBytes,
    reader: &mut StatsReader,
    monitor: &dyn Monitor,
    mut take: impl FnMut(StatsRow),
) -> Result<u64> {
    monitor.begin("reading", input.length().unwrap_or(0), Unit::Bytes);
    let mut scanner = Scanner::new(input, monitor);
    let mut rows = 0;
    let mut line = Vec::new();
    let mut line_above = Vec::new();
    while scanner.peek()?.is_some() {
        let number = reader.next_line_number();
        if number.is_multiple_of(LINES_BETWEEN_CHECKS) && monitor.stop_requested() {
            return Err(Error::cancelled(format_args!("{}: cancelled", input.name().display())));
        }
        std::mem::swap(&mut line, &mut line_above);
        line.clear();
        line.extend_from_slice(scanner.peek_line()?);
        if line.len() >= LINE_LIMIT {
            // If there were no headings, it says more that this is no file of statistics.
            reader.headings()?;
            return Err(reader.error("it is too long for a row of statistics"));
        }
        scanner.consume(line.len());
        let has_line_end = scanner.peek()?.is_some();
        scanner.skip_line()?;

        // A running job may have written only a part of its last row. But some editors also save
        // a whole last row without a line end.
        let may_be_cut_off = !has_line_end && reader.headings().is_ok();
        let warn = |consequence: &str| {
            let name = input.name().display();
            monitor.warn(&format!("{name}: line {number} has no line end, and {consequence}"));
        };
        let looks_cut_off = may_be_cut_off && rows > 0 && ends_short(&line, &line_above);
        match reader.read_line(&line) {
            Ok(None) => {}
            Ok(Some(row)) if !looks_cut_off => {
                if may_be_cut_off {
                    warn("is plotted, though its last number may be cut off");
                }
                take(row);
                rows += 1;
            }
            Err(error) if !may_be_cut_off => return Err(error),
            _ => warn("is left out, because it seems to be cut off"),
        }
    }
    Ok(rows)
}

/// Returns whether the last number in `line` has fewer digits than the one in `line_above`.
fn ends_short(line: &[u8], line_above: &[u8]) -> bool {
    let last_digits =
        |line: &[u8]| line.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    last_digits(line) < last_digits(line_above)
}
