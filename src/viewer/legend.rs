//! What the colours of a picture mean.

use super::layer::{ASLEEP, ASLEEP_GLOW, AWAKE, AWAKE_GLOW, Layer, awake_shade};
use crate::render::AgeScale;
use crate::render::palette::{self, Colour, EMPTY, GLOW, Turnover, density_index};

/// Some shades, each with its meaning.
type Meanings = Vec<(u8, String)>;

/// An entry of the key: a shade or a run of shades, and what they mean.
type KeyEntry = (Vec<u8>, String);

/// The palette of a picture, and the words for its shades.
pub struct Legend {
    /// The colour of each shade.
    pub colours: Vec<Colour>,
    /// What the page lists under the board.
    pub key: Vec<KeyEntry>,
    /// If each pixel is one cell, what the page calls a cell of each shade that can occur.
    pub cells: Meanings,
}

impl Legend {
    /// Describes a picture in the palette of `layer` in which each pixel is a cell. `ages` is given
    /// if the rule has dying states.
    pub fn of_cells(layer: Layer, ages: Option<&AgeScale>) -> Self {
        let mut cells: Meanings =
            two_state_cells(layer).into_iter().map(|(shade, name)| (shade, name.into())).collect();
        let mut key: Vec<_> = cells.iter().map(|(shade, name)| entry([*shade], name)).collect();
        if let Some(ages) = ages {
            let mut dying: Meanings = (2..=ages.last_state())
                .map(|state| dying_entry(layer, ages.density(state)))
                .collect();
            dying.dedup();
            key.push(entry(dying.iter().map(|(shade, _)| *shade), &dying[0].1));
            cells.extend(dying);
        }
        Self { colours: layer.colours(), key, cells }
    }

    /// Describes a picture in the palette of `layer` in which each pixel sums up many cells.
    pub fn of_areas(layer: Layer, has_glows: bool) -> Self {
        let mut key = vec![entry([EMPTY], "empty")];
        key.extend(match layer {
            Layer::Density => vec![
                entry([density_index(0.005)], "a trace"),
                entry([density_index(0.0287)], "3%, as in ash"),
                entry([density_index(0.04)], "4%"),
                entry([density_index(0.3)], "30%"),
                entry([density_index(1.0)], "full"),
            ],
            Layer::Changes => vec![
                entry(Turnover::Still.shades(), "no change"),
                entry(Turnover::Births.shades(), "mostly births"),
                entry(Turnover::Deaths.shades(), "mostly deaths"),
                entry(Turnover::Balanced.shades(), "both"),
            ],
            Layer::Awake => vec![
                entry(ASLEEP, "asleep"),
                entry(AWAKE, "awake"),
                entry([awake_shade(EMPTY, true)], "awake, no life"),
            ],
        });
        if has_glows && layer == Layer::Awake {
            key.push(entry([ASLEEP_GLOW], "halo, asleep"));
            key.push(entry([AWAKE_GLOW], "halo, awake"));
        } else if has_glows {
            key.push(entry([GLOW], "halo"));
        }
        Self { colours: layer.colours(), key, cells: Vec::new() }
    }

    /// Describes a picture in which each pixel is a cell, and its shade is the cell's state. The
    /// colours are those of the density layer, in which the oldest of many states can look alike.
    pub fn of_states(ages: &AgeScale) -> Self {
        let densities = palette::density_colours();
        let colour = |state| densities[usize::from(density_index(ages.density(state)))];
        let in_key = |state| match state {
            0 => entry([state], "dead"),
            1 => entry([state], "alive"),
            _ => entry([state], &format!("state {state}")),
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

/// Makes an entry of the key.
fn entry(shades: impl IntoIterator<Item = u8>, meaning: &str) -> KeyEntry {
    (shades.into_iter().collect(), meaning.into())
}

/// Returns the shade that `layer` gives to a dying cell that counts as this `density`, and its
/// meaning.
fn dying_entry(layer: Layer, density: f32) -> (u8, String) {
    let (shade, meaning) = match layer {
        Layer::Density => (density_index(density), "dying"),
        Layer::Changes => (palette::mixture_index(density, 0.0, density, 1.0), "dying"),
        Layer::Awake => (awake_shade(density_index(density), true), "dying, awake"),
    };
    (shade, meaning.into())
}

/// Returns every shade that `layer` gives to a live or dead cell, with its meaning.
fn two_state_cells(layer: Layer) -> Vec<(u8, &'static str)> {
    let fate = |survive, born, die| palette::two_bit_index(survive, born, die, 1.0);
    match layer {
        Layer::Density => vec![(EMPTY, "dead"), (density_index(1.0), "alive")],
        Layer::Changes => vec![
            (EMPTY, "stays dead"),
            (fate(1, 0, 0), "survives"),
            (fate(0, 1, 0), "is born"),
            (fate(0, 0, 1), "dies"),
        ],
        Layer::Awake => vec![
            (EMPTY, "dead, asleep"),
            (awake_shade(density_index(1.0), false), "alive, asleep"),
            (awake_shade(EMPTY, true), "dead, awake"),
            (awake_shade(density_index(1.0), true), "alive, awake"),
        ],
    }
}
