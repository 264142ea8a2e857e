//! A rectangle of cells in strips, and the ways in and out of it.

use std::ops::Range;

use super::lanes::{Lanes, Routine};
use super::pool::Pool;
use super::runs::{RowSet, Run, strips_over};
use super::strip::*;
use super::{Kernel, SWEEP};
use crate::cells::{Bitmap, Point, Rect, Size, bits};

/// Rows are turned into strips this many at a time.
const BATCH_ROWS: usize = 16;
/// For a transposition of whole fields.
const FIELD_MASKS: [u64; 2] = [0x0000_FFFF_0000_FFFF, 0x0000_0000_FFFF_FFFF];

/// Cells that the kernels step in place.
pub struct Sheet<'m> {
    pub(super) strips: Strips<'m>,
    size: Size,
    kernel: Kernel,
}

/// Rows of packed cells, part of which is to be copied.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub cells: &'a [u8],
    pub stride: usize,
    /// The part, counted from the start of `cells`.
    pub from: Rect,
    /// Where it goes.
    pub to: Point,
}

/// Cells on their way from one sheet to another, already lined up with their new strips.
#[derive(Default)]
pub struct Cuttings {
    areas: Vec<Rect>,
    groups: Vec<[u8; GROUP_BYTES]>,
}

impl Cuttings {
    /// The memory that its cells take.
    pub fn bytes(&self) -> usize {
        self.groups.len() * GROUP_BYTES
    }
}

impl<'m> Sheet<'m> {
    /// All dead. The pool's buffers must be [`strip_bytes`] for its height, or longer.
    pub fn new(size: Size, kernel: Kernel, pool: &'m Pool<'m>) -> Self {
        Self {
            strips: Strips::new((size.width as usize).div_ceil(STRIP_WIDTH), pool),
            size,
            kernel,
        }
    }

    pub fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size)
    }

    pub fn strips(&self) -> &Strips<'m> {
        &self.strips
    }

    /// Gives back the memory of the parts where nothing lives.
    pub fn release_dead(&mut self) {
        self.strips.release_dead();
    }

    /// Adds the live cells of `source`.
    pub fn paste(&mut self, source: Source) {
        self.kernel.run(Paste { strips: &mut self.strips, source });
    }

    /// Copies `area` to `to` in packed rows of `stride` bytes, where all must be dead.
    pub fn read(&self, area: Rect, cells: &mut [u8], stride: usize, to: Point) {
        self.kernel.run(Read { strips: &self.strips, area, cells, stride, to });
    }

    /// Adds the cells of `area` to `cuttings`, to go to `to`.
    pub fn cut(&self, area: Rect, to: Point, cuttings: &mut Cuttings) {
        self.kernel.run(Cut { strips: &self.strips, area, to, cuttings });
    }

    /// Puts cuttings in the place of what is there, and empties the list.
    pub fn insert(&mut self, cuttings: &mut Cuttings) {
        self.kernel.run(Insert { strips: &mut self.strips, cuttings });
        cuttings.areas.clear();
        cuttings.groups.clear();
    }

    /// Stirs what lies near its live cells, as if they had all just appeared.
    pub fn stir_live(&self, stirred: &mut RowSet) {
        self.kernel.run(StirLive { sheet: self, stirred });
    }

    /// Lists the cache lines that a sweep of `runs` starts by reading.
    pub fn lines_near(&self, runs: &[Run], lines: &mut Vec<usize>) {
        for run in runs {
            let own = usize::from(run.strip);
            for strip in [own.wrapping_sub(1), own, own + 1] {
                self.strips.list_lines(strip, run.rows_near(2 * SWEEP), lines);
            }
        }
    }

    /// Whether `area` may hold a live cell. It errs only within the strips on its sides.
    pub fn may_live_in(&self, area: Rect) -> bool {
        let rows = area.y as usize * ROW_BYTES..area.bottom() as usize * ROW_BYTES;
        let mut strips = strips_over(area).filter(|&strip| self.strips.has_buffer(strip));
        strips.any(|strip| self.strips.get(strip)[rows.clone()].iter().any(|&byte| byte != 0))
    }
}

/// Lends `work` a sheet of the cells of `bitmap`, which is of this `size`, in memory of its own.
pub fn with_sheet(bitmap: &Bitmap, size: Size, kernel: Kernel, work: impl FnOnce(&mut Sheet)) {
    let strip = strip_bytes(size.height as usize);
    let mut memory = vec![0; strip * (size.width as usize).div_ceil(STRIP_WIDTH)];
    let pool = Pool::new(&mut memory, strip);
    let mut sheet = Sheet::new(size, kernel, &pool);
    let (cells, stride, from) = (bitmap.bytes(), bitmap.stride(), sheet.area());
    sheet.paste(Source { cells, stride, from, to: Point::default() });
    work(&mut sheet);
}

