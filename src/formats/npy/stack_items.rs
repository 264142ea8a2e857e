//! Turns the items of a stack into cells, wherever the items are held, and says in which board a
//! fault lies.

use super::item::Item;
use crate::cells::StackShape;
use crate::edit::excess_state_reason;
use crate::formats::import::{FileStates, LiveValue, Marks, more_states_hint, quote};
use crate::rule::Rule;

/// The type and the order of a stack's items, with the value that stands for a live cell. Every
/// error is a reason in words, to which the caller adds the name of any file.
#[derive(Clone, Copy)]
pub struct StackItems {
    pub shape: StackShape,
    /// Whether the board's number changes fastest and the column slowest, which NumPy calls Fortran
    /// order.
    pub is_by_column: bool,
    item: Item,
    live: LiveValue,
}

impl StackItems {
    /// Describes a stack, or refuses a shape that none can have.
    pub(super) fn new(shape: StackShape, item: Item, is_by_column: bool) -> Result<Self, String> {
        if shape.board_cells() == 0 {
            return Err(format!(
                "the stack has {shape}, but a board needs at least one row and one column"
            ));
        }
        if shape.cells().saturating_mul(item.bytes as u64) > i64::MAX as u64 {
            return Err(format!("a stack of {shape} is too large: the limit is 2^63 bytes"));
        }
        Ok(Self { shape, is_by_column, item, live: LiveValue::default() })
    }

    /// Describes a stack in C order, whose items have the type that NumPy calls `name`.
    pub fn of_type(shape: StackShape, name: &str) -> Result<Self, String> {
        let unsupported = || format!("the type {} is not supported", quote(name.as_bytes()));
        Self::new(shape, Item::named(name.as_bytes()).ok_or_else(unsupported)?, false)
    }

    /// Returns the size of one item in bytes.
    pub fn item_bytes(&self) -> usize {
        self.item.bytes
    }

    /// Returns the number of bytes that all of the items take.
    pub fn bytes(&self) -> u64 {
        self.shape.cells() * self.item.bytes as u64
    }

    /// Returns whether the value of a live cell is decided. From then on, copies of `self` can pack
    /// the rest of the stack in any order.
    pub fn knows_live_value(&self) -> bool {
        self.item.is_boolean() || self.live.get().is_some()
    }

    /// Packs `items`, of which the first is number `first` in the stack, into the start of
    /// `packed`. That must have room for whole words.
    pub fn pack(&mut self, items: &[u8], first: u64, packed: &mut [u8]) -> Result<(), String> {
        self.item.pack_all(items, &mut self.live, packed).map_err(|(at, value)| {
            let wrong = self.describe_item(first + at as u64, &value);
            let alive = self.live.get().unwrap_or(1);
            format!("{wrong}: expected 0 or {alive}{}", more_states_hint(&value))
        })
    }

    /// Fills `states` from as many `items`, of which the first is number `first` in the stack. Each
    /// must be a state that `rule` has.
    pub fn to_states(
        self,
        items: &[u8],
        first: u64,
        rule: Rule,
        states: &mut [u8],
    ) -> Result<(), String> {
        let allowed = FileStates { rule, marks: Marks::None };
        self.item.to_states(items, &allowed, states).map_err(|(at, value)| {
            let wrong = self.describe_item(first + at as u64, &value);
            excess_state_reason(format_args!("found {wrong}"), rule)
        })
    }

    /// Names the `value` and the place of the item that is stored as number `position`.
    fn describe_item(&self, position: u64, value: &str) -> String {
        let [board, y, x] = self.index_of(position);
        // People count from 1, as the other messages do, and programs index from 0.
        format!(
            "value {value} in board {}, row {}, column {}, at index [{board}, {y}, {x}]",
            board + 1,
            y + 1,
            x + 1
        )
    }

    /// Refuses a stack whose items take `found` bytes, unless that is what its shape needs.
    pub fn check_length(&self, found: u64) -> Result<(), String> {
        match found.cmp(&self.bytes()) {
            std::cmp::Ordering::Less => Err(self.truncated(found)),
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Greater => Err(self.too_long()),
        }
    }

    /// Returns the reason for refusing a stack that has only `found` bytes of items.
    pub(super) fn truncated(&self, found: u64) -> String {
        let [board, ..] = self.index_of(found / self.item.bytes as u64);
        let others =
            if self.is_by_column { ", and in Fortran order that cuts others too" } else { "" };
        format!(
            "truncated in board {} of {}, at index {board}{others}: {found} of {} bytes of \
             array data",
            board + 1,
            self.shape.boards,
            self.bytes()
        )
    }

    /// Returns the reason for refusing a stack that has data after its last item.
    pub(super) fn too_long(&self) -> String {
        format!("more data follows board {}, but the shape says {}", self.shape.boards, self.shape)
    }

    /// Returns the board, the row and the column of the item that is stored as number `position`.
    fn index_of(&self, position: u64) -> [u64; 3] {
        let StackShape { boards, size } = self.shape;
        if self.is_by_column {
            let cell = position / boards;
            return [position % boards, cell % size.height, cell / size.height];
        }
        let row = position / size.width;
        [row / size.height, row % size.height, position % size.width]
    }
}
