//! Reads and writes a pattern's notes, which are its name and comments, as RLE, plaintext, Life
//! 1.05 and macrocell spell them.

use super::export::Stream;
use super::import::{Scanner, is_blank, is_line_end, strip_prefix};
use crate::error::Result;
use crate::store::{MAX_NOTES_BYTES, Notes};

/// The most comment lines that are kept. Each one costs memory, however short it is.
const MOST_COMMENTS: usize = 1 << 15;
/// The most bytes of a note that are written on one line. Golly cuts a line at 20,000 bytes, and
/// would read the rest of it as cells.
const LONGEST_LINE: usize = 4000;
/// The prefix by which a plaintext comment names an author. RLE's `#O` line is kept as a comment
/// with this prefix.
const AUTHOR: &str = "Author: ";
/// The word after the `!` of the plaintext line that names the pattern.
const PLAINTEXT_NAME: &str = "Name:";

/// What a line of notes holds.
#[derive(Clone, Copy, PartialEq)]
enum NoteKind {
    Name,
    Author,
    Comment,
}

/// Gathers the notes of a file, up to the amount that a board keeps. Its `read_` methods take an
/// input at the start of a line, and leave it on that line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NoteReader {
    notes: Notes,
    /// The size of the notes so far, counting a line end for each.
    bytes: usize,
    /// Whether some text was dropped because the notes were full.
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
                "its comments are cut short: a board keeps {} KiB of them, in {MOST_COMMENTS} \
                 lines",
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
            [b'#'] | [b'#', b' ' | b'\t', ..] => (NoteKind::Comment, 1),
            // In "#Created by", the letter starts a word.
            [b'#', b'N' | b'O' | b'C' | b'c' | b'D', b'a'..=b'z', ..] => (NoteKind::Comment, 1),
            [b'#', b'N', ..] => (NoteKind::Name, 2),
            [b'#', b'O', ..] => (NoteKind::Author, 2),
            [b'#', b'C' | b'c' | b'D', ..] => (NoteKind::Comment, 2),
            _ => return Ok(()),
        };
        scanner.consume(tag_length);
        self.read_text(kind, scanner)
    }

    /// Reads a line that starts with `!`.
    pub fn read_plaintext(&mut self, scanner: &mut Scanner) -> Result<()> {
        scanner.eat(b"!")?;
        let is_name = scanner.eat(PLAINTEXT_NAME.as_bytes())?;
        self.read_text(if is_name { NoteKind::Name } else { NoteKind::Comment }, scanner)
    }

    /// Reads the rest of the line as a note. Bytes that are not UTF-8 are replaced, so that a
    /// comment in an unknown encoding never stops a pattern from being read.
    fn read_text(&mut self, kind: NoteKind, scanner: &mut Scanner) -> Result<()> {
        if self.is_cut_short {
            return Ok(());
        }
        // One blank belongs to the tag. Any further blanks are indentation, and are kept.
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

    /// Adds a note, or as much of it as there is room for. A second name is kept as a comment.
    fn keep(&mut self, kind: NoteKind, text: &str) {
        let mut text = match kind {
            NoteKind::Name | NoteKind::Author if text.is_empty() => return,
            NoteKind::Name => text.trim_start().to_owned(),
            NoteKind::Author => format!("{AUTHOR}{}", text.trim_start()),
            NoteKind::Comment => text.to_owned(),
        };
        // Two bytes are reserved: the end of this line, and that of the name's line, which is
        // stored even if it is empty.
        let room = MAX_NOTES_BYTES.saturating_sub(self.bytes + 2);
        if room == 0 || self.notes.comments.len() == MOST_COMMENTS {
            self.is_cut_short = true;
            return;
        }
        self.is_cut_short = text.len() > room;
        text.truncate(text.floor_char_boundary(room));
        self.bytes += text.len() + 1;
        match kind {
            NoteKind::Name if self.notes.name.is_empty() => self.notes.name = text,
            _ => self.notes.comments.push(text),
        }
    }
}

/// Replaces by a blank each character that some program takes for a line end, or a terminal for a
/// command. Trailing blanks are dropped.
fn printable(text: &str) -> String {
    let is_unsafe = |character: char| {
        character.is_control() && character != '\t' || matches!(character, '\u{2028}' | '\u{2029}')
    };
    text.replace(is_unsafe, " ").trim_end().to_owned()
}

/// Writes `#N`, `#O` and `#C` lines. The blank after a tag keeps its text from making another tag.
pub fn write_tagged(notes: &Notes, stream: &mut Stream) -> Result<()> {
    if !notes.name.is_empty() {
        write_note("#N ", &notes.name, "#C ", stream)?;
    }
    for comment in &notes.comments {
        match comment.strip_prefix(AUTHOR) {
            Some(author) => write_note("#O ", author, "#C ", stream)?,
            None => write_note("#C ", comment, "#C ", stream)?,
        }
    }
    Ok(())
}

/// Writes the name and comments as plaintext's `!` lines.
pub fn write_plaintext(notes: &Notes, stream: &mut Stream) -> Result<()> {
    if !notes.name.is_empty() {
        write_note(&format!("!{PLAINTEXT_NAME} "), &notes.name, "! ", stream)?;
    }
    for comment in &notes.comments {
        let needs_gap = comment.starts_with([' ', '\t']) || comment.starts_with(PLAINTEXT_NAME);
        write_note(if needs_gap { "! " } else { "!" }, comment, "! ", stream)?;
    }
    Ok(())
}

/// Writes `text` on a line that starts with `tag`. A long note continues on lines that start with
/// `next_tag`.
fn write_note(tag: &str, text: &str, next_tag: &str, stream: &mut Stream) -> Result<()> {
    // The text is cleaned again here, because another program may have written the board.
    let text = printable(text);
    let mut tag = tag;
    let mut rest = text.as_str();
    loop {
        let (line, later) = rest.split_at(rest.floor_char_boundary(LONGEST_LINE));
        stream.write(format!("{tag}{line}").trim_end())?;
        stream.write("\n")?;
        if later.is_empty() {
            return Ok(());
        }
        tag = next_tag;
        rest = later;
    }
}
