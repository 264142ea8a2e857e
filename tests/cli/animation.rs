//! `step --animate`, and the pictures that it shares with PNG snapshots.

use std::io::Cursor;
use std::process::Stdio;

use crate::workspace::{Workspace, signal, stderr, wait_until};

/// A decoded picture or animation. Each frame is its pixels' indices into the palette.
struct Decoded {
    size: (u32, u32),
    palette: Vec<u8>,
    frames: Vec<Vec<u8>>,
    milliseconds: u32,
}

fn decode(dir: &Workspace, name: &str) -> Decoded {
    let bytes = dir.read(name);
    if bytes.starts_with(b"GIF") { decode_gif(&bytes) } else { decode_png(&bytes) }
}

fn decode_gif(bytes: &[u8]) -> Decoded {
    let mut decoder = gif::Decoder::new(bytes).unwrap();
    let mut frames = Vec::new();
    let mut milliseconds = 0;
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        frames.push(frame.buffer.to_vec());
        milliseconds = u32::from(frame.delay) * 10;
    }
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let size = (decoder.width().into(), decoder.height().into());
    Decoded { size, palette: decoder.global_palette().unwrap().into(), frames, milliseconds }
}

fn decode_png(bytes: &[u8]) -> Decoded {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let control = reader.info().animation_control;
    assert!(control.is_none_or(|control| control.num_plays == 0));
    let mut frame = vec![0; reader.output_buffer_size().unwrap()];
    let next = |_| reader.next_frame(&mut frame).map(|_| frame.clone()).unwrap();
    let frames = (0..control.map_or(1, |control| control.num_frames)).map(next).collect();
    let info = reader.info();
    let delay = |it: png::FrameControl| u32::from(it.delay_num) * 1000 / u32::from(it.delay_den);
    let palette = info.palette.as_deref().unwrap().into();
    let milliseconds = info.frame_control.map_or(0, delay);
    Decoded { size: info.size(), palette, frames, milliseconds }
}

/// Checks that the frames of `name` are what `render` with `flags` draws of `input` at
/// `generations`.
#[track_caller]
fn assert_shows(dir: &Workspace, name: &str, input: &str, generations: &[u64], flags: &str) {
    let film = decode(dir, name);
    assert_eq!(film.frames.len(), generations.len(), "{name}");
    for (frame, generation) in film.frames.iter().zip(generations) {
        dir.ok(&format!("step {input} --to {generation} -o then.rle"));
        dir.ok(&format!("render then.rle then.png {flags}"));
        let still = decode(dir, "then.png");
        assert!(film.size == still.size && film.palette.starts_with(&still.palette), "{name}");
        assert!(*frame == still.frames[0], "{name} at generation {generation}");
    }
}

#[test]
fn frames_show_ages_and_hold_life_that_spreads_by_the_range_of_its_rule() {
    let dir = Workspace::new();
    dir.write("cell.rle", "x = 1, y = 1, rule = R3,C4,M0,S48..48,B1..9,NM\nA!");
    // Life reaches 6 cells, its births 3 more, and the view has a dead ring around those.
    let view = "--rect -10,-10,21,21";
    for (name, flags) in [("a.gif", "--width 21"), ("a.png", "--width 21 --two-bit")] {
        dir.ok(&format!("step cell.rle -n 2 -o out.rle --animate {name} {flags}"));
        assert_shows(&dir, name, "cell.rle", &[0, 1, 2], &format!("{view} {flags}"));
    }
    let mut shades = decode(&dir, "a.gif").frames.remove(2);
    shades.sort_unstable();
    shades.dedup();
    assert_eq!(shades.len(), 4);
}

#[test]
fn each_frame_is_what_render_draws_from_the_first_generation_to_the_last() {
    let dir = Workspace::new();
    dir.ok("new soup.board --size 700x500 --density 0.4 --edge torus");
    dir.ok("step soup.board -n 3");
    for flags in ["", "--width 33", "--rect -20,-9,50,30 --width 170 --two-bit"] {
        for name in ["a.gif", "new/a.png"] {
            let line = "step soup.board --to 11 -o out.rle --snapshot-every 5 --frame-delay 40ms";
            dir.ok(&format!("{line} --animate {name} {flags}"));
            assert_shows(&dir, name, "soup.board", &[3, 5, 10, 11], flags);
            assert_eq!(decode(&dir, name).milliseconds, 40);
        }
    }
}

