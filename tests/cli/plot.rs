//! `lifeband plot`.

use std::io::Write;

use serde_json::json;

use crate::workspace::{Workspace, stderr};

/// A file as a job writes it, with a zero in each direction.
const STATS: &str = "generation,population,births\n0,900,40\n1,500,30\n10,80,7\n1000,12,0\n";

/// Returns the points of each line of data in `svg`, which are the lines that are not grey.
fn lines_in(svg: &str) -> Vec<Vec<(i32, i32)>> {
    let drawn = svg.lines().filter(|element| element.contains(r#"stroke-width="6" points="#));
    let points_of = |element: &str| {
        let list = element.split("points=\"").nth(1).unwrap().split('"').next().unwrap();
        let pairs = list.split_whitespace().map(|pair| pair.split_once(',').unwrap());
        pairs.map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).collect()
    };
    drawn.map(points_of).collect()
}

#[test]
fn a_jobs_file_is_drawn_with_the_chosen_columns_and_axes() {
    let dir = Workspace::new();
    dir.write("a.rle", "b2o$2o$bo!");
    dir.ok("step a.rle -n 100 --stats a.csv --stats-every log --stats-columns births,bbox");
    let columns = ["population", "births", "x", "y", "width", "height"];
    assert_eq!(
        dir.json("plot a.csv a.svg"),
        json!({ "columns": columns, "rows": 19, "first_generation": 0, "last_generation": 100 })
    );
    assert_eq!(lines_in(&dir.text("a.svg")).len(), 6);
    assert_eq!(dir.json("plot a.csv a.svg --columns Births,bbox")["columns"], json!(columns[1..]));

    // On a logarithmic axis, generations 1, 10 and 100 are equally far apart, and 0 comes first.
    let line = &lines_in(&dir.ok("plot a.csv - --columns population --log x"))[0];
    let [zero, one, ten, hundred] = [0, 1, 8, 18].map(|row| line[row].0);
    assert!(zero < one && (hundred - 2 * ten + one).abs() <= 1, "{line:?}");

    dir.warns("plot a.csv a.svg --log y", "a logarithmic axis cannot show; leaving it out");
    assert_eq!(lines_in(&dir.text("a.svg")).len(), 4);
    dir.fails("plot a.csv a.svg --log y --columns x", 2, "the column x is -");
    dir.fails("plot a.csv a.svg --columns deaths", 2, "it has population, births, x");
}

#[test]
fn generations_that_were_not_recorded_break_the_line() {
    let dir = Workspace::new();
    dir.write("a.csv", "generation,population\n0,9\n10,8\n20,7\n500,6\n510,5\n");
    let lengths: Vec<_> = lines_in(&dir.ok("plot a.csv -")).iter().map(Vec::len).collect();
    assert_eq!(lengths, [3, 2]);
}

#[test]
fn a_file_is_read_as_people_save_it() {
    let dir = Workspace::new();
    dir.write("a.csv", STATS);
    let expected = dir.ok("plot a.csv - --log xy");
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzipped.write_all(STATS.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{STATS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", STATS.replace('\n', "\r\n")),
        STATS.replace(',', ";").to_uppercase(),
        STATS.replace(',', "  "),
        STATS.replace('\n', ",remark\n# a comment\n"),
        format!("Soup 7, by generation\n\n{STATS},,\n\n"),
        STATS.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        STATS.replace("1000,12", "1E+03,12.0"),
        STATS.trim_end().into(),
        format!("{STATS}2000,1"),
        format!("{STATS}2000,11,"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([gzipped.finish().unwrap(), utf16])
    {
        let output = dir.pipe("plot - - --log xy", bytes.clone());
        assert!(output.stdout == expected.as_bytes(), "{}", String::from_utf8_lossy(&bytes));
    }

    dir.write("a.csv", "generation,population\n0,4000\n1,39");
    let output = dir.run("plot a.csv a.svg");
    assert!(stderr(&output).contains("line 3 has no line end, and is left out"));
    assert_eq!(lines_in(&dir.text("a.svg"))[0].len(), 1);
}

#[test]
fn a_bad_file_or_name_is_refused_and_nothing_is_lost() {
    let dir = Workspace::new();
    for (text, words) in [
        ("", "it is not a file of statistics"),
        ("0,1\n1,0\n", "it is not a file of statistics"),
        ("generation,population\n", "no rows"),
        ("generation,population\n0,5\n1,ten\n", "line 3: \"ten\" in the column population"),
        ("generation,population\n0,nan\n", "line 2"),
        ("generation,population\n#N/A,5\n", "is not a generation"),
        ("generation;population\n0;1.000\n", "not a plain whole number"),
        ("generation,population\n0,1,000\n", "line 2: the row has more fields"),
        ("generation,population\n0\n1,5\n", "line 2: the row ends"),
        ("generation,population\n7,5\n0,5\n", "line 3: generation 0 comes after 7"),
    ] {
        dir.write("a.csv", text);
        dir.fails("plot a.csv a.svg", 65, words);
    }
    dir.write("a.csv", STATS);
    dir.fails("plot a.csv a.png", 2, "must end in .svg");
    assert_eq!(dir.names(), ["a.csv"]);

    dir.write("drawing.svg", "<svg/>");
    dir.fails("plot a.csv drawing.svg", 2, "--force replaces it");
    dir.ok("plot a.csv drawing.svg --force");
    dir.ok("plot a.csv drawing.svg");
}

#[test]
fn a_long_file_keeps_its_one_peak_in_a_small_picture() {
    let dir = Workspace::new();
    let row =
        |at: u64| format!("{},{}\n", u64::MAX - 50_000 + at, if at == 20_000 { 9 } else { 5 });
    let rows: String = (0..=50_000).map(row).collect();
    dir.write("a.csv", format!("generation,population\n{rows}"));
    let line = &lines_in(&dir.ok("plot a.csv - --log xy"))[0];
    assert!(line.len() < 5000);
    let (first, last) = (line[0], line[line.len() - 1]);
    let peaks: Vec<_> = line.iter().filter(|point| point.1 != first.1).collect();
    assert_eq!(peaks.len(), 1);
    assert!((peaks[0].0 - (first.0 + (last.0 - first.0) * 2 / 5)).abs() <= 1);
}
