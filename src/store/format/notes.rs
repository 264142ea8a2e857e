//! A pattern's name and comments, which a board keeps for the formats that hold them.

/// The most bytes of name and comments that a board keeps.
pub const MAX_NOTES_BYTES: usize = 256 << 10;

/// Text about a pattern. No part of it holds a line end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// The pattern's name, which is empty if it has none.
    pub name: String,
    /// The comments, one for each line.
    pub comments: Vec<String>,
}

impl Notes {
    /// Returns the name and each comment on a line of its own, or no bytes if there are neither.
    pub fn encode(&self) -> Vec<u8> {
        if *self == Self::default() {
            return Vec::new();
        }
        let lines = [&self.name].into_iter().chain(&self.comments);
        let mut text: String = lines.flat_map(|line| [line, "\n"]).collect();
        text.truncate(text.floor_char_boundary(MAX_NOTES_BYTES));
        text.into_bytes()
    }

    /// Reads the stored text, whose first line is the name and whose other lines are the comments.
    pub fn decode(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let mut lines = text.split_terminator(['\n', '\r']).map(String::from);
        Self { name: lines.next().unwrap_or_default(), comments: lines.collect() }
    }
}
