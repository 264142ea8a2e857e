//! What the colours of a picture mean.

use super::layer::{Layer, awake_shade};
use crate::render::AgeScale;
use crate::render::palette::{self, Colour, EMPTY, density_index};

/// Some shades, each with its meaning.
type Meanings = Vec<(u8, String)>;

/// The palette of a picture, and the words for its shades.
pub struct Legend {
    /// The colour of each shade.
    pub colours: Vec<Colour>,
    /// The few shades that the page lists under the board.
    pub key: Meanings,
    /// If each pixel is one cell, what the page calls a cell of each shade that can occur.
    pub cells: Meanings,
}

impl Legend {
    /// Describes a picture in the palette of `layer`. `ages` is given if the rule has dying states.
    pub fn of_layer(layer: Layer, is_cell_for_cell: bool, ages: Option<&AgeScale>) -> Self {
        let key = two_state_key(layer, is_cell_for_cell).into_iter();
        let mut key: Meanings = key.map(|(shade, meaning)| (shade, meaning.into())).collect();
        let mut cells = key.clone();
        if is_cell_for_cell && let Some(ages) = ages {
            key.push(dying_entry(layer, ages.density(2)));
            cells.extend(
                (2..=ages.last_state()).map(|state| dying_entry(layer, ages.density(state))),
            );
            cells.dedup();
        }
        Self { colours: layer.colours(), key, cells }
    }

    /// Describes a picture in which each pixel is a cell, and its shade is the cell's state. The
    /// colours are those of the density layer, in which the oldest of many states can look alike.
    pub fn of_states(ages: &AgeScale) -> Self {
        let densities = palette::density_colours();
        let colour = |state| densities[usize::from(density_index(ages.density(state)))];
        let in_key = |state| match state {
            0 => (state, "dead".into()),
            1 => (state, "alive".into()),
            _ => (state, format!("state {state}")),
        };
        let in_full = |state| match state {
            0 => (state, "dead".into()),
            1 => (state, "alive, state 1".into()),
            _ => (state, format!("dying, state {state}")),
        };
        Self {
            colours: (0..=ages.last_state()).map(colour).collect(),
            key: [0, 1].into_iter().chain(ages.legend_states()).map(in_key).collect(),
            cells: (0..=ages.last_state()).map(in_full).collect(),
        }
    }
}

/// Returns the shade that `layer` gives to a dying cell that counts as this `density`, and its meaning.
fn dying_entry(layer: Layer, density: f32) -> (u8, String) {
    let (shade, meaning) = match layer {
        Layer::Density => (density_index(density), "dying"),
        Layer::Changes => (palette::mixture_index(density, 0.0, density, 1.0), "dying"),
        Layer::Awake => (awake_shade(density_index(density), true), "dying, awake"),
    };
    (shade, meaning.into())
}

/// Returns the key of `layer` without dying cells. If each pixel is one cell, it has every shade that
/// a live or dead cell can have.
fn two_state_key(layer: Layer, is_cell_for_cell: bool) -> Vec<(u8, &'static str)> {
    let fate = |survive, born, die| palette::two_bit_index(survive, born, die, 1.0);
    match (layer, is_cell_for_cell) {
        (Layer::Density, true) => vec![(EMPTY, "dead"), (density_index(1.0), "alive")],
        (Layer::Density, false) => vec![
            (EMPTY, "empty"),
            (density_index(0.005), "a trace"),
            (density_index(0.0287), "3%, as in ash"),
            (density_index(0.04), "4%"),
            (density_index(0.3), "30%"),
            (density_index(1.0), "full"),
        ],
        (Layer::Changes, _) => vec![
            (EMPTY, "stays dead"),
            (fate(1, 0, 0), "survives"),
            (fate(0, 1, 0), "is born"),
            (fate(0, 0, 1), "dies"),
        ],
        (Layer::Awake, true) => vec![
            (EMPTY, "dead, asleep"),
            (awake_shade(density_index(1.0), false), "alive, asleep"),
            (awake_shade(EMPTY, true), "dead, awake"),
            (awake_shade(density_index(1.0), true), "alive, awake"),
        ],
        (Layer::Awake, false) => vec![
            (awake_shade(density_index(0.0287), false), "asleep"),
            (awake_shade(density_index(0.0287), true), "awake"),
        ],
    }
}
