//! What a damaged page costs: `salvage`, mending, and `place` over a block that is lost.

use serde_json::Value;

use crate::layout::{PAGE, SLOTS, first_node};
use crate::workspace::{Workspace, stderr};

/// Makes `good.board`, with notes and four blocks: two short ones that are dense, one that is
/// packed and one that is held in the index.
fn small_board() -> (Workspace, Vec<u8>) {
    let dir = Workspace::new();
    dir.write("glider.rle", "#N Glider\nx = 3, y = 3\n3o$o$bo!");
    dir.ok("convert glider.rle good.board --size 1920x1064 --at 5,5");
    dir.ok("new dense.board --size 1920x40 --density 0.5");
    dir.ok("new thin.board --size 200x200 --density 0.1");
    dir.ok("place good.board dense.board --at 0,1024");
    dir.ok("place good.board thin.board --at 1000,100");
    dir.ok("convert good.board good.board --force");
    let bytes = dir.read("good.board");
    (dir, bytes)
}

fn with_junk(board: &[u8], page: usize) -> Vec<u8> {
    let mut bytes = board.to_vec();
    fastrand::Rng::with_seed(page as u64).fill(&mut bytes[page * PAGE..][..PAGE]);
    bytes
}

/// Salvages `bytes`, checks that the copy is `good.board` but for what it names, and returns that.
#[track_caller]
fn salvage(dir: &Workspace, bytes: &[u8]) -> Vec<[i64; 4]> {
    dir.write("bad.board", bytes);
    let output = dir.run("salvage bad.board out.board --force --json");
    let message = stderr(&output);
    let mut json: Value = serde_json::from_slice(&output.stdout).expect(&message);
    let lost = json.as_object_mut().unwrap().remove("lost").unwrap();
    let lost: Vec<[i64; 4]> = serde_json::from_value(lost).unwrap();
    assert_eq!(output.status.code(), Some(i32::from(!lost.is_empty())), "{message}");
    assert_eq!(json, dir.json("info out.board"));
    assert!(lost.is_sorted_by_key(|&[x, y, ..]| (y, x)), "{lost:?}");
    assert!(dir.read("bad.board") == bytes);

    dir.write("expected.board", dir.read("good.board"));
    for [x, y, width, height] in &lost {
        assert!(message.contains(&format!("{x},{y},{width},{height} is lost")), "{message}");
        dir.write("blank.rle", format!("x = {width}, y = {height}\n!"));
        dir.ok(&format!("place expected.board blank.rle --at {x},{y} --mode copy"));
    }
    dir.ok("diff out.board expected.board");
    lost
}

/// The block that is lost with each page.
fn owners(dir: &Workspace, good: &[u8]) -> Vec<Option<[i64; 4]>> {
    let owner = |page| {
        let lost = salvage(dir, &with_junk(good, page));
        assert!(lost.len() <= 1, "page {page}: {lost:?}");
        assert!(dir.ok("convert out.board - --rect 0,0,9,9").starts_with("#N Glider\n"));
        lost.first().copied()
    };
    (0..good.len() / PAGE).map(owner).collect()
}

#[test]
fn junk_over_a_page_or_a_cut_loses_only_the_blocks_that_were_there() {
    let (dir, good) = small_board();
    let owners = owners(&dir, &good);
    let blocks_from = |page: usize| {
        let mut blocks: Vec<_> = owners[page..].iter().flatten().copied().collect();
        blocks.sort_by_key(|&[x, y, ..]| (y, x));
        blocks.dedup();
        blocks
    };
    let stored = [[960, 0, 960, 1024], [0, 1024, 960, 40], [960, 1024, 960, 40]];
    assert_eq!(blocks_from(0), stored);
    assert!(owners.iter().flatten().count() <= 8, "{owners:?}");

    // A cut within the records at the front takes the index, and with it every block.
    let first_cells = owners.iter().position(Option::is_some).unwrap();
    for page in SLOTS[0] + 1..owners.len() {
        let lost = salvage(&dir, &good[..page * PAGE]);
        if page >= first_cells || lost.len() > 1 {
            assert_eq!(lost, blocks_from(page), "cut at page {page}");
        } else {
            assert_eq!(lost, [[0, 5, 1920, 1059]], "cut at page {page}");
        }
    }
    let last = owners.iter().rposition(Option::is_some).unwrap();
    assert_eq!(salvage(&dir, &good[..last * PAGE + 1]), blocks_from(last));
}

