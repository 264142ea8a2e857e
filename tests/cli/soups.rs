//! `soups`: its rows and its census, and how it goes on from its table.

use std::collections::BTreeMap;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::workspace::{Workspace, signal, stderr, wait_until};

const HEADER: &str = "seed,lifespan,period,population,escaped\n";
/// The settings of soups that take very little time, and of which some do not settle.
const QUICK: &str = "--size 6 --edge grow --max 300";

#[test]
fn the_rows_and_the_census_are_those_of_new_settle_and_census() {
    let dir = Workspace::new();
    for (soup, max) in [("--size 16 --edge grow", 400), ("--size 12x10 --edge klein", 60)] {
        let haul =
            dir.json(&format!("soups --count 4 --seed 5 {soup} --max {max} -o t.csv --force"));
        let mut table = HEADER.to_owned();
        let mut kinds: BTreeMap<String, (u64, Vec<u64>)> = BTreeMap::new();
        let mut unsettled = Vec::new();
        for seed in 5..9 {
            dir.ok(&format!("new a.board {soup} --density 0.5 --seed {seed} --force"));
            let ash = dir.json(&format!("settle a.board --max {max}"));
            let fields = ["lifespan", "period", "population", "escaped"].map(|key| &ash[key]);
            let fields = fields.map(|field| field.to_string().replace("null", ""));
            table += &format!("{seed},{}\n", fields.join(","));
            if ash["lifespan"].is_null() {
                unsettled.push(seed);
                continue;
            }
            for kind in dir.json("census a.board")["objects"].as_array().unwrap() {
                let (count, seeds) = kinds.entry(kind["code"].to_string()).or_default();
                *count += kind["count"].as_u64().unwrap();
                seeds.push(seed);
            }
        }
        assert_eq!(dir.text("t.csv"), table);
        assert_eq!((&haul["soups"], &haul["unsettled"]), (&json!(4), &json!(unsettled.len())));
        assert_eq!(haul["unsettled_seeds"], json!(unsettled));
        let entry =
            |kind: &Value| (kind["code"].to_string(), json!([kind["count"], kind["seeds"]]));
        let found: BTreeMap<_, _> = haul["objects"].as_array().unwrap().iter().map(entry).collect();
        assert_eq!(json!(found), json!(kinds));
    }
}

#[test]
fn the_commonest_objects_have_the_shares_that_catagolue_publishes() {
    let haul = Workspace::new().json("soups --count 300 --size 16 --edge grow");
    let total = haul["total"].as_f64().unwrap();
    // The block is 30.9% of Catagolue's B3/S23/C1 census, and the beehive is rarer by 2^0.9.
    for (name, published) in [("block", 0.309), ("beehive", 0.166)] {
        let mut kinds = haul["objects"].as_array().unwrap().iter();
        let kind = kinds.find(|kind| kind["name"] == name).unwrap();
        let share = kind["count"].as_f64().unwrap() / total;
        assert!((share - published).abs() < 0.025, "{name}: {share}");
        assert_eq!(kind["seeds"].as_array().unwrap().len(), 5);
    }
}

/// Starts a haul that would never end, and waits until it has committed more than `a.csv` had.
fn start_and_wait_for_a_commit(dir: &Workspace) -> Child {
    let checkpoint = || std::fs::read(dir.path("a.csv.resume")).unwrap_or_default();
    let before = checkpoint();
    let mut command = dir.command(&format!("soups --count 1e15 {QUICK} -o a.csv --threads 3"));
    let job = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| checkpoint() != before);
    job
}

#[test]
fn a_stopped_or_killed_haul_ends_as_an_undisturbed_one_on_one_thread() {
    let dir = Workspace::new();
    dir.ok(&format!("soups --count 3 {QUICK} -o a.csv"));

    let job = start_and_wait_for_a_commit(&dir);
    dir.fails(&format!("soups --count 1e15 {QUICK} -o a.csv"), 75, "in use by another job");
    signal(job.id(), "TERM");
    let stopped = job.wait_with_output().unwrap();
    let rows = dir.text("a.csv").lines().count() - 1;
    assert_eq!(stopped.status.code(), Some(75));
    assert!(stderr(&stopped).contains(&format!("cancelled after {rows} of")));
    assert!(stderr(&stopped).contains("run the same command again"));

    let mut job = start_and_wait_for_a_commit(&dir);
    job.kill().unwrap();
    job.wait().unwrap();

    let count = dir.text("a.csv").lines().count() + 20;
    let resumed = dir.json(&format!("soups --count {count} {QUICK} -o a.csv"));
    let undisturbed = dir.json(&format!("soups --count {count} {QUICK} -o b.csv --threads 1"));
    assert_eq!(resumed, undisturbed);
    assert_eq!(dir.text("a.csv"), dir.text("b.csv"));
    assert_eq!(dir.names(), ["a.csv", "a.csv.resume", "b.csv", "b.csv.resume"]);
}

