//! The description of a board at one moment, and the conversion of rectangles.

use lifeband::{Edge, Rect};
use pyo3::prelude::*;

/// A rectangle as Python has it: x, y, width and height.
pub type Area = (i64, i64, u64, u64);

/// Converts a rectangle of the library to Python's tuple.
pub fn area(rect: Rect) -> Area {
    (rect.x, rect.y, rect.width, rect.height)
}

/// Converts Python's tuple to a rectangle of the library.
pub fn rect((x, y, width, height): Area) -> Rect {
    Rect::new(x, y, width, height)
}

/// A board's size, rule, generation and so on. Each field becomes a Python object only if it is
/// asked for.
#[pyclass(frozen, module = "lifeband._native")]
pub struct Info(pub lifeband::Info);

#[pymethods]
impl Info {
    #[getter]
    fn width(&self) -> u64 {
        self.0.size.width
    }

    #[getter]
    fn height(&self) -> u64 {
        self.0.size.height
    }

    #[getter]
    fn generation(&self) -> u64 {
        self.0.generation
    }

    #[getter]
    fn population(&self) -> u64 {
        self.0.population
    }

    #[getter]
    fn bbox(&self) -> Option<Area> {
        self.0.bbox.map(area)
    }

    #[getter]
    fn rule(&self) -> String {
        self.0.rule.to_string()
    }

    #[getter]
    fn states(&self) -> u16 {
        self.0.states()
    }

    #[getter]
    fn is_relative(&self) -> bool {
        self.0.is_relative()
    }

    #[getter]
    fn edge(&self) -> String {
        self.0.edge.to_string()
    }

    #[getter]
    fn grid(&self) -> String {
        self.0.grid()
    }

    /// Returns whether the board is endless along x, and along y.
    #[getter]
    fn endless(&self) -> (bool, bool) {
        match self.0.edge {
            Edge::Grow => (true, true),
            Edge::Tube | Edge::Strip => {
                // Golly writes an endless side as 0, as in `:T30,0`.
                let y_is_endless = self.0.grid().ends_with(",0");
                (!y_is_endless, y_is_endless)
            }
            _ => (false, false),
        }
    }
}
