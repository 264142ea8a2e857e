//! Takes a pattern out of its Markdown fence, so that no format's reader has to know of fences.

use std::io::{self, Read};

use super::detect::starts_pattern;
use super::is_line_end;

/// The number of bytes at the start of a file in which a fence must open.
const SEARCHED_BYTES: usize = 1 << 14;
/// The number of bytes at the start of a line that show whether it is a fence.
const FENCE_BYTES: usize = 256;

/// Reads a file with its Markdown prose and fences left out. Their line ends are kept, so that
/// messages name the right lines. A file whose pattern is not in a fence passes unchanged.
///
/// Later fenced blocks are kept with their opening fences, so that a second pattern is noticed.
pub struct Unfenced<R> {
    source: R,
    /// Bytes that were read from `source`. Those from `start` on have not been passed on.
    ahead: Vec<u8>,
    start: usize,
    place: MarkdownPlace,
    is_at_line_start: bool,
    /// Whether the text of the current line is passed on.
    is_line_kept: bool,
}

/// Where the next line lies in the file.
#[derive(Clone, Copy, PartialEq)]
enum MarkdownPlace {
    /// Nothing has been read yet.
    Start,
    /// The file is not Markdown.
    PlainFile,
    /// The line is above the pattern's block, whose opening fence is at this index of `ahead`.
    AboveFence(usize),
    InBlock,
    BelowBlock,
}

impl<R: Read> Unfenced<R> {
    /// Starts to read `source`, which must already be decoded.
    pub fn new(source: R) -> Self {
        Self {
            source,
            ahead: Vec::new(),
            start: 0,
            place: MarkdownPlace::Start,
            is_at_line_start: true,
            is_line_kept: false,
        }
    }

    /// Appends the next bytes of the source to `ahead`.
    fn read_ahead(&mut self) -> io::Result<()> {
        self.source.by_ref().take(SEARCHED_BYTES as u64).read_to_end(&mut self.ahead).map(drop)
    }

    /// Decides whether the line that starts here is kept, and where the next one lies.
    fn begin_line(&mut self) {
        let line = self.ahead[self.start..].split(|&byte| is_line_end(byte)).next();
        let is_fence = line.is_some_and(is_fence);
        (self.is_line_kept, self.place) = match self.place {
            MarkdownPlace::AboveFence(at) if at == self.start => (false, MarkdownPlace::InBlock),
            MarkdownPlace::InBlock if is_fence => (false, MarkdownPlace::BelowBlock),
            MarkdownPlace::BelowBlock if is_fence => (true, MarkdownPlace::InBlock),
            place => (place == MarkdownPlace::InBlock, place),
        };
    }

    /// Fills `buffer` with what is kept of a Markdown file, and returns the number of bytes.
    fn read_markdown(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = 0;
        while count < buffer.len() {
            let is_above = matches!(self.place, MarkdownPlace::AboveFence(_));
            if self.ahead.len() - self.start < FENCE_BYTES && !is_above {
                self.ahead.drain(..self.start);
                self.start = 0;
                self.read_ahead()?;
            }
            let Some(&byte) = self.ahead.get(self.start) else { break };
            if self.is_at_line_start {
                self.begin_line();
            }
            self.start += 1;
            self.is_at_line_start = is_line_end(byte);
            if self.is_line_kept || is_line_end(byte) {
                buffer[count] = byte;
                count += 1;
            }
        }
        Ok(count)
    }
}

impl<R: Read> Read for Unfenced<R> {
    /// Reads the next bytes that are kept.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.place == MarkdownPlace::Start {
            self.read_ahead()?;
            let fence = fence_of_pattern(&self.ahead);
            self.place = fence.map_or(MarkdownPlace::PlainFile, MarkdownPlace::AboveFence);
        }
        if self.place != MarkdownPlace::PlainFile {
            return self.read_markdown(buffer);
        }
        if self.start == self.ahead.len() {
            return self.source.read(buffer);
        }
        let count = (&self.ahead[self.start..]).read(buffer)?;
        self.start += count;
        Ok(count)
    }
}

/// Returns whether `line` opens or closes a fenced block.
pub fn is_fence(line: &[u8]) -> bool {
    let text = line.trim_ascii_start();
    let Some(mark @ (b'`' | b'~')) = text.first() else { return false };
    let length = text.iter().take_while(|&byte| byte == mark).count();
    length >= 3 && !text[length..].contains(mark)
}

/// Returns where the fence above the first pattern in `text` starts, or `None` if that pattern is
/// not in a fenced block. If no line shows a pattern, the first block is taken to hold it.
fn fence_of_pattern(text: &[u8]) -> Option<usize> {
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let lines = || text.split_inclusive(|&byte| is_line_end(byte));
    if text.iter().any(is_binary) || !lines().any(is_fence) {
        return None;
    }
    let mut first_fence = None;
    let mut open_fence = None;
    let mut offset = 0;
    for line in lines() {
        if is_fence(line) {
            open_fence = if open_fence.is_some() { None } else { Some(offset) };
            first_fence = first_fence.or(open_fence);
        } else if starts_pattern(line.trim_ascii()) {
            return open_fence;
        }
        offset += line.len();
    }
    first_fence
}
