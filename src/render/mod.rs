//! Pictures of a board. A [`Frame`] lays pixels over cells, `counts` finds how many cells live
//! under each pixel, `palette` gives those counts colours, a `painter` turns them into rows of
//! pixels, and `still`, `film` and `text` write them out. A density `map` is the counts themselves.

mod apng;
pub mod counts;
mod film;
mod frame;
mod gif;
mod map;
pub mod painter;
pub mod palette;
mod still;
mod subject;
mod text;
mod two_bit;

pub use self::film::{Film, FilmFormat};
pub use self::frame::{Frame, LARGEST_USUAL_SIZE};
pub use self::map::{MapFormat, count_squares, write_map};
pub use self::still::write_png;
pub use self::subject::Subject;
pub use self::text::{Drawing, DrawingStyle};
pub use self::two_bit::Transition;