#[test]
fn the_view_on_the_infinite_plane_stands_still_and_holds_a_fast_ship() {
    let dir = Workspace::new();
    dir.write("ship.rle", "bo2bo$o4b$o3bo$4o!");
    dir.ok("convert ship.rle ship.mc");
    dir.write("ship.rle", dir.ok("convert ship.mc -"));
    let corner = dir.json("info ship.rle")["bbox"].clone();
    let [x, y] = [0, 1].map(|at| corner[at].as_i64().unwrap() - 2);
    // It flies 50 cells to the left, which is twice as far as a glider would.
    let flags = format!("--rect {},{y},59,8 --width 118 --two-bit", x - 50);
    for input in ["ship.rle", "ship.mc --engine hashlife"] {
        let line = format!("step {input} -n 100 --snapshot-every 40 --width 118 --two-bit");
        let report = dir.json(&format!("{line} --animate a.gif --snapshot both/{{gen}}.png"));
        assert_eq!(report["animation"]["rect"], serde_json::json!([x - 50, y, 59, 8]));
        assert_eq!(report["animation"]["frames"], 4);
        assert_shows(&dir, "a.gif", "ship.rle", &[0, 40, 80, 100], &flags);
        assert_shows(&dir, "both/80.png", "ship.rle", &[80], &flags);
        dir.ok(&format!("{line} --snapshot g{{gen}}/alone.png"));
        assert_eq!(dir.read("g80/alone.png"), dir.read("both/80.png"));
    }
}

#[test]
fn snapshots_of_a_long_job_hold_life_at_the_speed_of_light() {
    let dir = Workspace::new();
    // This ship of Seeds flies up by one cell in each generation.
    dir.write("ship.rle", "#CXRLE Pos=0,0\nx = 4, y = 2, rule = B2/S\nb2o$o2bo!");
    let line = "step ship.rle -n 20000 --snapshot-every 20000";
    dir.ok(&format!("{line} --snapshot far{{gen}}.png --width 100"));
    let reach = "--rect -20002,-20002,40008,40006 --width 100";
    assert_shows(&dir, "far20000.png", "ship.rle", &[20000], reach);
    assert!(decode(&dir, "far20000.png").frames[0].iter().any(|&shade| shade != 0));

    dir.ok(&format!("{line} --snapshot fit{{gen}}.png --fit --width 8"));
    assert_shows(&dir, "fit20000.png", "ship.rle", &[20000], "--rect -2,-20002,8,20006 --width 8");
}

#[test]
fn a_retry_keeps_the_view_of_its_snapshots() {
    for route in ["ship.board", "ship.rle -o out.board --fit"] {
        let dir = Workspace::new();
        dir.write("ship.rle", "bo2bo$o4b$o3bo$4o!");
        dir.ok("convert ship.rle ship.board");
        let flags = "--to 120 --snapshot-every 40";
        dir.ok(&format!("step ship.rle {flags} --snapshot whole{{gen}}.png"));

        // A file in the place of a folder ends the first try with the board at generation 80.
        let line = format!("step {route} {flags} --snapshot {{gen}}/g.png");
        dir.write("80", "");
        dir.fails(&line, 74, "the last commit stands, at generation 80");
        std::fs::remove_file(dir.path("80")).unwrap();
        dir.ok(&line);
        for generation in [0, 40, 80, 120] {
            let whole = dir.read(&format!("whole{generation}.png"));
            assert!(dir.read(&format!("{generation}/g.png")) == whole, "{route}: {generation}");
        }
    }
}

#[test]
fn an_edit_makes_the_board_forget_its_view() {
    let dir = Workspace::new();
    dir.ok("convert xs4_33 a.board");
    let line = "step a.board --to 0 --snapshot {gen}.png";
    dir.ok(line);
    dir.ok("place a.board xs4_33 --at 50,0");
    dir.ok(line);
    assert_shows(&dir, "0.png", "a.board", &[0], "--rect -2,-2,56,6");
}

#[test]
fn a_board_that_settles_or_is_empty_ends_its_animation() {
    let dir = Workspace::new();
    let line = "step xp2_7 -n 900 --until-stable --snapshot-every 7 --animate a.png --width 20";
    let report = dir.json(line);
    assert!(report["generation"].as_u64().unwrap() < 900);
    assert_eq!(report["animation"]["frames"], decode(&dir, "a.png").frames.len());
    dir.ok("step xs0_0 -n 0 --animate a.gif");
    assert_eq!(decode(&dir, "a.gif").frames.len(), 1);
}

