//! The colours of pictures. A picture has at most 256, and each pixel is an index into them.
//!
//! The scale is fixed, never stretched to suit one picture, so a colour means the same density in
//! every picture and the frames of a film do not flicker.

use std::ops::Range;

/// A colour's red, green and blue.
pub type Colour = [u8; 3];

/// The index of a pixel with no live cell.
pub const EMPTY: u8 = 0;
/// The index of an empty pixel that is tinted because live cells are near.
pub const GLOW: u8 = 1;
/// The first index that stands for live cells.
pub const FAINTEST: u8 = 2;

const EMPTY_COLOUR: Colour = [10, 12, 24];
const GLOW_COLOUR: Colour = [56, 56, 146];

/// Pairs of a density and its brightness, which are joined by straight lines. Much of the range
/// goes to the two per cent around the density of ash, 0.0287, which a linear scale would show as
/// black.
const BRIGHTNESS: [(f32, f32); 6] =
    [(0.0, 0.0), (0.01, 0.05), (0.02, 0.13), (0.04, 0.52), (0.2, 0.72), (1.0, 1.0)];

/// The colours of live pixels, evenly spaced from the faintest to the brightest. Even the first
/// stands out from empty space.
const RAMP: [Colour; 5] =
    [[72, 76, 190], [30, 140, 200], [60, 200, 160], [240, 215, 90], [255, 252, 240]];

const SURVIVES: Colour = [235, 238, 245];
const BORN: Colour = [60, 190, 255];
const DIES: Colour = [255, 110, 40];
/// Births and deaths together have a hue of their own, because a blend of theirs would be grey.
const BORN_AND_DIES: Colour = [255, 90, 225];
/// The number of brightnesses that a two-bit pixel can have.
const TWO_BIT_LEVELS: u8 = 16;
/// A two-bit pixel is brightest once this share of its cells change, as in a young soup.
const BRIGHTEST_CHANGE: f32 = 0.25;

/// What the next step does to the cells under a pixel, which decides the pixel's hue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turnover {
    /// There is life, and none of it changes.
    Still,
    /// There are more than twice as many births as deaths.
    Births,
    /// Births and deaths are about as many.
    Balanced,
    /// There are more than twice as many deaths as births.
    Deaths,
}

impl Turnover {
    /// Every turnover, in the order of their colours in the palette.
    const ALL: [Self; 4] = [Self::Still, Self::Births, Self::Balanced, Self::Deaths];

    /// Returns this turnover's indices among [`two_bit_colours`], from faint to bright.
    pub fn shades(self) -> Range<u8> {
        let first = FAINTEST + self as u8 * TWO_BIT_LEVELS;
        first..first + TWO_BIT_LEVELS
    }

    /// Returns the brightest of this turnover's colours.
    fn hue(self) -> Colour {
        match self {
            Self::Still => SURVIVES,
            Self::Births => BORN,
            Self::Balanced => BORN_AND_DIES,
            Self::Deaths => DIES,
        }
    }
}

/// Returns the palette of a picture of births and deaths if `two_bit`, and otherwise of density.
pub fn colours(two_bit: bool) -> Vec<Colour> {
    if two_bit { two_bit_colours() } else { density_colours() }
}

/// Returns the brightness of a density, from 0 for a lone cell in a vast pixel to 1 for a full one.
pub fn brightness(density: f32) -> f32 {
    let above = BRIGHTNESS[1..BRIGHTNESS.len() - 1].iter().filter(|stop| density > stop.0).count();
    let ((from, low), (to, high)) = (BRIGHTNESS[above], BRIGHTNESS[above + 1]);
    (low + (high - low) * (density - from) / (to - from)).min(1.0)
}

/// Returns the density that has about this `brightness`. It lies in the middle of the densities
/// that share its colour, so no error of rounding changes that colour.
pub fn density_of_brightness(brightness: f32) -> f32 {
    let steps = f32::from(u8::MAX - FAINTEST);
    let level = (brightness * steps).round() / steps;
    let above = BRIGHTNESS[1..BRIGHTNESS.len() - 1].iter().filter(|stop| level > stop.1).count();
    let ((from, low), (to, high)) = (BRIGHTNESS[above], BRIGHTNESS[above + 1]);
    from + (to - from) * (level - low) / (high - low)
}

/// Returns the index among [`density_colours`] for a pixel with this share of its cells alive.
pub fn density_index(density: f32) -> u8 {
    if density == 0.0 {
        return EMPTY;
    }
    FAINTEST + (brightness(density) * f32::from(u8::MAX - FAINTEST) + 0.5) as u8
}

