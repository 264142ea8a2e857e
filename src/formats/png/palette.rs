//! Turns the pixels of an indexed PNG into colours. The `png` crate could do this, but it makes an
//! index that is out of range black, which would then pass for a cell.

/// The colours of an indexed image.
pub struct Palette {
    /// The red, green, blue and alpha of each index.
    colours: Vec<[u8; 4]>,
    /// The bits in an index: 1, 2, 4 or 8.
    bits: usize,
}

/// A pixel whose index has no colour.
pub struct BadIndex {
    pub index: usize,
    /// How many pixels of its row come before it.
    pub offset: usize,
}

impl Palette {
    /// Reads the palette and its transparency from the image's PNG chunks.
    pub fn new(info: &png::Info) -> Self {
        let (triples, _) = info.palette.as_deref().unwrap_or_default().as_chunks();
        let alphas = info.trns.as_deref().unwrap_or_default();
        let mut colours = Vec::new();
        for (index, &[red, green, blue]) in triples.iter().enumerate() {
            colours.push([red, green, blue, alphas.get(index).copied().unwrap_or(u8::MAX)]);
        }
        Self { colours, bits: info.bit_depth as usize }
    }

    pub fn colour_count(&self) -> usize {
        self.colours.len()
    }

    /// Fills `rgba` with the colours of the first `count` packed `indices`.
    pub fn expand(&self, indices: &[u8], count: usize, rgba: &mut Vec<u8>) -> Result<(), BadIndex> {
        let mask = (1 << self.bits) - 1;
        rgba.clear();
        for offset in 0..count {
            // The first pixel of a byte is in its highest bits.
            let start = offset * self.bits;
            let index = usize::from(indices[start / 8]) >> (8 - self.bits - start % 8) & mask;
            rgba.extend(self.colours.get(index).ok_or(BadIndex { index, offset })?);
        }
        Ok(())
    }
}
