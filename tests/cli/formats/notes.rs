//! A pattern's name and comments.

use crate::workspace::{Workspace, stderr};

const NOTES: &str = "#N Blinker\n#O John Conway\n#C The smallest oscillator.\n#C\n#C   Indented.\n";

/// The `#` lines of the RLE that a file becomes.
fn notes_of(file: impl AsRef<[u8]>) -> String {
    let dir = Workspace::new();
    dir.write("file", file);
    dir.ok("convert file a.board --at 0,0");
    let rle = dir.ok("convert a.board -");
    rle.split_inclusive('\n').filter(|line| line.starts_with('#')).collect()
}

#[test]
fn every_format_with_comments_gives_them_up() {
    for (file, expected) in [
        ("#N A\n#c b\nx = 1, y = 1\n#C c\no\n#C d\n!\nprose", "#N A\n#C b\n#C c\n#C d\n"),
        ("#N A\n#N B\n# c\n#\n#Created\n#P 0 0\n#r 23/3\no!", "#N A\n#C B\n#C c\n#C\n#C Created\n"),
        ("!Name: A\r\n!Author: B\r\n! c\r\nO\r\n!d\r\n", "#N A\n#O B\n#C c\n#C d\n"),
        ("#Life 1.05\n#D a\n#N\n#P 0 0\n*\n#D b\n", "#C a\n#C b\n"),
        ("#Life 1.06\n#D a\n0 0\n", "#C a\n"),
        ("[M2] (golly)\n#R B3/S23\n#N A\n#C b\n*$\n", "#N A\n#C b\n"),
    ] {
        assert_eq!(notes_of(file), expected, "{file}");
    }
}

#[test]
fn notes_survive_every_command_that_carries_the_pattern() {
    let dir = Workspace::new();
    dir.write("a.rle", format!("{NOTES}x = 3, y = 1\n3o!"));
    dir.write("other.rle", "#N Other\no!");
    for line in [
        "convert a.rle a.board",
        "step a.board -n 2 --snapshot s{gen}.rle",
        "place a.board other.rle --at 50,50",
        "step a.board --to 4 -o b.board --snapshot s{gen}.board",
        "step a.board --to 3 --snapshot p{gen}.cells --rect 0,0,9,9",
        "step a.rle --to 4 -o c.board --rule B36/S23",
        "convert b.board d.board --size 200 --edge torus",
        "convert d.board e.cells --rect 0,0,9,9",
    ] {
        dir.ok(line);
    }
    for name in dir.names().iter().filter(|name| *name != "other.rle") {
        let rle = dir.ok(&format!("convert {name} - --output-format rle"));
        assert!(rle.contains(&format!("{NOTES}x = ")), "{name}: {rle}");
    }
    assert!(dir.ok("step a.rle").starts_with(&format!("#CXRLE Pos=1,-1 Gen=1\n{NOTES}x = ")));
    let plaintext =
        "!Name: Blinker\n!Author: John Conway\n!The smallest oscillator.\n!\n!   Indented.\n";
    assert_eq!(dir.ok("convert a.rle - --output-format cells"), format!("{plaintext}OOO\n"));
}

#[test]
fn bytes_that_are_not_utf_8_are_replaced_and_control_codes_become_blanks() {
    let file = b"#N Caf\xE9\n#C \xC3\xA9\x1b[2J\0a\x85b\xE2\x80\xA8c\td\x0c\nx = 1, y = 1\no!";
    assert_eq!(notes_of(file), "#N Caf\u{FFFD}\n#C \u{e9} [2J a\u{FFFD}b c\td\n");
}

#[test]
fn no_comment_is_read_back_as_anything_else() {
    let dir = Workspace::new();
    let long = "3o$".repeat(10_000);
    let comments = [
        "XRLE Pos=5,5 Gen=9",
        "#CXRLE Pos=5,5 Gen=9",
        "rule = B36/S23",
        "#r 23/36",
        "Author: rule = B2/S",
        "x = 9, y = 9",
        "#P 4 4",
        "#Life 1.05",
        " Name: not the name",
        "OOO",
        &long,
    ];
    dir.write("a.cells", comments.map(|comment| format!("!{comment}\n")).concat() + "O.O\n");
    dir.write("bare.cells", "O.O\n");
    for (from, to) in [("a.cells", "b.rle"), ("b.rle", "c.cells"), ("c.cells", "d.rle")] {
        assert_eq!(stderr(&dir.run(&format!("convert {from} {to}"))), "");
        assert_eq!(dir.json(&format!("info {to}")), dir.json("info bare.cells"));
        assert!(dir.text(to).lines().all(|line| line.len() < 4096));
    }
    let rle = dir.text("b.rle");
    assert_eq!(rle, dir.text("d.rle"));
    let is_note = |line: &&str| line.starts_with("#C ") || line.starts_with("#O ");
    let rest: Vec<_> = rle.lines().skip_while(is_note).collect();
    assert_eq!(rest, ["x = 3, y = 1, rule = B3/S23", "obo!"]);
    assert!(rle.replace("\n#C ", "").contains(&long));
}

#[test]
fn endless_comments_are_cut_short_with_a_warning() {
    let dir = Workspace::new();
    for comments in [
        "#C\n".repeat(1 << 20),
        "#C é and so on and so on\n".repeat(50_000),
        format!("#C {}\n", "é".repeat(1 << 20)),
    ] {
        dir.write("a.rle", format!("#N A\n{comments}x = 1, y = 1\no!"));
        let message = stderr(&dir.run("convert a.rle b.rle"));
        assert_eq!(message.matches("comments are cut short").count(), 1, "{message}");
        let kept = dir.text("b.rle");
        assert!(kept.starts_with("#N A\n#C") && kept.ends_with("\no!\n"));
        assert!((64 << 10..320 << 10).contains(&kept.len()), "{}", kept.len());
        assert!(dir.peak_mebibytes("info a.rle --memory 16M") <= 32);
    }
}
