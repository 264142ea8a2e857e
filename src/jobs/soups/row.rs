//! [`SoupRow`], the result of one soup, and its line in a table.

/// The first line of a table of soups.
pub const SOUP_TABLE_HEADER: &str = "seed,lifespan,period,population,escaped\n";

/// What became of one soup. The three optional numbers are those of [`Settling`](crate::Settling),
/// and are all `None` if the soup did not settle within [the limit](crate::Soups::max).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SoupRow {
    /// The seed that gives the soup's cells.
    pub seed: u64,
    /// The fewest generations after which the soup repeats.
    pub lifespan: Option<u64>,
    /// The fewest generations after which the settled soup, without any escaped ships, repeats.
    pub period: Option<u64>,
    /// The live cells, ships included, at the lifespan rounded up to a multiple of six generations.
    /// For a soup that did not settle, it is those at the limit.
    pub population: u64,
    /// On the infinite plane, the ships that will never meet anything.
    pub escaped: Option<u64>,
}

impl SoupRow {
    /// Returns the row of a soup that did not settle.
    pub(super) fn unsettled(seed: u64, population: u64) -> Self {
        Self { seed, lifespan: None, period: None, population, escaped: None }
    }

    /// Appends the row's line to `text`. A missing number is an empty field.
    pub(super) fn write_line(&self, text: &mut Vec<u8>) {
        let Self { seed, lifespan, period, population, escaped } = *self;
        let mut digits = itoa::Buffer::new();
        text.extend(digits.format(seed).as_bytes());
        for field in [lifespan, period, Some(population), escaped] {
            text.push(b',');
            if let Some(number) = field {
                text.extend(digits.format(number).as_bytes());
            }
        }
        text.push(b'\n');
    }

    /// Reads a line that [`write_line`](Self::write_line) wrote, without its line end.
    pub(super) fn from_line(line: &str) -> Option<Self> {
        let mut fields = line.split(',').map(|field| field.parse().ok());
        Some(Self {
            seed: fields.next()??,
            lifespan: fields.next()?,
            period: fields.next()?,
            population: fields.next()??,
            escaped: fields.next()?,
        })
    }
}
