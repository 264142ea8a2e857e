//! The ways to colour a board.

use std::ops::RangeInclusive;

use strum::EnumString;

use crate::render::painter::Glows;
use crate::render::palette::{self, Colour, EMPTY, FAINTEST, GLOW};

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
/// The awake layer's colour index for the glow around a small object that is asleep.
pub const ASLEEP_GLOW: u8 = GLOW;
/// The awake layer's colour index for the glow around a small object that is awake.
pub const AWAKE_GLOW: u8 = ASLEEP_GLOW + 1;
/// The awake layer's colour index for a pixel that is awake but has no live cell.
const AWAKE_AND_EMPTY: u8 = AWAKE_GLOW + 1;
/// The awake layer's colour indices for life that is asleep, from sparse to dense.
pub const ASLEEP: RangeInclusive<u8> = AWAKE_AND_EMPTY + 1..=AWAKE_AND_EMPTY + LEVELS;
/// The awake layer's colour indices for life that is awake, from sparse to dense.
pub const AWAKE: RangeInclusive<u8> = *ASLEEP.end() + 1..=*ASLEEP.end() + LEVELS;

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
                let empty = palette::density_colours()[usize::from(EMPTY)];
                let asleep_glow = [20, 52, 60];
                let awake_glow = [122, 84, 16];
                let awake_and_empty = [84, 34, 26];
                let asleep = ramp([58, 70, 112], [128, 146, 190]);
                let awake = ramp([214, 84, 40], [255, 226, 160]);
                let lifeless = [empty, asleep_glow, awake_glow, awake_and_empty];
                lifeless.into_iter().chain(asleep).chain(awake).collect()
            }
        }
    }

    /// Returns the glows of this layer's palette. In the awake layer, a glow tells whether its
    /// object is awake, since the object itself may be a single pixel.
    pub fn glows(self) -> Glows {
        match self {
            Self::Density | Self::Changes => Glows::PLAIN,
            Self::Awake => Glows {
                last: AWAKE_GLOW,
                around: |shade| if ASLEEP.contains(&shade) { ASLEEP_GLOW } else { AWAKE_GLOW },
            },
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
    let ramp = if is_awake { AWAKE } else { ASLEEP };
    ramp.start() + level as u8
}

/// Returns the message for a name that is no layer's.
fn unknown_layer(_name: &str) -> String {
    "expected density, changes or awake".into()
}
