//! Whole stacks in memory against the reference stepper, and the reordering of Fortran order.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use half::f16;

use super::{StackSettings, array};
use crate::cells::{Bitmap, Edge, Size, StackShape, bits};
use crate::context::{Context, Silent};
use crate::error::Result;
use crate::formats::{ReorderedStack, StackItems, StackReader, Stream, write_npy_header};
use crate::jobs::{InputFile, Options};
use crate::kernel::reference;
use crate::rule::Rule;

fn shape(boards: u64, height: u64, width: u64) -> StackShape {
    StackShape::new(boards, Size::new(width, height))
}

fn soup(shape: StackShape) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(shape.cells());
    (0..shape.cells()).map(|_| random.u8(..2)).collect()
}

fn settings(generations: u64, rule: Rule, edge: Edge) -> StackSettings {
    StackSettings { generations, spec: rule.into(), edge: Some(edge), ..StackSettings::default() }
}

/// Steps the items in `bytes`, whose NumPy type is `item`.
fn stepped(
    shape: StackShape,
    (item, bytes): (&str, &[u8]),
    settings: StackSettings,
    context: &Context,
) -> Result<Vec<u8>> {
    let mut later = vec![7; shape.cells() as usize];
    array::step(StackItems::of_type(shape, item).unwrap(), bytes, settings, &mut later, context)?;
    Ok(later)
}

fn by_reference(shape: StackShape, cells: &[u8], settings: StackSettings) -> Vec<u8> {
    let mut cells = cells.to_vec();
    for board in cells.chunks_mut(shape.board_cells() as usize) {
        let mut rows: Vec<_> = board.chunks_mut(shape.size.width as usize).collect();
        for _ in 0..settings.generations {
            reference::step(&mut rows, settings.spec.rule, settings.edge.unwrap()).unwrap();
        }
    }
    cells
}

#[test]
fn batches_and_the_engine_agree_with_the_reference() {
    // No batch fits in the second budget, so each board goes through the engine.
    let in_batches = Context::for_tests();
    let in_the_engine = Context::with_exactly(1000, 1, Arc::new(Silent));
    for (shape, context) in [
        (shape(0, 4, 4), &in_batches),
        (shape(1100, 3, 5), &in_batches),
        (shape(3, 33, 67), &in_batches),
        (shape(2, 33, 67), &in_the_engine),
    ] {
        let cells = soup(shape);
        let with_b0 = "B013/S23".parse().unwrap();
        for settings in [settings(3, Rule::LIFE, Edge::Torus), settings(2, with_b0, Edge::Dead)] {
            let later = stepped(shape, ("u1", &cells), settings, context).unwrap();
            assert!(later == by_reference(shape, &cells, settings), "{shape}, {settings:?}");
        }
    }
}

#[test]
fn every_type_gives_the_same_cells_and_names_the_first_wrong_one() {
    type Encoder = fn(f32) -> Vec<u8>;
    let types: [(&str, Encoder); 6] = [
        ("|u1", |value| vec![value as u8]),
        (">i2", |value| (value as i16).to_be_bytes().into()),
        ("<u8", |value| (value as u64).to_le_bytes().into()),
        ("<f2", |value| f16::from_f32(value).to_le_bytes().into()),
        (">f4", |value| value.to_be_bytes().into()),
        ("<f8", |value| f64::from(value).to_le_bytes().into()),
    ];
    let context = Context::for_tests();
    let shape = shape(9, 7, 11);
    let cells = soup(shape);
    let unchanged = settings(0, Rule::LIFE, Edge::Dead);
    for (item, encode) in types {
        let step = |values: &[f32]| {
            let bytes: Vec<u8> = values.iter().copied().flat_map(encode).collect();
            stepped(shape, (item, &bytes), unchanged, &context)
        };
        for (alive, other) in [(1.0, 255.0), (255.0, 1.0)] {
            let mut values = Vec::from_iter(cells.iter().map(|&cell| [-0.0, alive][cell as usize]));
            assert_eq!(step(&values).unwrap(), cells, "{item}");
            values[8 * 77] = 2.0;
            values[5 * 77 + 2 * 11 + 3] = other;
            let expected = format!(
                "value {other} in board 6, row 3, column 4, at index [5, 2, 3]: expected 0 or \
                 {alive}"
            );
            let message = step(&values).unwrap_err().to_string();
            assert!(message.starts_with(&expected), "{item}: {message}");
        }
    }
    let booleans = Vec::from_iter((0..).zip(&cells).map(|(at, cell)| cell * (at % 255 + 1) as u8));
    assert_eq!(stepped(shape, ("|b1", &booleans), unchanged, &context).unwrap(), cells);
}

#[test]
fn progress_reaches_its_total_and_the_work_can_be_cancelled() {
    let shape = shape(3, 40, 40);
    let cells = soup(shape);
    let short = settings(2, Rule::LIFE, Edge::Torus);
    let done = Arc::new(AtomicU64::new(0));
    let heard = done.clone();
    let options =
        Options::default().on_progress(move |progress| heard.store(progress.done, Relaxed));
    stepped(shape, ("u1", &cells), short, &options.context().unwrap()).unwrap();
    assert_eq!(done.load(Relaxed), shape.cells());

    let context = options.cancel_when(|| true).context().unwrap();
    for context in [context.within(1000), context] {
        assert!(stepped(shape, ("u1", &cells), short, &context).unwrap_err().is_cancelled());
    }
}

#[test]
fn fortran_order_is_undone_with_a_buffer_of_any_size() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("stack.npy");
    // The last shape has so many boards that the gaps between the wanted cells are not read.
    for (shape, buffer_bytes) in [
        (shape(3, 5, 19), 1),
        (shape(3, 5, 19), 5),
        (shape(150, 2, 3), 60),
        (shape(40_001, 2, 2), 3000),
    ] {
        let StackShape { boards, size: Size { width, height } } = shape;
        let cells = soup(shape);
        let write = |stream: &mut Stream| write_npy_header("|u1", &[boards, height, width], stream);
        let mut file = Stream::gather(&path, usize::MAX, write).unwrap();
        let order = file.windows(5).position(|word| word == b"False").unwrap();
        file[order..][..5].copy_from_slice(b"True ");
        file.extend((0..shape.cells()).map(|at| {
            let (board, y, x) = (at % boards, at / boards % height, at / boards / height);
            cells[((board * height + y) * width + x) as usize]
        }));
        std::fs::write(&path, file).unwrap();

        let input = InputFile::open(&path, &Options::default().threads(1)).unwrap();
        let context = input.options.context().unwrap();
        let reader = StackReader::open(&input.file, &Silent).unwrap();
        let mut reordered = ReorderedStack::new(reader, buffer_bytes, &context).unwrap();
        for expected in cells.chunks(101) {
            let mut line = Bitmap::new(Size::new(expected.len() as u64, 1));
            reordered.read_line(&mut line).unwrap();
            let mut found = vec![0; expected.len()];
            bits::unpack(line.bytes(), &mut found);
            assert_eq!(found, expected, "{shape}");
        }
    }
}
