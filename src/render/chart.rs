//! Draws lines of values against the generation as an SVG, with plotters.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{AxisScale, ChartAxis};

/// The text with which every chart starts, and by which an output knows that it may replace one.
pub const CHART_SIGNATURE: &str = r#"<svg class="lifeband""#;

/// plotters rounds to whole units, which would make a gentle curve wobble. So a pixel of the
/// picture has this many units, and every length below is in units.
const PIXEL: u32 = 4;
/// The width of the picture.
const WIDTH: u32 = 900 * PIXEL;
/// The height of the picture.
const HEIGHT: u32 = 560 * PIXEL;
/// The empty space around the picture.
const BORDER: u32 = 14 * PIXEL;
/// The height of a line of text.
const TEXT_HEIGHT: u32 = 17 * PIXEL;
/// The width that is allowed for a character. The font is the viewer's, and cannot be measured.
const CHARACTER_WIDTH: u32 = 8 * PIXEL;
/// The length of a tick.
const TICK_LENGTH: u32 = 4 * PIXEL;
/// The most ticks on an axis.
const MOST_TICKS: usize = 10;
/// An axis with long labels is allowed no fewer ticks than this, or it could be left with none.
const FEWEST_TICKS: usize = 3;
/// A line of up to this many points has a dot on each, which shows where the rows are.
const MOST_DOTS: usize = 120;
/// The most characters of a line's label that are shown.
const LONGEST_LABEL: usize = 60;

/// The colours of the lines, in order.
const LINE_COLOURS: [RGBColor; 10] = [
    RGBColor(0, 110, 180),
    RGBColor(215, 95, 0),
    RGBColor(0, 155, 115),
    RGBColor(200, 115, 170),
    RGBColor(230, 165, 0),
    RGBColor(85, 180, 235),
    RGBColor(40, 40, 40),
    RGBColor(110, 70, 190),
    RGBColor(140, 90, 50),
    RGBColor(150, 150, 150),
];
/// The colour of the axes and of all text.
const INK: RGBColor = RGBColor(50, 50, 50);
/// The colour of the grid lines at the ticks.
const GRID: RGBColor = RGBColor(215, 215, 215);
/// The colour of the grid lines between the ticks.
const MINOR_GRID: RGBColor = RGBColor(240, 240, 240);

/// The value of one column at one generation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataPoint {
    pub generation: u64,
    pub value: f64,
}

/// One line of a chart.
pub struct ChartLine {
    pub label: String,
    /// At least one point, in the order of their generations.
    pub points: Vec<DataPoint>,
}

/// At least one line, with the scales of the axes. No value may be negative on a logarithmic axis.
pub struct Chart {
    pub lines: Vec<ChartLine>,
    pub x_scale: AxisScale,
    pub y_scale: AxisScale,
}

/// A part of the picture that plotters draws on.
type SvgArea<'a> = DrawingArea<SVGBackend<'a>, Shift>;
/// The result of drawing with plotters.
type DrawingResult<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

impl Chart {
    /// Returns the chart as the text of an SVG file.
    pub fn to_svg(&self) -> String {
        let mut drawing = String::new();
        let picture = SVGBackend::with_string(&mut drawing, (WIDTH, HEIGHT)).into_drawing_area();
        self.draw(picture).expect("drawing into a string cannot fail");
        // The outer element scales the units down to pixels.
        let (width, height) = (WIDTH / PIXEL, HEIGHT / PIXEL);
        format!(
            "{CHART_SIGNATURE} xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" stroke-linejoin=\"round\">\n\
             {drawing}</svg>\n"
        )
    }

