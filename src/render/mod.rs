//! Draws pictures of a board, and charts. This folder never knows the engine, or why a picture is
//! wanted.
//!
//! A *bin* is the group of cells that gets one colour: the cells under a pixel when zoomed out, and
//! one cell when zoomed in. A *shade* is the index of a colour in a picture's palette.
//!
//! - `frame.rs` lays pixels and bins over a rectangle of cells.
//! - `counts.rs` counts the live cells in each bin, and `two_bit.rs` the births and deaths.
//!   `subject.rs` chooses between the two.
//! - `ages.rs` weighs dying cells by their age, and `part_stepper.rs` finds the next generation.
//! - `palette.rs` turns counts into shades, and `painter.rs` turns shades into rows of pixels.
//! - `still.rs` writes a PNG, `film.rs` and `gif.rs` an animation, and `text.rs` characters, with
//!   `text_ages.rs` for dying cells.
//! - `map.rs` writes the counts themselves, as a density map.
//! - `chart.rs` draws lines of statistics as an SVG, on the axes that `axis.rs` lays out.

mod ages;
mod axis;
mod chart;
pub mod counts;
mod film;
mod frame;
mod gif;
mod map;
pub mod painter;
pub mod palette;
mod part_stepper;
#[cfg(test)]
mod samples;
mod still;
mod subject;
mod text;
mod text_ages;
mod two_bit;

#[cfg(feature = "viewer")]
pub use self::ages::AgeScale;
pub use self::axis::AxisScale;
#[cfg(feature = "viewer")]
pub use self::axis::{ChartAxis, GenerationAxis};
pub use self::chart::{CHART_SIGNATURE, Chart, ChartLine, DataPoint};
pub use self::film::{Film, FilmFormat};
pub use self::frame::{Frame, LARGEST_USUAL_SIZE};
pub use self::map::{MapFormat, count_squares, write_map};
pub use self::still::write_png;
pub use self::subject::Subject;
pub use self::text::{Drawing, DrawingStyle};
pub use self::two_bit::Transition;
