//! Lays out the plot that the page asks for, with the thinning, gaps and axes of `lifeband plot`.
//! Each place is a share of its axis, from 0 to 1, so the page only has to draw.

use std::fs::File;

use serde_json::{Value, json};

use super::index::RowIndex;
use crate::error::Result;
use crate::jobs::stats::thinned::ThinnedRows;
use crate::render::{AxisScale, ChartAxis, DataPoint, GenerationAxis};

/// The fewest and the most stretches of rows in a plot. Within these, there is one to a pixel.
const STRETCHES: (usize, usize) = (64, 1024);
/// The pixels that are allowed for a character of a label.
const CHARACTER_WIDTH: usize = 7;
/// The pixels that are allowed for each tick on the axis of values.
const TICK_HEIGHT: usize = 40;
/// The least and the greatest limit on the ticks of that axis. The least leaves it two labels.
const VALUE_TICKS: (usize, usize) = (6, 10);
/// A row beside the plot is placed no more than this many widths away, which a canvas can draw.
const FARTHEST_SHARE: f64 = 1000.0;

/// The plot that the page wants.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlotView {
    /// The number of the column, counted from 0 without the generation.
    pub column: usize,
    /// The first generation to show, or `None` for that of the first row.
    pub from: Option<u64>,
    /// The last generation to show, or `None` for that of the last row.
    pub to: Option<u64>,
    pub x_scale: AxisScale,
    pub y_scale: AxisScale,
    /// The width of the plot, in pixels.
    pub width: usize,
    /// The height of the plot, in pixels.
    pub height: usize,
}

impl PlotView {
    /// Returns this plot of the rows of `file` as JSON, which is null if there are no rows.
    pub fn lay_out(&self, index: &RowIndex, file: &File) -> Result<Value> {
        let Some(all) = index.generations() else { return Ok(Value::Null) };
        let column = if self.column < index.headings().len() { self.column } else { 0 };
        let mut shown =
            self.from.unwrap_or(0).max(*all.start())..=self.to.unwrap_or(u64::MAX).min(*all.end());
        if shown.start() >= shown.end() {
            shown = all.clone();
        }

        let mut thinned =
            ThinnedRows::new(self.x_scale, self.width.clamp(STRETCHES.0, STRETCHES.1));
        let beside = index.thin(file, &shown, column, &mut thinned)?;
        let mut points = thinned.line(column);
        // The line runs on to the rows beside the plot, unless the plot ends on a row.
        if points.first().is_none_or(|first| first.generation > *shown.start()) {
            points.splice(..0, beside.before);
        }
        if points.last().is_none_or(|last| last.generation < *shown.end()) {
            points.extend(beside.after);
        }
        if points.is_empty() {
            // The file was cut short a moment ago, which the next request will notice.
            return Ok(Value::Null);
        }

        let inner = points.iter().map(|point| point.generation).filter(|at| shown.contains(at));
        let generations: Vec<u64> = inner.chain([*shown.start(), *shown.end()]).collect();
        let x_axis = GenerationAxis::fit(&generations, self.x_scale, self.width / CHARACTER_WIDTH);
        let values: Vec<f64> = points.iter().map(|point| point.value).collect();
        let has_negative = values.iter().any(|&value| value < 0.0);
        let y_scale = if has_negative { AxisScale::Linear } else { self.y_scale };
        let y_ticks = (self.height / TICK_HEIGHT).clamp(VALUE_TICKS.0, VALUE_TICKS.1);
        let y_axis = ChartAxis::fit(&values, 0, y_scale, y_ticks);

        let x_of = |generation| {
            let share = x_axis.axis.share_of(x_axis.position_of(generation));
            share.clamp(-FARTHEST_SHARE, FARTHEST_SHARE) as f32
        };
        let place = |point: &DataPoint| {
            let y = y_axis.share_of(y_axis.position_of(point.value));
            let x = x_of(point.generation);
            json!([rounded(x.into()), rounded(y), point.generation.to_string(), point.value])
        };
        let runs = index.gaps().split(&points);
        let runs: Vec<Vec<Value>> = runs.map(|run| run.iter().map(place).collect()).collect();
        let ends = [*shown.start(), *shown.end()];
        let logarithms =
            x_axis.axis.is_logarithmic().then(|| ends.map(|at| x_axis.position_of(at)));
        Ok(json!({
            "column": column,
            "all": [all.start().to_string(), all.end().to_string()],
            "shown": ends.map(|generation| generation.to_string()),
            "ends": ends.map(x_of),
            "logarithms": logarithms,
            "x_ticks": x_axis.axis.labels().collect::<Vec<_>>(),
            "y_ticks": y_axis.labels().collect::<Vec<_>>(),
            "refuses_log_y": y_scale != self.y_scale,
            "runs": runs,
        }))
    }
}

/// Rounds a share to far less than a pixel, which halves the size of the JSON.
fn rounded(share: f64) -> f64 {
    (share * 1e5).round() / 1e5
}