    /// Draws the legend, the axes and the lines on `picture`.
    fn draw(&self, picture: SvgArea) -> DrawingResult<()> {
        let values: Vec<f64> = self.points().map(|point| point.value).collect();
        let y_axis = ChartAxis::fit(&values, 0, self.y_scale, MOST_TICKS);
        let y_label_width = width_of(y_axis.longest_label()) + 2 * TICK_LENGTH + 2 * TEXT_HEIGHT;
        let (origin, x_axis) = self.fit_x_axis(WIDTH - 2 * BORDER - y_label_width);

        picture.fill(&WHITE)?;
        // A single line needs no legend, because the axis can have its name.
        let (y_title, legend_height) = match &self.lines[..] {
            [line] => (line.shown_label(), 0),
            _ => (String::new(), self.draw_legend(&picture, BORDER + y_label_width)?),
        };
        let mut chart = ChartBuilder::on(&picture)
            .margin(BORDER)
            .margin_top(BORDER + legend_height)
            .margin_right(BORDER + width_of(x_axis.longest_label()) / 2)
            .x_label_area_size(2 * TICK_LENGTH + 2 * TEXT_HEIGHT)
            .y_label_area_size(y_label_width)
            .build_cartesian_2d(x_axis.clone(), y_axis.clone())?;
        chart
            .configure_mesh()
            .x_desc("generation")
            .y_desc(y_title)
            .label_style(text_style())
            .set_all_tick_mark_size(TICK_LENGTH)
            .axis_style(INK.stroke_width(PIXEL))
            .bold_line_style(GRID.stroke_width(PIXEL))
            .light_line_style(MINOR_GRID.stroke_width(PIXEL))
            .draw()?;

        let position_of = |point: &DataPoint| {
            let x = x_axis.position_of((point.generation - origin) as f64);
            (x, y_axis.position_of(point.value))
        };
        for (line, colour) in self.lines.iter().zip(LINE_COLOURS.iter().cycle()) {
            let positions: Vec<_> = line.points.iter().map(position_of).collect();
            if positions.len() <= MOST_DOTS {
                let dot = |&centre| Circle::new(centre, 5 * PIXEL / 2, colour.filled());
                chart.draw_series(positions.iter().map(dot))?;
            }
            chart.draw_series([PathElement::new(positions, colour.stroke_width(3 * PIXEL / 2))])?;
        }
        picture.present()
    }

    /// Lists the points of all the lines.
    fn points(&self) -> impl Iterator<Item = &DataPoint> {
        self.lines.iter().flat_map(|line| &line.points)
    }

    /// Returns the axis of generations, with as many ticks as have room in `width`, and the origin
    /// that its values count from.
    fn fit_x_axis(&self, width: u32) -> (u64, ChartAxis) {
        /// Generations count from an origin if they are this many times as large as their span. A
        /// logarithmic axis looks linear long before that.
        const LEAST_SIZE_PER_SPAN: u128 = 1_000_000;
        let generations = || self.points().map(|point| point.generation);
        let first = generations().min().unwrap_or(0);
        let span = generations().max().unwrap_or(0) - first;
        let (origin, scale) = if u128::from(first) > LEAST_SIZE_PER_SPAN * u128::from(span.max(1)) {
            let unit = 10_u64.pow(span.max(1).ilog10() + 1);
            (first - first % unit, AxisScale::Linear)
        } else {
            (0, self.x_scale)
        };
        let values: Vec<f64> =
            generations().map(|generation| (generation - origin) as f64).collect();

        let mut most_ticks = MOST_TICKS;
        loop {
            let axis = ChartAxis::fit(&values, origin, scale, most_ticks);
            // Neighbouring labels need a gap between them, and the last needs room on its right.
            let needed = (axis.tick_count() as u32 + 1) * width_of(axis.longest_label() + 2);
            if needed <= width || most_ticks == FEWEST_TICKS {
                return (origin, axis);
            }
            most_ticks -= 1;
        }
    }

    /// Draws each line's colour and label above the chart, from `left` on, where they hide no data.
    /// Returns the height that they take.
    fn draw_legend(&self, picture: &SvgArea, left: u32) -> DrawingResult<u32> {
        /// The length of the stroke that shows a line's colour.
        const STROKE_LENGTH: u32 = 3 * CHARACTER_WIDTH;
        let style = text_style().pos(Pos::new(HPos::Left, VPos::Center));
        let mut x = left;
        let mut y = BORDER + TEXT_HEIGHT / 2;
        for (line, colour) in self.lines.iter().zip(LINE_COLOURS.iter().cycle()) {
            let label = line.shown_label();
            let width = STROKE_LENGTH + width_of(label.chars().count() + 3);
            if x > left && x + width > WIDTH {
                x = left;
                y += TEXT_HEIGHT;
            }
            let at = |offset: u32| ((x + offset) as i32, y as i32);
            let stroke = [at(0), at(STROKE_LENGTH)];
            picture.draw(&PathElement::new(stroke, colour.stroke_width(3 * PIXEL)))?;
            picture.draw_text(&label, &style, at(STROKE_LENGTH + CHARACTER_WIDTH))?;
            x += width;
        }
        Ok(y + TEXT_HEIGHT - BORDER)
    }
}

impl ChartLine {
    /// Returns as much of the label as has room.
    fn shown_label(&self) -> String {
        self.label.chars().take(LONGEST_LABEL).collect()
    }
}

/// Returns the width that is allowed for so many `characters`.
fn width_of(characters: usize) -> u32 {
    characters as u32 * CHARACTER_WIDTH
}

/// Returns the font and the colour of all text.
fn text_style() -> TextStyle<'static> {
    ("sans-serif", TEXT_HEIGHT).into_font().color(&INK)
}
