//! Works out from a picture's first rows which symbols it is drawn with, and how.

use super::rows::{is_cell, is_move};
use super::symbols::{
    SYMBOL_SEPARATORS, drawn_row, is_dead, is_live, is_prose, is_symbol, only_symbol,
    usual_spelling,
};
use crate::error::Result;
use crate::formats::import::{
    LINE_LIMIT, LineKind, RowSyntax, Scanner, SizeLine, TITLE_LINES, end_line, is_fence,
    is_line_end, lines_ahead,
};

/// The number of lines that are looked at, from the first that may be a row.
const SAMPLED_LINES: usize = 64;
/// The symbols with which people also underline a title, or part two pictures.
const RULING_SYMBOLS: [char; 4] = ['-', '_', '#', '*'];

/// How one picture is drawn.
#[derive(Clone, Copy)]
pub struct PictureStyle {
    /// The usual spelling of a live cell.
    pub live: char,
    /// The symbol for a dead cell, which may be a space.
    pub dead: char,
    /// Whether blanks or commas stand between the cells.
    pub is_spaced: bool,
    /// Whether the first rows are equally long, so that a row of another length is out of place.
    pub is_rectangular: bool,
    /// Whether the symbols all come in pairs, as when a terminal draws each cell two wide.
    pub may_be_doubled: bool,
}

impl PictureStyle {
    /// Works out the style of the file's first picture, without consuming anything.
    pub fn of_file(scanner: &Scanner) -> Result<Self> {
        let mut ahead = scanner.restarted();
        let mut titles = 0;
        while ahead.peek()?.is_some() && titles <= TITLE_LINES {
            let line = ahead.peek_line()?;
            let text = line.trim_ascii();
            let is_comment = matches!(text, [] | [b'!' | b'#', ..]);
            if drawn_row(line).is_some() || line.len() == LINE_LIMIT && !is_comment {
                break;
            }
            titles += usize::from(!is_comment);
            end_line(&mut ahead)?;
        }
        // A long first row that starts with only one symbol does not show the pair.
        let first_row = drawn_row(ahead.peek_line()?);
        let passes_long_lines = first_row.is_some_and(|row| only_symbol(&row).is_some());
        let lines = lines_ahead(&ahead, SAMPLED_LINES, passes_long_lines)?;
        Self::of_lines(&lines).map_err(|reason| scanner.file_error(reason))
    }

    /// Works out the style from the rows among `lines`. The error says in words what is unclear.
    fn of_lines(lines: &[Vec<u8>]) -> Result<Self, String> {
        let all_rows: Vec<Vec<char>> = lines.iter().filter_map(|line| drawn_row(line)).collect();
        let mut rows: Vec<&[char]> = all_rows.iter().map(Vec::as_slice).collect();
        if !rows.iter().all(|row| is_ruling(row)) {
            rows.retain(|row| !is_ruling(row));
        }
        let live = commonest(&rows, is_live).or(commonest(&all_rows, is_live)).unwrap_or('O');
        let visible_dead = commonest(&rows, is_dead);
        let has_blank_cells = visible_dead.is_none() && has_blank_cells(&all_rows, live)?;
        let dead = match visible_dead {
            Some(dead) => dead,
            None if has_blank_cells => ' ',
            None => {
                check_one_spelling(&rows)?;
                commonest(&all_rows, is_dead).unwrap_or('.')
            }
        };
        let symbol_count = |row: &[char]| row.iter().filter(|&&it| is_symbol(it)).count();
        let wide_row = rows.iter().rfind(|row| symbol_count(row) > 1 && row[0] != '#');
        let wide_row = wide_row.or(rows.iter().find(|row| symbol_count(row) > 1));
        let is_spaced = !has_blank_cells
            && wide_row.is_some_and(|row| {
                !row.windows(2).any(|two| is_symbol(two[0]) && is_symbol(two[1]))
            });
        let first_block: Vec<_> = lines.iter().map_while(|line| drawn_row(line)).collect();
        let is_rectangular = !has_blank_cells
            && first_block.windows(2).all(|two| symbol_count(&two[0]) == symbol_count(&two[1]));
        let is_in_pairs = |row: &&[char]| row.chunks(2).all(|two| matches!(two, [a, b] if a == b));
        let may_be_doubled = live == '█' && rows.iter().all(is_in_pairs);
        Ok(Self { live, dead, is_spaced, is_rectangular, may_be_doubled })
    }

    /// Returns whether this is the style of a `.cells` file.
    pub fn is_standard(&self) -> bool {
        self.live == 'O' && self.dead == '.' && !self.is_spaced
    }

    /// Returns whether `symbol` is a live cell or a dead one, or `None` if it is neither.
    #[inline]
    pub fn is_alive(&self, symbol: char) -> Option<bool> {
        let is_alive = usual_spelling(symbol) == self.live;
        (is_alive || symbol == self.dead).then_some(is_alive)
    }

    /// Returns whether `text`, which starts with `#`, is a comment and not a row.
    fn is_hash_comment(&self, text: &[u8]) -> bool {
        match drawn_row(text) {
            Some(_) if self.live == '#' => false,
            // The line looks like a row of `#`, but this picture has another live symbol. Unless it
            // is one symbol repeated or starts like a comment, it counts as a row, and is refused.
            Some(row) => only_symbol(&row).is_some() || text.starts_with(b"# ") && !self.is_spaced,
            None => {
                let is_tagged = matches!(text, [b'#', b'A'..=b'Z', b' ', ..]);
                self.live != '#' || is_tagged || is_prose(&text[1..])
            }
        }
    }
}