#[test]
fn a_cut_after_a_large_edit_spares_the_index() {
    let dir = Workspace::new();
    let cells = (0..15).flat_map(|row| (0..20).map(move |column| (column * 960, row * 1024)));
    let cells = cells.flat_map(|(x, y)| (0..200).map(move |at| format!("{} {}\n", x + at, y + at)));
    dir.write("a.lif", format!("#Life 1.06\n{}", cells.collect::<String>()));
    dir.ok("new good.board --size 1 --edge grow");
    dir.ok("place good.board a.lif --at 0,0");
    // Each block takes one page, and the last page holds nothing.
    let bytes = dir.read("good.board");
    assert_eq!(salvage(&dir, &bytes[..bytes.len() - 21 * PAGE]).len(), 20);
    assert_eq!(dir.json("info out.board")["population"], 280 * 200);
}

#[test]
fn losses_come_in_reading_order_however_many_threads_find_them() {
    let dir = Workspace::new();
    let cells = (0..30).flat_map(|row| (0..20).map(move |column| (column * 960, row * 1024)));
    let cells = cells.flat_map(|(x, y)| (0..200).map(move |at| format!("{} {}\n", x + at, y + at)));
    dir.write("a.lif", format!("#Life 1.06\n{}", cells.collect::<String>()));
    dir.ok("convert a.lif a.board");
    let bytes = dir.read("a.board");
    dir.write("a.board", &bytes[..bytes.len() - 501 * PAGE]);
    let output = dir.run("salvage a.board out.board --json --threads 4");
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    let lost: Vec<[i64; 4]> = serde_json::from_value(json["lost"].clone()).unwrap();
    assert!((450..=500).contains(&lost.len()), "{}", lost.len());
    assert_eq!(json["population"], (600 - lost.len()) * 200);
    assert!(lost.is_sorted_by_key(|&[x, y, ..]| (y, x)));
}

#[test]
fn a_damaged_header_or_record_is_mended_by_the_next_job() {
    let (dir, good) = small_board();
    dir.ok("step good.board -n 2 -o expected.board");
    let records = first_node(&good) / PAGE;
    for page in [0].into_iter().chain(SLOTS).chain(records..records + 4) {
        dir.write("a.board", with_junk(&good, page));
        dir.warns("verify a.board", "damaged");
        dir.ok("diff a.board good.board");
        dir.ok("step a.board --to 0");
        assert_eq!(stderr(&dir.run("verify a.board")), "", "page {page}");
        dir.ok("step a.board --to 2");
        dir.ok("diff a.board expected.board");
    }
}

#[test]
fn a_copy_placed_over_a_damaged_block_mends_the_board() {
    let dir = Workspace::new();
    dir.ok("new good.board --size 1000x1100 --density 0.5 --threads 1");
    let good = dir.read("good.board");
    let bad = with_junk(&good, good.len() / PAGE / 2);
    assert_eq!(salvage(&dir, &bad), [[0, 0, 960, 1024]]);
    dir.ok("convert good.board part.pbm --rect 0,0,960,1000");
    dir.ok("convert good.board whole.pbm --rect 0,0,960,1024");
    // These would keep some of the block's cells, which nobody knows.
    dir.fails("place bad.board part.pbm --at 0,0 --mode copy", 65, "0,0,960,1024");
    dir.fails("place bad.board whole.pbm --at 0,0", 65, "0,0,960,1024");
    dir.ok("place bad.board whole.pbm --at 0,0 --mode copy");
    dir.ok("verify bad.board");
    dir.ok("diff bad.board good.board");
}

#[test]
fn salvage_replaces_nothing_unasked_and_writes_only_boards() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 100 --density 0.5");
    dir.write("a.rle", "o!");
    assert!(dir.ok("salvage a.board b.board").ends_with("nothing was lost\n"));
    for (line, code, words) in [
        ("a.board b.board", 2, "--force"),
        ("a.board a.board", 2, "--force"),
        ("a.board c.rle", 2, "writes a board"),
        ("a.board -", 2, "plain file"),
        ("- c.board", 2, "file name"),
        ("a.rle c.board", 65, "not a lifeband board"),
        ("missing.board c.board", 74, "missing.board"),
    ] {
        dir.fails(&format!("salvage {line}"), code, words);
    }
    dir.ok("salvage a.board a.board --force");
    dir.ok("diff a.board b.board");
    assert_eq!(dir.names(), ["a.board", "a.rle", "b.board"]);
}
