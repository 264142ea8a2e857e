//! Imports run one way: each folder of `src/` uses only those below it in the architecture's table.

use std::fs;
use std::path::{Path, PathBuf};

/// Returns the library's folders from the top down, as `docs/architecture.md` lists them.
fn layers() -> Vec<String> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Folder |"));
    let rows = table.take_while(|line| line.starts_with('|'));
    let folders = rows.filter_map(|row| row.strip_prefix("| `")?.split_once("/` |"));
    let names = folders.map(|(name, _)| name.to_owned());
    names.filter(|name| name != "bin/lifeband").collect()
}

/// Returns the Rust files under `folder`. Tests are left out, because they may use any layer.
fn product_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        if stem.ends_with("tests") || stem == "mutations" {
            continue;
        }
        if path.is_dir() {
            files.extend(product_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// Returns the first name of each path that starts with `crate::`, outside comments and unit tests.
fn names_used(file: &Path) -> Vec<String> {
    let source = fs::read_to_string(file).unwrap();
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = product.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    let first_name = |path: &str| path.chars().take_while(char::is_ascii_alphabetic).collect();
    paths.map(first_name).collect()
}

#[test]
fn the_table_lists_every_folder() {
    let layers = layers();
    for entry in fs::read_dir("src").unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let is_outside_the_layers = ["lib.rs", "bin", "testing"].contains(&name.as_str());
        assert!(is_outside_the_layers || layers.contains(&name), "src/{name} is not in the table");
    }
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let layers = layers();
    let mut faults = Vec::new();
    for (depth, layer) in layers.iter().enumerate() {
        for file in product_files(&Path::new("src").join(layer)) {
            for name in names_used(&file) {
                // Only the viewer lies above the public names at the crate's root.
                let is_allowed =
                    layer == "viewer" || layers[depth..].contains(&name) || name == "testing";
                if !is_allowed {
                    faults.push(format!("{} uses crate::{name}", file.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn pictures_and_formats_never_use_the_engine() {
    for layer in ["src/render", "src/formats"] {
        for file in product_files(Path::new(layer)) {
            assert!(!names_used(&file).contains(&"engine".into()), "{}", file.display());
        }
    }
}