/// A few rows of an area, packed, and lined up with its strips.
struct Lines {
    bytes: Vec<u8>,
    stride: usize,
    strips: Range<usize>,
    /// The column of a line at which the area starts.
    left: usize,
}

impl Lines {
    #[inline(always)]
    fn for_area(area: Rect) -> Self {
        let (strips, left) = (strips_over(area), area.x as usize % STRIP_WIDTH);
        let stride = (strips.len() * ROW_BYTES).next_multiple_of(GROUP_BYTES);
        Self { bytes: vec![0; BATCH_ROWS * stride], stride, strips, left }
    }

    /// The strips that a vector holds a row of, if it starts at byte `at` of a line.
    #[inline(always)]
    fn strips_at<V: Lanes>(&self, at: usize) -> Range<usize> {
        let first = self.strips.start + at / ROW_BYTES;
        first..self.strips.end.min(first + V::BYTES / ROW_BYTES)
    }
}

/// A batch of rows between its two forms. Word `l` of `[q][k]` is quarter `q` of strip `4l + k`.
type Quarters = [[[[u8; 8]; GROUP_BYTES / 8]; 4]; BATCH_ROWS / 4];

fn is_aligned(from: Rect, to: Point) -> bool {
    (from.x as u64 | from.width | to.x as u64).is_multiple_of(STRIP_WIDTH as u64)
}

struct Paste<'a, 'm> {
    strips: &'a mut Strips<'m>,
    source: Source<'a>,
}

impl Routine for Paste<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Source { cells, stride, from, to } = self.source;
        let mut lines = Lines::for_area(Rect::at(to, from.size()));
        let mut quarters: Quarters = [[[[0; _]; _]; _]; _];
        for top in (0..from.height as usize).step_by(BATCH_ROWS) {
            // Whole strips from whole bytes, which is nearly all, need no shifts.
            let whole_bytes = (is_aligned(from, to)).then_some(from.width as usize / 8);
            if whole_bytes.is_none() || top + BATCH_ROWS > from.height as usize {
                lines.bytes.fill(0);
            }
            let rows = cells[(from.y as usize + top) * stride..].chunks(stride);
            for (line, row) in lines
                .bytes
                .chunks_exact_mut(lines.stride)
                .zip(rows.take(from.height as usize - top))
            {
                match whole_bytes {
                    Some(bytes) => {
                        line[..bytes].copy_from_slice(&row[from.x as usize / 8..][..bytes])
                    }
                    None => {
                        bits::or_cells(line, lines.left, row, from.x as usize, from.width as usize)
                    }
                }
            }
            for at in (0..lines.strips.len() * ROW_BYTES).step_by(V::BYTES) {
                for (quarter, words) in quarters.iter_mut().enumerate() {
                    let (rows, stride) =
                        (&lines.bytes[4 * quarter * lines.stride + at..], lines.stride);
                    let rows = [
                        V::load(rows),
                        V::load(&rows[stride..]),
                        V::load(&rows[2 * stride..]),
                        V::load(&rows[3 * stride..]),
                    ];
                    for (words, fields) in
                        words.iter_mut().zip(transpose_four(rows, 16, FIELD_MASKS))
                    {
                        separate_columns(fields).store(words.as_flattened_mut());
                    }
                }
                for (index, strip) in lines.strips_at::<V>(at).enumerate() {
                    let word = |quarter: usize| {
                        u64::from_le_bytes(quarters[quarter][index % 4][index / 4 % 8])
                    };
                    let words = [word(0), word(1), word(2), word(3)];
                    if self.strips.has_buffer(strip) || words != [0; 4] {
                        let rows =
                            &mut self.strips.get_mut(strip)[(to.y as usize + top) * ROW_BYTES..];
                        for (old, new) in rows[..32].as_chunks_mut().0.iter_mut().zip(words) {
                            *old = (u64::from_le_bytes(*old) | new).to_le_bytes();
                        }
                    }
                }
            }
        }
    }
}

struct Read<'a, 'm> {
    strips: &'a Strips<'m>,
    area: Rect,
    cells: &'a mut [u8],
    stride: usize,
    to: Point,
}

