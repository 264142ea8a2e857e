//! Reads a macrocell file.

use super::read_states;
use crate::cells::{Point, Rect};
use crate::error::{Cause, Result};
use crate::formats::import::{
    CellSink, ExpectedCells, FileStates, Heading, Scanner, is_blank, parse, quote, strip_prefix,
};
use crate::hashlife::quadtree::{LEAF_LEVEL, MAX_LEVEL, Node, NodeStore, Quadtree, TILE_LEVEL};
use crate::rule::Rule;
use crate::store::Span;

/// What the smallest nodes of a file are.
#[derive(Clone, Copy, PartialEq)]
enum NodeKind {
    /// They are leaves of 8 by 8 cells, as in a two-state file.
    Leaves,
    /// They are of level 1, but their states are only dead and alive, perhaps with marks. The nodes
    /// of levels 1 and 2 are kept as *fragments*: leaves of that level, with their cells at the
    /// top-left. The nodes of level 3 become true leaves.
    Fragments,
    /// They are of level 1, and hold the states of a multi-state rule.
    States,
}

/// Reads a macrocell file. `sink` gets the whole tree if it can keep one, and otherwise the cells
/// that it wants.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    if scanner.next_text()?.is_none_or(|line| strip_prefix(&line, "[M2]").is_none()) {
        return Err(scanner.unexpected("a macrocell file starts with [M2]"));
    }
    scanner.skip_line()?;
    let mut heading = Heading::default();
    let mut nodes = NodeStore::new(sink.context());
    let mut states = sink.states(&heading);
    let mut kind = NodeKind::Leaves;
    while let Some(line) = scanner.next_text()? {
        if strip_prefix(&line, "[M2]").is_some() {
            return Err(Heading::second_pattern(scanner));
        } else if strip_prefix(&line, "#FRAME").is_some() {
            return Err(scanner.error("timelines are not supported; save one generation"));
        } else if let Some(rule) = value_of("#R", &line, Heading::is_rule) {
            heading.read_rule(rule, scanner, sink)?;
            let earlier = std::mem::replace(&mut states, sink.states(&heading));
            let has_same_states =
                (earlier.rule.states(), earlier.marks) == (states.rule.states(), states.marks);
            if kind == NodeKind::States && !has_same_states {
                let reason =
                    format!("the rule {} comes too late; move it above the nodes", quote(rule));
                return Err(scanner.error(reason).because(Cause::UnclearRule));
            }
        } else if let Some(generation) = value_of("#G", &line, is_number) {
            heading.read_generation(generation, scanner)?;
        } else if line.starts_with(b"#") {
            heading.notes.read_tagged(scanner)?;
        } else {
            let is_leaf = matches!(line[0], b'.' | b'*' | b'$');
            if nodes.count() == 0 && !is_leaf && states.is_multi_state() {
                kind = NodeKind::States;
            }
            let node = match kind {
                NodeKind::States if is_leaf => {
                    return Err(
                        scanner.error("a file of multi-state nodes cannot have leaves of . and *")
                    );
                }
                _ if is_leaf => parse_leaf(&line, scanner)?,
                _ => parse_branch(&line, kind, &states, &mut nodes, scanner)?,
            };
            if kind == NodeKind::Leaves && node.level < LEAF_LEVEL {
                kind = NodeKind::Fragments;
            }
            nodes.push(&node)?;
        }
        scanner.skip_line()?;
    }
    if nodes.unused() > 1 {
        return Err(scanner.file_error(format_args!(
            "the file is cut off: its last node, number {}, leaves out some of the others",
            nodes.count()
        )));
    }

    let mut root = nodes.get(nodes.count())?.unwrap_or_default();
    let corner = heading.locate(Quadtree::corner_in_golly(root.level));
    if kind == NodeKind::Fragments && root.level < LEAF_LEVEL {
        root.level = LEAF_LEVEL;
        nodes.push(&root)?;
    }
    let mut tree = Quadtree::new(nodes, corner, sink.name())?;
    let area = tree.bounds();
    if sink.can_keep_tree(&heading, area)? {
        if kind == NodeKind::Fragments {
            // Cropping copies only the nodes that the root leads to, which drops the fragments.
            tree = tree.cropped(area, sink.context())?;
        }
        sink.keep_tree(&heading, tree)?;
        return Ok(heading);
    }
    let wanted = sink.wanted(area).unwrap_or_default();
    tree.check_expandable(wanted, sink.name())?;
    let bytes = tree.disk_bytes_in(wanted)?.min(wanted.width.saturating_mul(wanted.height) / 8);
    sink.expect(&heading, ExpectedCells { area, bytes })?;
    expand(&tree.root, tree.corner, kind, &mut tree.nodes(), sink)?;
    Ok(heading)
}

/// Returns what follows `tag` in `line`. If no blank follows the tag, the line may be a comment, so
/// the text must then pass `is_value`.
fn value_of<'a>(tag: &str, line: &'a [u8], is_value: fn(&[u8]) -> bool) -> Option<&'a [u8]> {
    let text = strip_prefix(line, tag)?;
    (is_blank(*text.first()?) || is_value(text)).then_some(text.trim_ascii_start())
}

