//! The ways to colour a board.

use strum::EnumString;

use crate::render::palette::{self, Colour, EMPTY, FAINTEST};

/// A way to colour the board, which the page lets the user choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase", parse_err_ty = String, parse_err_fn = unknown_layer)]
pub enum Layer {
    /// The fraction of the cells that are alive.
    Density,
    /// Births and deaths in the step to the next generation.
    Changes,
    /// The parts of the board that have not settled, and that a job must still compute.
    Awake,
}

/// The number of colours for density that the awake layer has for each of asleep and awake.
const LEVELS: u8 = 126;
/// The awake layer's colour index for a pixel that is awake but has no live cell.
const AWAKE_AND_EMPTY: u8 = FAINTEST + 2 * LEVELS;

impl Layer {
    /// Returns the colour for each index of this layer's palette.
    pub fn colours(self) -> Vec<Colour> {
        match self {
            Self::Density => palette::density_colours(),
            Self::Changes => palette::two_bit_colours(),
            Self::Awake => {
                let ramp = |faint: Colour, bright: Colour| {
                    let along = (0..LEVELS).map(|level| f32::from(level) / f32::from(LEVELS - 1));
                    along.map(move |share| palette::blend(&[(faint, 1.0 - share), (bright, share)]))
                };
                let unlit = palette::density_colours().into_iter().take(FAINTEST.into());
                let asleep = ramp([44, 54, 88], [128, 146, 190]);
                let awake = ramp([214, 84, 40], [255, 226, 160]);
                let awake_and_empty = [84, 34, 26];
                unlit.chain(asleep).chain(awake).chain([awake_and_empty]).collect()
            }
        }
    }
}

/// Converts a colour index of the density layer to the awake layer's index for the same density.
pub fn awake_shade(density: u8, is_awake: bool) -> u8 {
    if density == EMPTY {
        return if is_awake { AWAKE_AND_EMPTY } else { EMPTY };
    }
    let level =
        u16::from(density - FAINTEST) * u16::from(LEVELS - 1) / u16::from(u8::MAX - FAINTEST);
    FAINTEST + level as u8 + if is_awake { LEVELS } else { 0 }
}

/// Returns the message for a name that is no layer's.
fn unknown_layer(_name: &str) -> String {
    "expected density, changes or awake".into()
}
