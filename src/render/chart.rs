//! Draws lines of values against the generation as an SVG, with plotters.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{AxisScale, ChartAxis, GenerationAxis, MOST_TICKS};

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
    /// The unbroken parts of the line, in the order of their generations. There is at least one,
    /// and each has at least one point.
    pub runs: Vec<Vec<DataPoint>>,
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
        let generations: Vec<u64> = self.points().map(|point| point.generation).collect();
        let room = (WIDTH - 2 * BORDER - y_label_width) / CHARACTER_WIDTH;
        let x_axis = GenerationAxis::fit(&generations, self.x_scale, room as usize);

        picture.fill(&WHITE)?;
        // A single line needs no legend, because the axis can have its name.
        let (y_title, legend_height) = match &self.lines[..] {
            [line] => (line.shown_label(), 0),
            _ => (String::new(), self.draw_legend(&picture, BORDER + y_label_width)?),
        };
        let mut chart = ChartBuilder::on(&picture)
            .margin(BORDER)
            .margin_top(BORDER + legend_height)
            .margin_right(BORDER + width_of(x_axis.axis.longest_label()) / 2)
            .x_label_area_size(2 * TICK_LENGTH + 2 * TEXT_HEIGHT)
            .y_label_area_size(y_label_width)
            .build_cartesian_2d(x_axis.axis.clone(), y_axis.clone())?;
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
            (x_axis.position_of(point.generation), y_axis.position_of(point.value))
        };
        for (line, colour) in self.lines.iter().zip(LINE_COLOURS.iter().cycle()) {
            let has_dots = line.runs.iter().map(Vec::len).sum::<usize>() <= MOST_DOTS;
            for run in &line.runs {
                let positions: Vec<_> = run.iter().map(position_of).collect();
                if has_dots || positions.len() == 1 {
                    let dot = |&centre| Circle::new(centre, 5 * PIXEL / 2, colour.filled());
                    chart.draw_series(positions.iter().map(dot))?;
                }
                chart.draw_series([PathElement::new(
                    positions,
                    colour.stroke_width(3 * PIXEL / 2),
                )])?;
            }
        }
        picture.present()
    }

    /// Lists the points of all the lines.
    fn points(&self) -> impl Iterator<Item = &DataPoint> {
        self.lines.iter().flat_map(|line| &line.runs).flatten()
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