#[test]
fn a_signal_leaves_an_animation_of_what_was_done() {
    let dir = Workspace::new();
    dir.ok("new soup.board --size 200 --density 0.4 --edge torus");
    for (name, output) in [("a.png", "out.rle"), ("a.gif", "out.board")] {
        let line = format!(
            "step soup.board -n 90000 -o {output} --animate {name} --width 50 \
             --snapshot {name}-{{gen}}/g.png"
        );
        let child = dir.command(&line).stderr(Stdio::piped()).spawn().unwrap();
        wait_until(|| dir.path(&format!("{name}-2/g.png")).exists());
        assert!(!dir.path(name).exists());
        signal(child.id(), "TERM");
        let ended = child.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(75));
        let frames = decode(&dir, name).frames;
        let words = format!("{name} ends at generation {}", frames.len() - 1);
        assert!(stderr(&ended).contains(&words), "{}", stderr(&ended));
        assert!(frames[2] == decode(&dir, &format!("{name}-2/g.png")).frames[0]);
    }
}

#[test]
fn a_resumed_job_loses_no_earlier_frames() {
    let dir = Workspace::new();
    let job = "step xq4_153 -o out.board --animate a.gif";
    let flags = "--rect -5,-5,10,10";
    dir.ok(&format!("{job} {flags} --to 2"));
    dir.warns(&format!("{job} {flags} --to 2"), "a.gif: left as it is");
    dir.warns(&format!("{job} {flags} --to 4"), "kept as a.gif.old1");
    assert_shows(&dir, "a.gif.old1", "xq4_153", &[0, 1, 2], flags);
    assert_shows(&dir, "a.gif", "xq4_153", &[2, 3, 4], flags);
    dir.warns(&format!("{job} {flags} --to 5 --force"), "kept as a.gif.old2");
}

#[test]
fn what_cannot_be_made_is_refused_before_anything_is_written() {
    let dir = Workspace::new();
    dir.ok("new b.board --size 10x100 --density 0.4");
    dir.write("board.gif", dir.read("b.board"));
    dir.write("input.png", "3o!");
    let before = (dir.names(), dir.read("b.board"));
    for (flags, words) in [
        ("b.board --animate a.mp4", "must end in .gif, .png"),
        ("b.board --animate a.gif --width 7000", "70000 pixels is too long for a GIF"),
        ("b.board --animate a.gif --width 7000 --dry-run", "too long for a GIF"),
        ("b.board --animate a.gif --rect 500,500,5,5 --dry-run", "lies outside the board"),
        ("xp2_7 --animate d/a.gif --width 65535 -n 0 -o out.board", "too long for a GIF"),
        ("b.board --animate a.png -n 5000000", "every 5000 generations would"),
        ("b.board --animate a.gif --frame-delay 5ms", "from 20ms to 60s"),
        ("b.board --animate a.gif --rect 10,0,5,5 -o out.board", "lies outside"),
        ("b.board --animate a.gif --engine hashlife", "only the infinite plane"),
        ("b.board --animate board.gif", "is a board"),
        ("input.png --animate input.png --force", "own file"),
        ("b.board --animate 1.png --snapshot {gen}.png", "own file"),
        ("b.board --snapshot {gen}.rle --width 5", "are for --animate and snapshots to .png"),
        ("b.board --snapshot {gen}.jpg", ".pbm, .pgm, .npy"),
    ] {
        dir.fails(&format!("step {flags}"), 2, words);
        assert!((dir.names(), dir.read("b.board")) == before, "{flags}");
    }
    dir.ok("step b.board --animate d/a.gif --dry-run");
    assert_eq!(dir.names(), before.0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_frame_may_be_larger_than_the_memory() {
    let dir = Workspace::new();
    for name in ["a.gif", "a.png"] {
        let line = format!("step xs4_33 -n 0 --animate {name} --width 6000 --memory 16M");
        assert!(dir.peak_mebibytes(&line) <= 32, "{name}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn two_bit_frames_on_many_threads_keep_to_the_budget() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 13000 --density 0.4 --edge torus");
    let line = "step a.board -n 300 --snapshot-every 60 --animate a.gif --two-bit";
    let peak = dir.peak_mebibytes(&format!("{line} --memory 64M --threads 16"));
    assert!(peak <= 64 + 16, "{peak} MiB");
}