#[test]
fn a_torn_table_or_a_damaged_checkpoint_costs_only_time() {
    let dir = Workspace::new();
    let line = |count| format!("soups --count {count} {QUICK} -o a.csv");
    dir.ok(&line(10));
    let early_checkpoint = dir.read("a.csv.resume");
    let haul = dir.json(&line(20));
    let table = dir.read("a.csv");
    let checkpoint = dir.read("a.csv.resume");
    let torn = &table[..table.len() - 5];
    let mut flipped = checkpoint.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for (rows, state) in [
        (torn, &early_checkpoint[..]),
        (&[torn, &[0; 99]].concat()[..], &early_checkpoint),
        (torn, &checkpoint),
        (&table, &flipped),
        (&table, &[]),
        (&[], &checkpoint),
    ] {
        dir.write("a.csv", rows);
        dir.write("a.csv.resume", state);
        assert_eq!(dir.json(&line(20)), haul);
        assert_eq!(dir.read("a.csv"), table);
        assert_eq!(dir.names(), ["a.csv", "a.csv.resume"]);
    }
}

#[test]
fn a_table_that_other_settings_made_is_neither_continued_nor_lost() {
    let dir = Workspace::new();
    dir.ok("soups --count 5 --size 6 -o a.csv");
    let table = dir.text("a.csv");
    for (flags, words) in [
        ("--count 9 --size 7", "size 6x6, not size 7x7; --force replaces it"),
        ("--count 9 --size 6 --density 0.4", "density 0.5, not density 0.4"),
        ("--count 9 --size 6 --rule B36/S23", "rule B3/S23, not rule B36/S23"),
        ("--count 9 --size 6 --edge torus", "edge dead, not edge torus"),
        ("--count 9 --size 6 --seed 1", "first seed 0, not first seed 1"),
        ("--count 9 --size 6 --max 50", "not a limit of 50 generations"),
        ("--count 4 --size 6", "5 soups, which is more than 4"),
    ] {
        dir.fails(&format!("soups {flags} -o a.csv"), 2, words);
        assert_eq!(dir.text("a.csv"), table);
    }

    // Without its checkpoint, only the rows can tell whose the table is.
    std::fs::remove_file(dir.path("a.csv.resume")).unwrap();
    dir.warns("soups --count 9 --size 7 -o a.csv", "kept as a.csv.old1");
    assert_eq!(dir.text("a.csv.old1"), table);
    assert_eq!(dir.text("a.csv"), dir.ok("soups --count 9 --size 7 -o -"));
    dir.ok("soups --count 5 --size 6 -o a.csv --force");
    assert_eq!(dir.text("a.csv"), table);
}

#[test]
fn what_cannot_work_is_refused_before_any_file_changes() {
    let dir = Workspace::new();
    dir.write("notes.csv", "name,age\n");
    dir.write("b.csv.resume", "my career");
    for (flags, words) in [
        ("-o notes.csv", "is not a table of soups"),
        ("-o b.csv", "is not a checkpoint of soups"),
        ("-o a.npy", "not written under a .npy name"),
        ("-o a.csv.gz", "must be a plain file"),
        ("-o - --json", "both need standard output"),
        ("-o a.csv --density 2", "not between 0 and 1"),
        ("-o a.csv --seed 18446744073709551615", "last seed"),
        ("-o a.csv --rule B03/S23 --edge grow", "the background flashes"),
    ] {
        dir.fails(&format!("soups --count 2 --size 6 {flags}"), 2, words);
    }
    assert_eq!(dir.names(), ["b.csv.resume", "notes.csv"]);
}

#[test]
fn the_summary_lists_the_soups_that_did_not_settle() {
    let dir = Workspace::new();
    let summary = dir.ok("soups --count 2 --size 16 --seed 7 --edge grow --rule B2/S --max 20");
    assert_eq!(
        summary,
        "0 objects of 0 kinds, from 2 soups\n\
         2 soups not settled within 20 generations, and left out of the census: seeds 7 8\n"
    );
}
