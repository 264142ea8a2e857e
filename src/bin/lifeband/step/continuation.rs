//! The command line that continues a stopped job.

use std::ffi::OsString;

use crate::text::shell_word;

/// Returns `arguments` as a line for a shell. `-n` would count again from wherever the board has
/// come, so it is left out, and `--to` is added if there is a `target`.
pub fn line(mut arguments: impl Iterator<Item = OsString>, target: Option<u64>) -> String {
    let mut words = Vec::new();
    while let Some(argument) = arguments.next().filter(|argument| argument != "--") {
        // `-q` is the only short flag that can come before `n` in a group such as `-qn`.
        let bytes = argument.as_encoded_bytes();
        let count = bytes
            .strip_prefix(b"--generations")
            .or(bytes.strip_prefix(b"-n"))
            .or(bytes.strip_prefix(b"-qn"));
        match count {
            None => words.push(argument),
            Some(value) => {
                if bytes.starts_with(b"-q") {
                    words.push("-q".into());
                }
                if value.is_empty() {
                    arguments.next();
                }
            }
        }
    }
    if let Some(target) = target {
        words.extend(["--to".into(), target.to_string().into()]);
    }
    let operands: Vec<_> = arguments.collect();
    if !operands.is_empty() {
        words.extend(["--".into()].into_iter().chain(operands));
    }
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_becomes_a_target_however_it_was_written() {
        let continued = |words: &[&str]| line(words.iter().map(OsString::from), Some(9));
        for count in [
            &["-n", "5"][..],
            &["-n5"],
            &["-n=5"],
            &["--generations", "5"],
            &["--generations=5"],
            &[],
        ] {
            assert_eq!(
                continued(&[&["lifeband", "step", "it's"], count].concat()),
                r"lifeband step 'it'\''s' --to 9"
            );
        }
        assert_eq!(
            continued(&["step", "-qn", "5", "--", "-n.board"]),
            "step -q --to 9 -- -n.board"
        );
    }
}
