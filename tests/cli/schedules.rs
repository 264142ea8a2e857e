//! `--stats-every` with `log` or a list.

use crate::workspace::{Workspace, stderr};

/// Returns the generations that have a row in the file `name`.
fn generations(dir: &Workspace, name: &str) -> Vec<u64> {
    let generation = |row: &str| row.split(',').next().unwrap().parse().unwrap();
    dir.text(name).lines().skip(1).map(generation).collect()
}

#[test]
fn log_has_rows_at_both_ends_and_a_later_job_continues_them() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 100 --density 0.4 --edge torus");
    dir.ok("step a.board --to 7");
    for target in [45, 45, 90] {
        let flags = "--stats a.csv --stats-every log --stats-columns deaths";
        assert_eq!(stderr(&dir.run(&format!("step a.board --to {target} {flags}"))), "");
    }
    assert_eq!(generations(&dir, "a.csv"), [7, 8, 10, 13, 16, 20, 25, 32, 40, 45, 50, 63, 80, 90]);
}

#[test]
fn log_has_a_row_where_a_stable_board_ends_the_job() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 40 --density 0.4");
    for columns in ["", "--stats-columns births,active,bbox"] {
        let job = format!("step a.board --to 1e5 --until-stable -o b.rle {columns} --force");
        dir.ok(&format!("{job} --stats all.csv"));
        let end =
            dir.json(&format!("{job} --stats log.csv --stats-every log"))["generation"].take();
        assert_eq!(generations(&dir, "log.csv").pop(), end.as_u64());
        let all = dir.text("all.csv");
        assert!(dir.text("log.csv").lines().all(|row| all.lines().any(|known| known == row)));
    }
}

#[test]
fn a_list_names_its_rows_and_costs_no_commits() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 100 --density 0.4 --edge torus");
    dir.fails("step a.board --stats a.csv --stats-every 1,000", 2, "write 1000 for an interval");
    let flags = "--stats a.csv --stats-every 100,1,10,2^60,1e15";
    assert_eq!(dir.json(&format!("step a.board --to 60 {flags}"))["passes"], 1);
    assert_eq!(stderr(&dir.run(&format!("step a.board --to 150 {flags}"))), "");
    assert_eq!(generations(&dir, "a.csv"), [1, 10, 100]);
}

#[test]
fn a_list_that_the_board_has_passed_gets_a_warning() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 100 --density 0.4 --edge torus");
    dir.ok("step a.board --to 200");
    let output = dir.run("step a.board -n 100 --stats a.csv --stats-every 1,10,100");
    assert!(stderr(&output).contains("it gets no rows"));
}

#[test]
fn hashlife_measures_a_gun_far_beyond_what_can_be_expanded() {
    let dir = Workspace::new();
    dir.write("gun.rle", include_str!("../../data/gosper-gun.rle"));
    let flags = "--stats a.csv --stats-columns births,deaths,active,bbox";
    dir.ok(&format!("step gun.rle -n 3e12 -o a.mc {flags} --stats-every 3000,6000,3e12"));
    let numbers = |row: &str| row.split(',').map(|text| text.parse().unwrap()).collect();
    let rows: Vec<Vec<i64>> = dir.text("a.csv").lines().skip(1).map(numbers).collect();
    // Each 3000 generations add the same hundred gliders, so every column grows evenly.
    let extrapolated =
        |column: usize| rows[0][column] + (rows[1][column] - rows[0][column]) * (1_000_000_000 - 1);
    assert_eq!(rows[2], (0..9).map(extrapolated).collect::<Vec<_>>());
    assert_eq!(rows[2][1], 36 + 500_000_000_000);
}
