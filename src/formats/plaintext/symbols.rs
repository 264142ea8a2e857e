//! The characters that people draw cells with.

/// The characters that stand for a live cell. They are the ones with more ink.
const LIVE_SYMBOLS: &str = "Oo*#Xx@+█▓■▪◼◾⬛●⬤•◉⚫🟩🟦🟥🟨🟧🟪";
/// The characters that stand for a dead cell.
const DEAD_SYMBOLS: &str = ".-_·∙⋅░□▫◻◽⬜○◯◦⚪☐";
/// The characters that may stand between two cells.
pub const SYMBOL_SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];
/// The invisible characters that choose whether a symbol is drawn as an emoji.
pub const VARIATION_SELECTORS: [char; 2] = ['\u{FE0E}', '\u{FE0F}'];

/// Returns whether `symbol` stands for a live cell in some picture.
pub fn is_live(symbol: char) -> bool {
    LIVE_SYMBOLS.contains(symbol)
}

/// Returns whether `symbol` stands for a dead cell in some picture.
pub fn is_dead(symbol: char) -> bool {
    DEAD_SYMBOLS.contains(symbol)
}

/// Returns whether `character` stands for a cell of either kind.
pub fn is_symbol(character: char) -> bool {
    is_live(character) || is_dead(character)
}

/// Returns the usual spelling of `symbol`. One picture may mix the spellings of a symbol.
pub fn usual_spelling(symbol: char) -> char {
    match symbol {
        'o' | '*' => 'O',
        'x' => 'X',
        _ => symbol,
    }
}

/// Returns the characters of `line` if it has symbols, and otherwise only separators. Quotes are
/// left out.
pub fn drawn_row(line: &[u8]) -> Option<Vec<char>> {
    let text = match str::from_utf8(line) {
        Ok(text) => text,
        // A long line may have been cut in the middle of a character.
        Err(error) if error.error_len().is_none() && error.valid_up_to() > 0 => {
            str::from_utf8(&line[..error.valid_up_to()]).ok()?
        }
        Err(_) => return None,
    };
    let is_kept = |it: &char| *it != '"' && !VARIATION_SELECTORS.contains(it);
    let visible = || text.trim_end().chars().filter(is_kept);
    let is_drawn = visible().all(|it| is_symbol(it) || SYMBOL_SEPARATORS.contains(&it));
    (is_drawn && visible().any(is_symbol)).then(|| visible().collect())
}

/// Returns the symbol that `row` repeats, if it has no other.
pub fn only_symbol(row: &[char]) -> Option<char> {
    let mut symbols = row.iter().copied().filter(|&character| is_symbol(character));
    let first = symbols.next()?;
    symbols.all(|symbol| symbol == first).then_some(first)
}

/// Returns whether `text` is words, and not a row with a mistyped cell.
pub fn is_prose(text: &[u8]) -> bool {
    if text.contains(&0) {
        return false;
    }
    let is_word = |three: &[u8]| {
        let mut letters = three.iter().filter(|&&letter| !is_symbol(letter.into()));
        let first = letters.next();
        three.iter().all(u8::is_ascii_alphabetic) && letters.any(|letter| Some(letter) != first)
    };
    text.windows(3).any(is_word) || !String::from_utf8_lossy(text).chars().any(is_symbol)
}