/// Returns the palette of a picture of density: empty space, the glow, and then the ramp.
pub fn density_colours() -> Vec<Colour> {
    let ramp = (FAINTEST..=u8::MAX).map(|index| {
        let along = f32::from(index - FAINTEST) / f32::from(u8::MAX - FAINTEST);
        let place = along * (RAMP.len() - 1) as f32;
        let below = (place as usize).min(RAMP.len() - 2);
        let beyond = place - below as f32;
        blend(&[(RAMP[below], 1.0 - beyond), (RAMP[below + 1], beyond)])
    });
    [EMPTY_COLOUR, GLOW_COLOUR].into_iter().chain(ramp).collect()
}

/// Returns the index among [`two_bit_colours`] for a pixel that stands for `area` cells, of which
/// the given numbers survive, are born and die.
pub fn two_bit_index(survive: u64, born: u64, die: u64, area: f32) -> u8 {
    mixture_index((survive + born + die) as f32, born as f32, die as f32, area)
}

/// Does what [`two_bit_index`] does for `cells` that need not be a whole number. Those of them that
/// are not `born` and do not `die` survive.
pub fn mixture_index(cells: f32, born: f32, die: f32, area: f32) -> u8 {
    if cells == 0.0 {
        return EMPTY;
    }
    let turnover = if born + die == 0.0 {
        Turnover::Still
    } else if born > 2.0 * die {
        Turnover::Births
    } else if die > 2.0 * born {
        Turnover::Deaths
    } else {
        Turnover::Balanced
    };
    let changing = (born + die) / area;
    // Linear scales keep ash and its blinkers dark beside the places that are active.
    let lightness = match turnover {
        Turnover::Still => (cells / area).min(1.0),
        // A single cell changes by less than 1 only if it is dying, and is then shaded by its age.
        _ if area <= 1.0 => brightness(changing),
        _ => (changing / BRIGHTEST_CHANGE).min(1.0),
    };
    turnover.shades().start + (lightness * f32::from(TWO_BIT_LEVELS - 1)).round() as u8
}

/// Returns the palette of a picture of births and deaths. After empty space and the glow, each
/// [`Turnover`] has a run of colours from faint to bright.
pub fn two_bit_colours() -> Vec<Colour> {
    /// The share of its hue that the faintest colour of a run has.
    const LEAST_STRENGTH: f32 = 0.3;
    let mut colours = vec![EMPTY_COLOUR, GLOW_COLOUR];
    for turnover in Turnover::ALL {
        colours.extend((0..TWO_BIT_LEVELS).map(|level| {
            let lightness = f32::from(level) / f32::from(TWO_BIT_LEVELS - 1);
            let strength = LEAST_STRENGTH + (1.0 - LEAST_STRENGTH) * lightness;
            blend(&[(turnover.hue(), strength), (EMPTY_COLOUR, 1.0 - strength)])
        }));
    }
    colours
}

/// Returns the weighted mean of some colours.
pub fn blend(colours: &[(Colour, f32)]) -> Colour {
    let total: f32 = colours.iter().map(|(_, weight)| weight).sum();
    std::array::from_fn(|channel| {
        let sum: f32 =
            colours.iter().map(|(colour, weight)| f32::from(colour[channel]) * weight).sum();
        (sum / total).round() as u8
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn luma(index: u8) -> f32 {
        let [red, green, blue] = density_colours()[usize::from(index)].map(f32::from);
        0.299 * red + 0.587 * green + 0.114 * blue
    }

    #[test]
    fn denser_is_brighter_even_in_grey() {
        let lumas =
            [0.0, 1e-12, 0.01, 0.02, 0.0287, 0.04, 0.1, 0.5, 1.0].map(density_index).map(luma);
        assert!(lumas.is_sorted_by(|darker, lighter| darker + 4.0 < *lighter), "{lumas:?}");
        assert!(lumas[1] > lumas[0] + 64.0, "a lone cell must stand out: {lumas:?}");
    }

    #[test]
    fn a_single_cell_has_the_pure_colour_of_its_fate() {
        let colour = |survive, born, die| {
            two_bit_colours()[usize::from(two_bit_index(survive, born, die, 1.0))]
        };
        assert_eq!([colour(1, 0, 0), colour(0, 1, 0), colour(0, 0, 1)], [SURVIVES, BORN, DIES]);
        assert!(two_bit_colours().len() <= 256);
    }
}
