//! `new`, `info` and `verify`, and what they say of files that are not sound boards.

use crate::workspace::Workspace;

#[test]
fn a_soup_has_about_its_density() {
    let dir = Workspace::new();
    for (density, expected) in [(0.0, 0), (0.03, 60_000), (0.5, 1_000_000), (1.0, 2_000_000)] {
        let made = dir.json(&format!("new a.board --size 1000x2000 --density {density} --force"));
        let population = made["population"].as_i64().unwrap();
        assert!((population - expected).abs() <= expected.min(2_000_000 - expected) / 50, "{made}");
        assert_eq!(dir.json("info a.board"), made);
        assert_eq!(dir.json("verify a.board")["ok"], true);
    }
    assert_eq!(dir.names(), ["a.board"]);
}