impl Routine for Read<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { strips, area: asked, cells, stride, to } = self;
        let mut buffered = strips_over(asked).filter(|&strip| strips.has_buffer(strip));
        let Some(first) = buffered.next() else { return };
        let (left, right) =
            (first * STRIP_WIDTH, (buffered.next_back().unwrap_or(first) + 1) * STRIP_WIDTH);
        let area = Rect::from_sides(
            asked.x.max(left as i64),
            asked.y,
            asked.right().min(right as i64),
            asked.bottom(),
        );

        let (to, bytes) = (Point::new(to.x + area.x - asked.x, to.y), area.width as usize / 8);
        let mut lines = Lines::for_area(area);
        let mut quarters: Quarters = [[[[0; _]; _]; _]; _];
        for top in (0..area.height as usize).step_by(BATCH_ROWS) {
            for at in (0..lines.strips.len() * ROW_BYTES).step_by(V::BYTES) {
                for (index, strip) in lines.strips_at::<V>(at).enumerate() {
                    let rows = &strips.get(strip)[(area.y as usize + top) * ROW_BYTES..][..32];
                    for (quarter, &word) in quarters.iter_mut().zip(rows.as_chunks().0) {
                        quarter[index % 4][index / 4 % 8] = word;
                    }
                }
                for (quarter, [a, b, c, d]) in quarters.iter().enumerate() {
                    let fields = [
                        V::load(a.as_flattened()),
                        V::load(b.as_flattened()),
                        V::load(c.as_flattened()),
                        V::load(d.as_flattened()),
                    ];
                    for (row, fields) in
                        transpose_four(fields, 16, FIELD_MASKS).into_iter().enumerate()
                    {
                        merge_columns(fields)
                            .store(&mut lines.bytes[(4 * quarter + row) * lines.stride + at..]);
                    }
                }
            }
            let rows = cells[(to.y as usize + top) * stride..].chunks_mut(stride);
            for (line, row) in
                lines.bytes.chunks_exact(lines.stride).zip(rows.take(area.height as usize - top))
            {
                match is_aligned(area, to) {
                    true => row[to.x as usize / 8..][..bytes].copy_from_slice(&line[..bytes]),
                    false => {
                        bits::or_cells(row, to.x as usize, line, lines.left, area.width as usize)
                    }
                }
            }
        }
    }
}

struct Cut<'a, 'm> {
    strips: &'a Strips<'m>,
    area: Rect,
    to: Point,
    cuttings: &'a mut Cuttings,
}

impl Routine for Cut<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { strips, area, to, cuttings } = self;
        let (target, low) = (Rect::at(to, area.size()), in_every_row::<V>(0x00FF));
        cuttings.areas.push(target);
        for strip in strips_over(target) {
            let column = (strip * STRIP_WIDTH) as i64 + area.x - to.x;
            let (first, offset) = (column.div_euclid(16) as usize, column.rem_euclid(16) as u32);
            let (left, right) = (strips.get(first), strips.get(first.wrapping_add(1)));
            for top in (area.y as usize..area.bottom() as usize).step_by(GROUP_ROWS) {
                let mut group = [0; GROUP_BYTES];
                for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                    let mut fields = V::load(&left[top * ROW_BYTES + at..]);
                    if offset > 0 {
                        let right = V::load(&right[top * ROW_BYTES + at..]);
                        let evens = fields.and(low).or(right.and(low).shift_left(8));
                        let odds = fields.shift_right(8).and(low).or(right.and_not(low));
                        let (evens, odds) =
                            if offset % 2 == 0 { (evens, odds) } else { (odds, evens) };
                        let (evens, odds) =
                            (evens.shift_right(offset / 2), odds.shift_right(offset.div_ceil(2)));
                        fields = evens.and(low).or(odds.and(low).shift_left(8));
                    }
                    fields.store(&mut group[at..]);
                }
                cuttings.groups.push(group);
            }
        }
    }
}

struct Insert<'a, 'm> {
    strips: &'a mut Strips<'m>,
    cuttings: &'a Cuttings,
}

impl Routine for Insert<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let mut rest = &self.cuttings.groups[..];
        for area in &self.cuttings.areas {
            for strip in strips_over(*area) {
                let groups;
                (groups, rest) = rest.split_at((area.height as usize).div_ceil(GROUP_ROWS));
                if self.strips.has_buffer(strip) || groups.iter().any(|group| *group != [0; _]) {
                    let columns = field_of(area.x..area.right(), strip);
                    let rows = &mut self.strips.get_mut(strip)[area.y as usize * ROW_BYTES..];
                    overwrite::<V>(rows, groups.as_flattened(), columns, area.height as usize);
                }
            }
        }
    }
}

struct StirLive<'a, 'm> {
    sheet: &'a Sheet<'m>,
    stirred: &'a mut RowSet,
}

impl Routine for StirLive<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Sheet { strips, size, .. } = self.sheet;
        for strip in (0..strips.count()).filter(|&strip| strips.has_buffer(strip)) {
            let groups = strips.get(strip).as_chunks().0;
            let mut stirrer = self.stirred.stirrer(strip, 0);
            for group in &groups[..(size.height as usize).div_ceil(GROUP_ROWS)] {
                stirrer.stir::<V>(group);
            }
        }
    }
}
