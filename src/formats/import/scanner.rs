//! A buffered reader of an input's bytes, with the helpers that parsers need to look ahead and to
//! report errors.
//!
//! Text is handled as bytes, because comments come in any encoding. LF, CRLF and a lone CR all end
//! a line, and no line has to fit in memory.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::fence::Unfenced;
use super::source::InputBytes;
use crate::context::{Monitor, Silent};
use crate::error::{Error, IoContext, Result};

/// The number of bytes of a line that can be looked at in one piece. Lines of cells are streamed,
/// and have no limit.
pub const LINE_LIMIT: usize = 4096;
const BUFFER_BYTES: usize = 1 << 17;

/// Reads an input once from its start, after decompression and text decoding.
pub struct Scanner<'a> {
    source: &'a InputBytes,
    stream: Box<dyn Read + 'a>,
    buffer: Box<[u8]>,
    /// The index in `buffer` of the first unread byte.
    start: usize,
    /// The index in `buffer` just past the last unread byte.
    end: usize,
    /// How many bytes of the input came before the first byte of `buffer`.
    buffer_offset: u64,
    /// Whether `stream` has no more bytes. Some may still be unread in `buffer`.
    at_end: bool,
}

impl<'a> Scanner<'a> {
    /// Starts to read `source`, and reports progress to `monitor`. A byte order mark is dropped,
    /// and UTF-16 that has one becomes UTF-8. All other bytes, such as a binary file's, pass
    /// unchanged.
    pub fn new(source: &'a InputBytes, monitor: &'a dyn Monitor) -> Self {
        let stream = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source.read(monitor));
        Self::of_stream(source, Box::new(Unfenced::new(stream)))
    }

    /// Works like [`new`](Self::new) for a file with no header, whose first cells may look like a
    /// byte order mark. No byte is changed.
    pub fn undecoded(source: &'a InputBytes, monitor: &'a dyn Monitor) -> Self {
        Self::of_stream(source, source.read(monitor))
    }

    /// Starts to read `stream`, which gives the contents of `source`.
    fn of_stream(source: &'a InputBytes, stream: Box<dyn Read + 'a>) -> Self {
        let buffer = vec![0; BUFFER_BYTES].into();
        Self { source, stream, buffer, start: 0, end: 0, buffer_offset: 0, at_end: false }
    }

    /// Returns a second scanner at the start of the same input, for looking ahead. It reports no
    /// progress.
    pub fn restarted(&self) -> Self {
        Self::new(self.source, &Silent)
    }

    /// Says that nothing from here on needs the input to be [restarted](Self::restarted), as an
    /// error with a line number does. A pipe that is read only once then needs no more copying.
    pub fn stop_copying(&self) {
        self.source.stop_copying();
    }

    /// Returns the size of the input as it is stored, or 0 if that is not known yet.
    pub fn stored_bytes(&self) -> u64 {
        self.source.length().unwrap_or(0)
    }

    /// Returns the number of unread bytes of a binary file, if that is known without reading them.
    /// The number means nothing for text that [was decoded](Self::is_decoded).
    pub fn remaining(&self) -> Option<u64> {
        let length = self.source.content_length()?;
        Some(length.saturating_sub(self.offset()))
    }

    /// Returns what messages call the input.
    pub fn name(&self) -> &'a Path {
        self.source.name()
    }

    /// Returns whether the input is an array in a `.npz`.
    pub fn is_in_archive(&self) -> bool {
        self.source.is_in_archive()
    }

    /// Returns whether the input was decoded as text, so that this scanner does not show its true
    /// bytes. Decoding always changes the first byte, because it drops the byte order mark.
    pub fn is_decoded(&self) -> Result<bool> {
        Ok(self.source.start(1)?.first().copied() != self.restarted().peek()?)
    }

    /// Returns the number of bytes that have been consumed.
    pub fn offset(&self) -> u64 {
        self.buffer_offset + self.start as u64
    }

    /// Returns the unread bytes in the buffer, without consuming them. There are at least `count`,
    /// unless the input ends first.
    #[inline]
    pub fn fill(&mut self, count: usize) -> Result<&[u8]> {
        if self.end - self.start < count && !self.at_end {
            self.refill(count)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Moves the unread bytes to the front of the buffer, and reads until there are `count` of them
    /// or the input ends.
    #[cold]
    fn refill(&mut self, count: usize) -> Result<()> {
        debug_assert!(count <= BUFFER_BYTES);
        self.buffer.copy_within(self.start..self.end, 0);
        self.buffer_offset = self.offset();
        self.end -= self.start;
        self.start = 0;
        while self.end < count && !self.at_end {
            let read = self.stream.read(&mut self.buffer[self.end..]);
            let read = read.or_cannot("read", self.source.name())?;
            self.end += read;
            self.at_end = read == 0;
        }
        Ok(())
    }

    /// Moves past `count` bytes that have been looked at.
    #[inline]
    pub fn consume(&mut self, count: usize) {
        debug_assert!(count <= self.end - self.start);
        self.start += count;
    }

    /// Moves past `count` bytes, or to the end if that comes first.
    pub fn skip(&mut self, mut count: u64) -> Result<()> {
        while count > 0 && self.peek()?.is_some() {
            let piece = count.min((self.end - self.start) as u64);
            self.consume(piece as usize);
            count -= piece;
        }
        Ok(())
    }

    /// Returns the next byte without consuming it, or `None` at the end of the input.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.fill(1)?.first().copied())
    }

    /// Moves past `bytes` if they come next, and returns whether they did.
    #[inline]
    pub fn eat(&mut self, bytes: &[u8]) -> Result<bool> {
        let found = self.fill(bytes.len())?.starts_with(bytes);
        self.consume(if found { bytes.len() } else { 0 });
        Ok(found)
    }

    /// Moves past the bytes that pass `test`. Returns the first byte that does not, without
    /// consuming it.
    #[inline]
    pub fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        while let Some(byte) = self.peek()? {
            if !test(byte) {
                return Ok(Some(byte));
            }
            self.consume(1);
        }
        Ok(None)
    }

    /// Returns the next bytes that pass `test`, up to [`LINE_LIMIT`] of them, without consuming
    /// them.
    #[inline]
    pub fn peek_while(&mut self, test: impl Fn(u8) -> bool) -> Result<&[u8]> {
        let bytes = self.fill(LINE_LIMIT)?;
        let length = bytes.iter().take(LINE_LIMIT).take_while(|&&byte| test(byte)).count();
        Ok(&bytes[..length])
    }

    /// Returns the rest of the line, up to [`LINE_LIMIT`] bytes of it, without consuming it.
    #[inline]
    pub fn peek_line(&mut self) -> Result<&[u8]> {
        self.peek_while(|byte| !is_line_end(byte))
    }

    /// Moves past white space and empty lines. Returns the line from there on, without consuming it
    /// and without its trailing blanks, or `None` at the end of the input.
    pub fn next_text(&mut self) -> Result<Option<Vec<u8>>> {
        match self.skip_while(|byte| byte.is_ascii_whitespace())? {
            Some(_) => Ok(Some(self.peek_line()?.trim_ascii_end().to_vec())),
            None => Ok(None),
        }
    }

    /// Skips the lines that start with `comment_mark`, and then works like
    /// [`next_text`](Self::next_text).
    pub fn next_text_after_comments(&mut self, comment_mark: u8) -> Result<Option<Vec<u8>>> {
        while let Some(line) = self.next_text()? {
            if line.first() != Some(&comment_mark) {
                return Ok(Some(line));
            }
            self.skip_line()?;
        }
        Ok(None)
    }

    /// Moves to the start of the next line.
    pub fn skip_line(&mut self) -> Result<()> {
        self.skip_while(|byte| !is_line_end(byte))?;
        self.eat(b"\r")?;
        self.eat(b"\n").map(drop)
    }

    /// Reads what is left of a compressed input, so that the checksum at its end is verified, and
    /// of a pipe, so that its writer does not fail.
    pub fn finish(mut self) -> Result<()> {
        if self.source.is_packed() || self.source.is_pipe() {
            io::copy(&mut self.stream, &mut io::sink()).or_cannot("read", self.source.name())?;
        }
        Ok(())
    }

    /// Returns an error about the file as a whole.
    pub fn file_error(&self, reason: impl Display) -> Error {
        Error::data(self.source.name(), reason)
    }

    /// Returns an error that names the current line.
    pub fn error(&self, reason: impl Display) -> Error {
        self.error_at(self.offset(), reason)
    }

    /// Returns an error that names the line of the byte at `offset`.
    pub fn error_at(&self, offset: u64, reason: impl Display) -> Error {
        match self.line_at(offset) {
            Ok(line) => self.file_error(format_args!("line {line}: {reason}")),
            Err(error) => error,
        }
    }

    /// Returns an error that shows the next character and its place. `expected` says in words what
    /// should have come there.
    pub fn unexpected(&mut self, expected: impl Display) -> Error {
        let found = match self.fill(4).map(|bytes| bytes.utf8_chunks().next()) {
            Ok(None) => return self.error(format_args!("the file ends too soon: {expected}")),
            Ok(Some(chunk)) => match chunk.valid().chars().next() {
                Some(character) => format!("{character:?}"),
                None => format!("byte 0x{:02X}", chunk.invalid()[0]),
            },
            Err(error) => return error,
        };
        match self.locate(self.offset()) {
            Ok((line, character)) => self.file_error(format_args!(
                "line {line}, character {character}: unexpected {found}: {expected}"
            )),
            Err(error) => error,
        }
    }

    /// Returns the line of the byte at `offset`, counted from 1. This reads the input again.
    pub fn line_at(&self, offset: u64) -> Result<u64> {
        Ok(self.locate(offset)?.0)
    }

    /// Returns the line and the character at `offset`, counted from 1. It reads the input again to
    /// find them, so that no parser's inner loop has to count lines.
    fn locate(&self, offset: u64) -> Result<(u64, u64)> {
        let mut again = self.restarted();
        let (mut line, mut character) = (1, 1);
        let mut previous = 0;
        loop {
            let left = offset.saturating_sub(again.offset());
            let bytes = again.fill(1)?;
            let count = left.min(bytes.len() as u64) as usize;
            if count == 0 {
                return Ok((line, character));
            }
            for &byte in &bytes[..count] {
                line += u64::from(byte == b'\r' || byte == b'\n' && previous != b'\r');
                character = if is_line_end(byte) { 1 } else { character + 1 };
                previous = byte;
            }
            again.consume(count);
        }
    }
}

/// Returns whether `byte` is LF or CR, either of which ends a line.
pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Returns whether `byte` is white space within a line.
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Returns what follows `prefix`, if `text` starts with it in upper or lower case.
pub fn strip_prefix<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

/// Parses a value such as a number, which may have white space around it.
pub fn parse<T: FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

/// Makes text from a file fit for a message: short, in quotes, and free of control codes.
pub fn quote(text: &[u8]) -> String {
    const MOST: usize = 40;
    let ellipsis = if text.len() > MOST { "..." } else { "" };
    format!("{:?}{ellipsis}", String::from_utf8_lossy(&text[..text.len().min(MOST)]))
}
