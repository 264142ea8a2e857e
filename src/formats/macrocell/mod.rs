//! Golly's macrocell format: a quadtree whose equal squares are written once.
//!
//! ```text
//! [M2]
//! #R B3/S23
//! .*$..*$***$     node 1: a leaf of 8 by 8 cells
//! 4 1 0 0 1       node 2: a square of side 2^4, from its four quarters; 0 is empty
//! ```
//!
//! A tiny file can describe a vast area, so each node is measured as it is read, and nothing is
//! expanded until the whole is known to fit.

mod node;
mod store;

use self::node::{Node, TILE_LEVEL};
use self::store::NodeStore;
use super::import::{Forecast, Heading, Scanner, Sink, is_blank, parse, quote, strip_prefix};
use crate::board::Span;
use crate::error::Result;
use crate::geometry::{Point, Rect};

const LEAF_LEVEL: u32 = 3;
/// The side of the largest square is the range of coordinates.
const MAX_LEVEL: u32 = 60;
/// The most tiles with live cells: as many as fill a board of a million squared.
const MAX_TILES: u64 = 1 << 28;
/// About the least that a tile takes on disk.
const TILE_DISK_BYTES: u64 = 8;

pub fn read(scanner: &mut Scanner, sink: &mut Sink) -> Result<Heading> {
    if scanner.next_text()?.is_none_or(|line| strip_prefix(&line, "[M2]").is_none()) {
        return Err(scanner.unexpected("a macrocell file starts with [M2]"));
    }
    scanner.skip_line()?;
    let (mut heading, mut nodes) = (Heading::default(), NodeStore::new(sink.context()));
    let mut root = Node::default();
    while let Some(line) = scanner.next_text()? {
        if strip_prefix(&line, "#FRAME").is_some() {
            return Err(scanner.error("timelines are not supported; save one generation"));
        } else if let Some(rule) = value_of("#R", &line, Heading::is_rule) {
            heading.read_rule(rule, scanner, sink)?;
        } else if let Some(generation) = value_of("#G", &line, is_number) {
            heading.read_generation(generation, scanner)?;
        } else if line.starts_with(b"#") {
            heading.notes.read_tagged(scanner)?;
        } else {
            root = match line[0] {
                b'.' | b'*' | b'$' => parse_leaf(&line, scanner)?,
                _ => parse_branch(&line, &mut nodes, scanner)?,
            };
            nodes.push(&root)?;
        }
        scanner.skip_line()?;
    }
    if nodes.unused() > 1 {
        let warning = "some nodes are not part of the last one, so the file may be cut off";
        heading.warnings.push(warning.into());
    }

    // Golly's y runs upwards, which leaves the root one row lower than symmetry suggests.
    let half = (1 << root.level) / 2;
    let corner = heading.locate(Point::new(-half, 1 - half));
    let area = root.bounds.shifted(corner.x, corner.y);
    let wanted = sink.wanted(area).unwrap_or_default();
    let most_tiles = (wanted.width / 64 + 2).saturating_mul(wanted.height / 64 + 2);
    let tiles = root.tiles.min(most_tiles);
    if tiles > MAX_TILES {
        return Err(scanner.file_error(format_args!(
            "the pattern is too large to expand: it spans {} and has live cells in more than 2^28 \
             squares of 64x64; `lifeband convert --rect` takes a part of it",
            area.size()
        )));
    }
    let bytes = (tiles * TILE_DISK_BYTES).min(wanted.width.saturating_mul(wanted.height) / 8);
    sink.expect(&heading, Forecast { area, bytes })?;
    expand(&root, corner, &mut nodes, sink)?;
    Ok(heading)
}

/// What follows `tag`. With no blank between them it may be a comment, and must pass `is_value`.
fn value_of<'a>(tag: &str, line: &'a [u8], is_value: fn(&[u8]) -> bool) -> Option<&'a [u8]> {
    let text = strip_prefix(line, tag)?;
    (is_blank(*text.first()?) || is_value(text)).then_some(text.trim_ascii_start())
}

fn is_number(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

fn parse_leaf(line: &[u8], scanner: &Scanner) -> Result<Node> {
    let (mut x, mut y, mut cells) = (0, 0, 0);
    for &byte in line {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 8 && y < 8 => {
                cells |= u64::from(byte == b'*') << (y * 8 + x);
                x += 1;
            }
            _ => {
                return Err(scanner.error(format_args!(
                    "{} is not a leaf: expected up to 8 rows of up to 8 . and *, each ending in $",
                    quote(line)
                )));
            }
        }
    }
    Ok(Node::leaf(cells))
}

fn parse_branch(line: &[u8], nodes: &mut NodeStore, scanner: &Scanner) -> Result<Node> {
    let fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    let numbers: Option<Vec<u32>> = fields.map(parse).collect();
    let Some(&[level, nw, ne, sw, se]) = numbers.as_deref() else {
        let line = quote(line);
        return Err(scanner.error(format_args!("{line} is not a node: expected five numbers")));
    };
    if level == 1 {
        return Err(scanner.error("multi-state files are not supported; save it from Golly as RLE"));
    }
    if level <= LEAF_LEVEL || level > MAX_LEVEL {
        return Err(scanner.error(format_args!(
            "a node cannot be of level {level}: the least is 4 and the limit is {MAX_LEVEL}"
        )));
    }
    let mut node = Node::branch(level, [nw, ne, sw, se]);
    for (number, offset) in node.quarters() {
        let Some(quarter) = nodes.refer_to(number)?.filter(|quarter| quarter.level == level - 1)
        else {
            let cause = format!("node {number} is not an earlier node of level {}", level - 1);
            return Err(scanner.error(cause));
        };
        node.include(&quarter, offset);
    }
    Ok(node)
}

/// Gives `sink` the cells that it wants of a node whose top-left is at `corner`.
fn expand(node: &Node, corner: Point, nodes: &mut NodeStore, sink: &mut Sink) -> Result<()> {
    if sink.wanted(node.bounds.shifted(corner.x, corner.y)).is_none() {
        return Ok(());
    }
    if node.level > TILE_LEVEL {
        return nodes.for_each_quarter(node, corner, |quarter, corner, nodes| {
            expand(quarter, corner, nodes, sink)
        });
    }
    let mut tile = [0; 64];
    draw(node, Point::default(), nodes, &mut tile)?;
    let Rect { y: top, height, .. } = node.bounds;
    (0..).zip(tile).skip(top as usize).take(height as usize).try_for_each(|(y, row)| {
        sink.add(Span::new(Point::new(corner.x, corner.y + y), &row.to_le_bytes(), 64))
    })
}

fn draw(node: &Node, corner: Point, nodes: &mut NodeStore, tile: &mut [u64; 64]) -> Result<()> {
    if node.level > LEAF_LEVEL {
        return nodes.for_each_quarter(node, corner, |quarter, corner, nodes| {
            draw(quarter, corner, nodes, tile)
        });
    }
    for (row, cells) in tile[corner.y as usize..].iter_mut().zip(node.leaf_rows()) {
        *row |= u64::from(cells) << corner.x;
    }
    Ok(())
}
