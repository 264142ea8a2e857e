//! A pattern's name and comments, as RLE, plaintext, Life 1.05 and macrocell spell them.

use super::export::Stream;
use super::import::{Scanner, is_blank, is_line_end, strip_prefix};
use crate::error::Result;
use crate::store::{MAX_NOTES_BYTES, Notes};

/// Each comment costs memory, however short it is.
const MOST_COMMENTS: usize = 1 << 15;
/// Golly cuts a line at 20,000 bytes, and would read the rest of it as cells.
const LONGEST_LINE: usize = 4000;
/// Plaintext's way to name an author, which is how RLE's `#O` is kept.
const AUTHOR: &str = "Author: ";
const PLAINTEXT_NAME: &str = "Name:";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Name,
    Author,
    Comment,
}

/// Gathers the notes of a file, up to what a board keeps. Its readers take a scanner at the start
/// of a line, and leave it on that line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NoteReader {
    notes: Notes,
    /// With a line end for each note.
    bytes: usize,
    is_cut_short: bool,
    /// Whether a note had bytes that are not UTF-8, which were replaced by U+FFFD.
    has_unknown_characters: bool,
}

impl NoteReader {
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// Returns the warnings about any text that could not be kept as it was.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.is_cut_short {
            warnings.push(format!(
                "its comments are cut short: a board keeps {} KiB of them, in {MOST_COMMENTS} lines",
                MAX_NOTES_BYTES >> 10
        ));
        }
        if self.has_unknown_characters {
            warnings
                .push("its comments are not UTF-8, so some of their characters are lost".into());
        }
        warnings
    }

    /// Reads a line that starts with `#`, if it is a note.
    pub fn read_tagged(&mut self, scanner: &mut Scanner) -> Result<()> {
        let (kind, tag_length) = match scanner.peek_line()? {
            line if strip_prefix(line, "#CXRLE").is_some() => return Ok(()),
            [b'#'] | [b'#', b' ' | b'\t', ..] => (Kind::Comment, 1),
            // In "#Created by", the letter starts a word.
            [b'#', b'N' | b'O' | b'C' | b'c' | b'D', b'a'..=b'z', ..] => (Kind::Comment, 1),
            [b'#', b'N', ..] => (Kind::Name, 2),
            [b'#', b'O', ..] => (Kind::Author, 2),
            [b'#', b'C' | b'c' | b'D', ..] => (Kind::Comment, 2),
            _ => return Ok(()),
        };
        scanner.consume(tag_length);
        self.read_text(kind, scanner)
    }

    /// Reads a line that starts with `!`.
    pub fn read_plaintext(&mut self, scanner: &mut Scanner) -> Result<()> {
        scanner.eat(b"!")?;
        let is_name = scanner.eat(PLAINTEXT_NAME.as_bytes())?;
        self.read_text(if is_name { Kind::Name } else { Kind::Comment }, scanner)
    }

    fn read_text(&mut self, kind: Kind, scanner: &mut Scanner) -> Result<()> {
        if self.is_cut_short {
            return Ok(());
        }
        // Any further blanks are indentation.
        if scanner.peek()?.is_some_and(is_blank) {
            scanner.consume(1);
        }
        let mut line = Vec::new();
        while line.len() < 2 * MAX_NOTES_BYTES
            && scanner.peek()?.is_some_and(|byte| !is_line_end(byte))
        {
            let piece = scanner.peek_line()?;
            line.extend_from_slice(piece);
            let length = piece.len();
            scanner.consume(length);
        }
        let (text, is_malformed) = encoding_rs::UTF_8.decode_without_bom_handling(&line);
        self.has_unknown_characters |= is_malformed;
        self.keep(kind, &printable(&text));
        Ok(())
    }

    fn keep(&mut self, kind: Kind, text: &str) {
        let mut text = match kind {
            Kind::Name | Kind::Author if text.is_empty() => return,
            Kind::Name => text.trim_start().to_owned(),
            Kind::Author => format!("{AUTHOR}{}", text.trim_start()),
            Kind::Comment => text.to_owned(),
        };
        // This line needs its end, and so does a name that is missing.
        let room = MAX_NOTES_BYTES.saturating_sub(self.bytes + 2);
        if room == 0 || self.notes.comments.len() == MOST_COMMENTS {
            self.is_cut_short = true;
            return;
        }
        self.is_cut_short = text.len() > room;
        text.truncate(text.floor_char_boundary(room));
        self.bytes += text.len() + 1;
        match kind {
            Kind::Name if self.notes.name.is_empty() => self.notes.name = text,
            _ => self.notes.comments.push(text),
        }
    }
}

/// Without anything that some program takes for the end of a line, or a terminal for an order.
fn printable(text: &str) -> String {
    let is_unsafe =
        |it: char| it.is_control() && it != '\t' || matches!(it, '\u{2028}' | '\u{2029}');
    text.replace(is_unsafe, " ").trim_end().to_owned()
}

/// Writes `#N`, `#O` and `#C` lines. The blank after a tag keeps its text from making another tag.
pub fn write_tagged(notes: &Notes, stream: &mut Stream) -> Result<()> {
    if !notes.name.is_empty() {
        write_note("#N ", &notes.name, "#C ", stream)?;
    }
    notes.comments.iter().try_for_each(|comment| match comment.strip_prefix(AUTHOR) {
        Some(author) => write_note("#O ", author, "#C ", stream),
        None => write_note("#C ", comment, "#C ", stream),
    })
}

/// Writes `!` lines.
pub fn write_plaintext(notes: &Notes, stream: &mut Stream) -> Result<()> {
    if !notes.name.is_empty() {
        write_note(&format!("!{PLAINTEXT_NAME} "), &notes.name, "! ", stream)?;
    }
    notes.comments.iter().try_for_each(|comment| {
        let needs_gap = comment.starts_with([' ', '\t']) || comment.starts_with(PLAINTEXT_NAME);
        write_note(if needs_gap { "! " } else { "!" }, comment, "! ", stream)
    })
}

/// A long note goes on in lines that start with `next_tag`.
fn write_note(tag: &str, text: &str, next_tag: &str, stream: &mut Stream) -> Result<()> {
    // Another program may have written the board.
    let text = printable(text);
    let (mut tag, mut rest) = (tag, text.as_str());
    loop {
        let (line, later) = rest.split_at(rest.floor_char_boundary(LONGEST_LINE));
        stream.write(format!("{tag}{line}").trim_end())?;
        stream.write("\n")?;
        if later.is_empty() {
            return Ok(());
        }
        (tag, rest) = (next_tag, later);
    }
}
