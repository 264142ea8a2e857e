//! `show`, `render`, `diff`, `census` and `completions`.

mod census;
mod density;
mod diff;
mod memory;
mod render;
mod show;

use crate::workspace::Workspace;

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!\n";

/// A directory that holds `glider.rle`.
fn with_glider() -> Workspace {
    let dir = Workspace::new();
    dir.write("glider.rle", GLIDER);
    dir
}

/// That directory, with one glider on a million-square board in `vast.board`.
fn with_vast_board() -> Workspace {
    let dir = with_glider();
    dir.ok("new vast.board --size 1000000");
    dir.ok("place vast.board glider.rle --at 750100,250100");
    dir
}

#[test]
fn every_shell_gets_a_script_that_knows_the_commands() {
    let dir = Workspace::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = dir.ok(&format!("completions {shell}"));
        assert!(script.contains("census") && script.contains("two-bit"), "{shell}");
    }
    dir.fails("completions cmd", 2, "bash");
}

#[test]
fn a_rectangle_that_misses_the_board_is_a_mistake() {
    let dir = Workspace::new();
    dir.ok("new dead.board --size 20 --density 0.5");
    dir.ok("new torus.board --size 20 --density 0.5 --edge torus");
    for command in ["show {}", "census {}", "render {} out.png"] {
        let on = |board, rect| format!("{} --rect {rect}", command.replace("{}", board));
        dir.fails(
            &on("dead.board", "20,0,5,5"),
            2,
            "dead.board: the rectangle 20,0,5,5 lies outside",
        );
        dir.fails(&on("torus.board", "0,0,21,5"), 2, "is larger than the board, which is 20x20");
        assert_eq!(dir.names(), ["dead.board", "torus.board"]);
        dir.warns(
            &on("dead.board", "-1,0,5,5"),
            "warning: dead.board: the rectangle -1,0,5,5 reaches",
        );
    }
    dir.fails("diff dead.board torus.board --rect -9,0,9,9", 2, "lies outside both");
}

#[test]
fn damage_is_reported_unless_the_rectangle_avoids_it() {
    let dir = Workspace::new();
    dir.ok("new good.board --size 3000x500 --density 0.5 --threads 1");
    let mut bytes = dir.read("good.board");
    // With one thread, the last live byte in the file belongs to the rightmost block.
    *bytes.iter_mut().rfind(|byte| **byte != 0).unwrap() ^= 1;
    dir.write("bad.board", bytes);
    for line in ["show", "census", "diff good.board"].map(|command| format!("{command} bad.board"))
    {
        dir.fails(&line, 65, "are damaged");
        dir.ok(&format!("{line} --rect 0,0,500,500"));
    }
    dir.fails("render bad.board out.png", 65, "are damaged");
    assert_eq!(dir.names(), ["bad.board", "good.board"]);
    dir.ok("render bad.board out.png --rect 0,0,500,500");
}

#[test]
fn every_name_for_standard_output_gets_the_data_alone() {
    let dir = with_glider();
    dir.write("cell.rle", "o!");
    for command in ["convert glider.rle", "render glider.rle", "diff glider.rle cell.rle -o"] {
        let expected = dir.run(&format!("{command} -")).stdout;
        for name in ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"] {
            let file = std::fs::File::create(dir.path("out")).unwrap();
            dir.command(&format!("{command} {name}")).stdout(file).output().unwrap();
            assert_eq!(dir.read("out"), expected, "{command} {name}");
        }
    }
}

#[test]
fn standard_input_is_called_by_that_name() {
    assert!(Workspace::new().pipe("show -", GLIDER).stdout.starts_with(b"standard input: "));
}