fn is_number(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

/// Parses a line of `.`, `*` and `$`, which draws a leaf of 8 by 8 cells.
fn parse_leaf(line: &[u8], scanner: &Scanner) -> Result<Node> {
    let (mut x, mut y) = (0, 0);
    let mut cells = 0;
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

/// Parses a line of five numbers: a node's level and its four quarters. At level 1, the quarters
/// are the `states` of cells.
fn parse_branch(
    line: &[u8],
    kind: NodeKind,
    states: &FileStates,
    nodes: &mut NodeStore,
    scanner: &Scanner,
) -> Result<Node> {
    let fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    let numbers: Option<Vec<u32>> = fields.map(parse).collect();
    let Some(&[level, nw, ne, sw, se]) = numbers.as_deref() else {
        let line = quote(line);
        return Err(scanner.error(format_args!("{line} is not a node: expected five numbers")));
    };
    if !(1..=MAX_LEVEL).contains(&level) {
        return Err(scanner.error(format_args!(
            "a node cannot be of level {level}: the least is 1 and the limit is {MAX_LEVEL}"
        )));
    }
    let becomes_leaf = level <= LEAF_LEVEL && kind != NodeKind::States;
    let mut cells = 0;
    let mut node = Node::branch(level, [nw, ne, sw, se]);
    for (number, offset) in node.quarters() {
        let shift = || offset.y * 8 + offset.x;
        if level == 1 {
            match states.read(number, |reason| scanner.error(reason))? {
                _ if !becomes_leaf => node.include(&read_states::occupied_cell(), offset),
                state @ (0 | 1) => cells |= u64::from(state) << shift(),
                state => {
                    let reason =
                        format!("state {state} cannot be in a file that has two-state nodes");
                    return Err(scanner.error(reason));
                }
            }
            continue;
        }
        let Some(quarter) = nodes.refer_to(number)?.filter(|quarter| quarter.level == level - 1)
        else {
            let reason = format!("node {number} is not an earlier node of level {}", level - 1);
            return Err(scanner.error(reason));
        };
        if becomes_leaf {
            cells |= u64::from_le_bytes(quarter.leaf_rows()) << shift();
        } else {
            node.include(&quarter, offset);
        }
    }
    if becomes_leaf {
        node = Node::leaf(cells);
        node.level = level;
    } else if level == LEAF_LEVEL {
        // This many bytes of the first plane, at least, hold the node's cells.
        node.live_bytes = node.population.div_ceil(8) as u64;
    }
    Ok(node)
}

/// Gives `sink` the cells that it wants of a node whose top-left is at `corner`.
fn expand(
    node: &Node,
    corner: Point,
    kind: NodeKind,
    nodes: &mut NodeStore,
    sink: &mut CellSink,
) -> Result<()> {
    if sink.wanted(node.bounds.shifted(corner.x, corner.y)).is_none() {
        return Ok(());
    }
    if node.level > TILE_LEVEL {
        return nodes.for_each_quarter(node, corner, |quarter, corner, nodes| {
            expand(quarter, corner, kind, nodes, sink)
        });
    }
    if kind == NodeKind::States {
        return read_states::expand_tile(node, corner, nodes, sink);
    }
    let mut square = [0; 64];
    draw(node, Point::default(), nodes, &mut square)?;
    let Rect { y: top, height, .. } = node.bounds;
    for (y, row) in (0..).zip(square).skip(top as usize).take(height as usize) {
        sink.add(Span::new(Point::new(corner.x, corner.y + y), &row.to_le_bytes(), 64))?;
    }
    Ok(())
}

/// Sets the live cells of `node` in `square`, which has 64 rows of 64 cells. The node's top-left
/// goes at `corner`.
fn draw(node: &Node, corner: Point, nodes: &mut NodeStore, square: &mut [u64; 64]) -> Result<()> {
    if node.level > LEAF_LEVEL {
        return nodes.for_each_quarter(node, corner, |quarter, corner, nodes| {
            draw(quarter, corner, nodes, square)
        });
    }
    for (row, cells) in square[corner.y as usize..].iter_mut().zip(node.leaf_rows()) {
        *row |= u64::from(cells) << corner.x;
    }
    Ok(())
}

/// Returns the rule that the file states before its nodes, and reads no further.
pub fn read_rule(scanner: &mut Scanner, sink: &CellSink) -> Result<Rule> {
    let mut heading = Heading::default();
    // The first line names the format.
    scanner.next_text()?;
    scanner.skip_line()?;
    while let Some(line) = scanner.next_text()?.filter(|line| line.starts_with(b"#")) {
        if let Some(rule) = value_of("#R", &line, Heading::is_rule) {
            heading.read_rule(rule, scanner, sink)?;
        }
        scanner.skip_line()?;
    }
    Ok(heading.rule)
}