impl RowSyntax for PictureStyle {
    #[inline]
    fn starts_row(&self, start: &[u8]) -> bool {
        let mut line = start.iter().take_while(|&&byte| !is_line_end(byte));
        let is_own = |&byte: &u8| byte.is_ascii() && self.is_alive(byte.into()).is_some();
        start.first().is_some_and(|first| *first != b' ' && is_own(first)) && line.all(is_own)
    }

    fn kind_of(&self, line: &[u8], _: bool) -> LineKind {
        let text = line.trim_ascii();
        let is_foreign_ruling = || {
            let row = drawn_row(text).filter(|row| is_ruling(row));
            row.is_some_and(|row| self.is_alive(row[0]).is_none())
        };
        match text {
            [] if line.len() < LINE_LIMIT => LineKind::Blank,
            [] => LineKind::Row,
            [b'!', ..] if text.starts_with(b"!Name:") => LineKind::BoardStart,
            [b'!', ..] => LineKind::Comment,
            [b'#', ..] if self.is_hash_comment(text) => LineKind::Comment,
            _ if text.iter().all(|&byte| is_cell(byte)) && self.is_standard() => LineKind::Row,
            _ if is_move(text) => LineKind::Row,
            _ if is_fence(text) || SizeLine::parse(text).is_some() => LineKind::BoardStart,
            _ if is_prose(text) || is_foreign_ruling() => LineKind::Title,
            _ => LineKind::Row,
        }
    }

    fn width_of(&self, row: &[u8]) -> Option<u64> {
        if !self.is_rectangular || self.is_standard() || row.len() == LINE_LIMIT {
            return None;
        }
        Some(drawn_row(row)?.into_iter().filter(|&symbol| is_symbol(symbol)).count() as u64)
    }
}

/// Returns whether `row` could be a line that is ruled across the page, and not cells.
fn is_ruling(row: &[char]) -> bool {
    RULING_SYMBOLS.contains(&row[0]) && row.iter().all(|&symbol| symbol == row[0])
}

/// Returns the symbol that passes `test` and is in the most `rows`. Of equals, the first wins.
fn commonest(rows: &[impl AsRef<[char]>], test: fn(char) -> bool) -> Option<char> {
    let mut counts: Vec<(char, usize)> = Vec::new();
    for row in rows {
        let mut symbols: Vec<char> = Vec::new();
        for symbol in row.as_ref().iter().map(|&symbol| usual_spelling(symbol)) {
            if !symbols.contains(&symbol) {
                symbols.push(symbol);
            }
        }
        for symbol in symbols.into_iter().filter(|&symbol| test(symbol)) {
            match counts.iter_mut().find(|(counted, _)| *counted == symbol) {
                Some((_, count)) => *count += 1,
                None => counts.push((symbol, 1)),
            }
        }
    }
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(symbol, _)| symbol)
}

/// Returns whether blanks are the dead cells of `rows`, which have no other symbol for those. The
/// error says in words why that is unclear.
fn has_blank_cells(rows: &[Vec<char>], live: char) -> Result<bool, String> {
    let is_own = |row: &&Vec<char>| row.iter().any(|&symbol| usual_spelling(symbol) == live);
    let rows: Vec<&Vec<char>> = rows.iter().filter(is_own).collect();
    let indent_of = |row: &[char]| row.iter().take_while(|&&it| it == ' ').count();
    let has_separators =
        rows.iter().any(|row| row.iter().any(|it| SYMBOL_SEPARATORS[1..].contains(it)));
    if has_separators {
        return Ok(false);
    }
    if !rows.iter().any(|row| row[indent_of(row)..].contains(&' ')) {
        // A selection that is copied often starts after the first line's indent.
        let indents: Vec<usize> = rows.iter().map(|row| indent_of(row)).collect();
        let is_even = |indents: &[usize]| indents.windows(2).all(|two| two[0] == two[1]);
        return Ok(!is_even(indents.strip_prefix(&[0]).unwrap_or(&indents)));
    }
    let has_cell_at = |parity: usize| {
        rows.iter().any(|row| row.iter().skip(parity).step_by(2).any(|&it| it != ' '))
    };
    if has_cell_at(0) && has_cell_at(1) {
        return Ok(true);
    }
    Err("it is unclear whether the blanks in its picture are dead cells or stand between cells; \
         write . for each dead cell"
        .into())
}

/// Refuses `rows`, which have no dead cell, if they spell a live one in two ways. One of those is
/// then likely to be meant as dead.
fn check_one_spelling(rows: &[&[char]]) -> Result<(), String> {
    let mut symbols = rows.iter().copied().flatten().filter(|&&symbol| is_live(symbol));
    let first = symbols.next();
    match (first, symbols.find(|&symbol| Some(symbol) != first)) {
        (Some(first), Some(other)) => Err(format!(
            "it is unclear which of {first:?} and {other:?} is alive; write . for a dead cell"
        )),
        _ => Ok(()),
    }
}
