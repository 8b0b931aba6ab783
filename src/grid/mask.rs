//! A set of cells, stored as a bit set over a bounding box.

use super::{Cell, Rect, Size};
use crate::budget::MemoryCharge;
use multiversion::multiversion;
use std::hint::select_unpredictable;
use std::ops::{BitAnd, BitOr, Range, Sub};

/// The bits of a word that stand for even columns.
pub(super) const EVEN_COLUMNS: u64 = 0x5555_5555_5555_5555;

/// Words are aligned to multiples of 64 columns, so two masks combine without shifts. Off-map bits are never set.
#[derive(Clone, Debug)]
pub struct Mask {
    size: Size,
    /// The stored rectangle, with x in words and y in rows.
    pub(super) word_rect: Rect,
    pub(super) words: Vec<u64>,
    _charge: MemoryCharge,
}

/// The cells `left..right` of row `y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub y: i32,
    pub left: i32,
    pub right: i32,
}

impl Run {
    pub fn rect(self) -> Rect {
        Rect { left: self.left, top: self.y, right: self.right, bottom: self.y + 1 }
    }

    /// Returns the run's indices in a row-major array that covers `rect`.
    pub fn index_range(self, rect: Rect) -> Range<usize> {
        let first = rect.index_of(Cell::new(self.left, self.y));
        first..first + (self.right - self.left) as usize
    }
}

fn to_word_rect(rect: Rect) -> Rect {
    Rect { left: rect.left >> 6, right: (rect.right + 63) >> 6, ..rect }
}

impl Mask {
    pub fn empty(size: Size) -> Self {
        Self { size, word_rect: Rect::default(), words: Vec::new(), _charge: MemoryCharge::default() }
    }

    /// Returns an empty mask with storage for the cells of `rect`.
    pub fn with_capacity(size: Size, rect: Rect) -> Self {
        Self::with_word_rect(size, to_word_rect(rect.intersection(size.rect())))
    }

    fn with_word_rect(size: Size, word_rect: Rect) -> Self {
        crate::budget::check_interrupt();
        let word_count = word_rect.area();
        Self { size, word_rect, words: vec![0; word_count], _charge: MemoryCharge::new(word_count * size_of::<u64>()) }
    }

    pub fn full(size: Size) -> Self {
        Self::from_rect(size, size.rect())
    }

    pub fn from_rect(size: Size, rect: Rect) -> Self {
        let rect = rect.intersection(size.rect());
        let mut mask = Self::with_capacity(size, rect);
        for y in rect.top..rect.bottom {
            mask.insert_run(Run { y, left: rect.left, right: rect.right });
        }
        mask
    }

    /// Returns the mask of those `cells` that are on the map.
    pub fn from_cells(size: Size, cells: impl IntoIterator<Item = Cell, IntoIter: Clone>) -> Self {
        let cells = cells.into_iter();
        let mut mask = Self::with_capacity(size, Rect::from_cells(cells.clone()));
        cells.for_each(|cell| mask.insert(cell));
        mask
    }

    pub fn from_runs(size: Size, runs: &[Run]) -> Self {
        let mut mask = Self::with_capacity(size, runs.iter().fold(Rect::default(), |rect, run| rect.union(run.rect())));
        runs.iter().for_each(|&run| mask.insert_run(run));
        mask
    }

    /// Returns the cells whose value satisfies `predicate`. `values` covers `rect` in row-major order.
    #[inline]
    pub fn from_values<T: Copy>(size: Size, rect: Rect, values: &[T], predicate: impl Fn(T) -> bool) -> Self {
        Self::from_rows(size, rect, values.chunks(rect.width().max(1)), predicate)
    }

    /// Like `from_values`, but takes one slice for each row of `rect`.
    #[inline]
    pub fn from_rows<'a, T: Copy + 'a>(
        size: Size,
        rect: Rect,
        rows: impl Iterator<Item = &'a [T]>,
        predicate: impl Fn(T) -> bool,
    ) -> Self {
        let mut mask = Self::with_capacity(size, rect);
        if rect.is_empty() {
            return mask;
        }
        let mut flags = vec![0u8; mask.word_rect.width() * 64];
        for (words, row) in mask.words.chunks_mut(mask.word_rect.width()).zip(rows) {
            for (flag, &value) in flags[(rect.left & 63) as usize..].iter_mut().zip(row) {
                *flag = u8::from(predicate(value));
            }
            for (word, flags) in words.iter_mut().zip(flags.as_chunks::<64>().0) {
                for (index, bytes) in flags.as_chunks::<8>().0.iter().enumerate() {
                    // The multiplication gathers the low bit of each byte into the most significant byte.
                    *word |= (u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index);
                }
            }
        }
        mask.trimmed()
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn byte_count(&self) -> usize {
        size_of_val(&self.words[..])
    }

    #[inline]
    fn get_word(&self, column: i32, y: i32) -> u64 {
        let position = Cell::new(column, y);
        if self.word_rect.contains(position) { self.words[self.word_rect.index_of(position)] } else { 0 }
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.get_word(cell.x >> 6, cell.y) >> (cell.x & 63) & 1 == 1
    }

    /// Returns the 64 cells that start at `cell` and extend to the right, with `cell` in the least significant bit.
    #[inline]
    pub fn read_word(&self, cell: Cell) -> u64 {
        let column = cell.x >> 6;
        let pair = u128::from(self.get_word(column + 1, cell.y)) << 64 | u128::from(self.get_word(column, cell.y));
        (pair >> (cell.x & 63)) as u64
    }

    /// Returns `read_word` of `first` and of each cell below it, in the stored rows. `first` must be in such a row.
    #[inline]
    pub(super) fn iter_column_words(&self, first: Cell) -> impl Iterator<Item = u64> {
        let column = ((first.x >> 6) - self.word_rect.left) as usize;
        self.rows().skip((first.y - self.word_rect.top) as usize).map(move |(_, row)| {
            let [low, high] = [column, column.wrapping_add(1)].map(|index| u128::from(*row.get(index).unwrap_or(&0)));
            ((high << 64 | low) >> (first.x & 63)) as u64
        })
    }

    /// Returns `read_word` of `cell` and of the two cells below it. Only the three lowest bits of each are defined.
    #[inline]
    pub(super) fn read_three_rows(&self, cell: Cell) -> [u32; 3] {
        let position = Cell::new(cell.x >> 6, cell.y);
        if cell.x & 63 < 62 && self.word_rect.contains(position) && cell.y + 2 < self.word_rect.bottom {
            let index = self.word_rect.index_of(position);
            [0, 1, 2].map(|dy| (self.words[index + dy * self.word_rect.width()] >> (cell.x & 63)) as u32)
        } else {
            [0, 1, 2].map(|dy| self.read_word(cell + Cell::new(0, dy)) as u32)
        }
    }

    pub fn insert(&mut self, cell: Cell) {
        if self.size.contains(cell) {
            self.reserve_words(to_word_rect(Rect::from_cell(cell)));
            self.words[self.word_rect.index_of(Cell::new(cell.x >> 6, cell.y))] |= 1 << (cell.x & 63);
        }
    }

    pub fn remove(&mut self, cell: Cell) {
        let position = Cell::new(cell.x >> 6, cell.y);
        if self.word_rect.contains(position) {
            self.words[self.word_rect.index_of(position)] &= !(1 << (cell.x & 63));
        }
    }

    /// Removes `run`, which must be within the mask's capacity.
    #[inline]
    pub fn remove_run(&mut self, run: Run) {
        for column in run.left >> 6..(run.right + 63) >> 6 {
            let bits = u64::MAX << (run.left - 64 * column).max(0) & u64::MAX >> (64 * (column + 1) - run.right).max(0);
            self.words[self.word_rect.index_of(Cell::new(column, run.y))] &= !bits;
        }
    }

    /// Inserts `run`, which must be non-empty and within the mask's capacity.
    #[inline]
    pub fn insert_run(&mut self, run: Run) {
        let first = self.word_rect.index_of(Cell::new(run.left >> 6, run.y));
        let last = first + (((run.right - 1) >> 6) - (run.left >> 6)) as usize;
        let first_bits = !0 << (run.left & 63);
        let last_bits = !0 >> (63 - ((run.right - 1) & 63));
        if first == last {
            self.words[first] |= first_bits & last_bits;
        } else {
            self.words[first] |= first_bits;
            self.words[first + 1..last].fill(!0);
            self.words[last] |= last_bits;
        }
    }

    #[inline]
    fn reserve_words(&mut self, word_rect: Rect) {
        let required = self.word_rect.union(word_rect);
        if required != self.word_rect {
            *self = self.copy_to_word_rect(required);
        }
    }

    fn copy_to_word_rect(&self, word_rect: Rect) -> Self {
        let mut mask = Self::with_word_rect(self.size, word_rect);
        mask.combine_words(self, |_, other_word| other_word);
        mask
    }

    /// Returns a copy that stores exactly the words that overlap `rect`. Cells in other words are dropped.
    pub(super) fn with_storage_for(&self, rect: Rect) -> Self {
        self.copy_to_word_rect(to_word_rect(rect.intersection(self.size.rect())))
    }

    /// Replaces each word that both masks store with the result of `operation`.
    #[inline]
    fn combine_words(&mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) {
        let overlap = self.word_rect.intersection(other.word_rect);
        let is_contiguous = overlap.width() == self.word_rect.width() && overlap.width() == other.word_rect.width();
        let length = if is_contiguous { overlap.area() } else { overlap.width() };
        let slice_count = if is_contiguous { overlap.height().min(1) } else { overlap.height() };
        for y in overlap.top..overlap.top + slice_count as i32 {
            let first = Cell::new(overlap.left, y);
            let words = &mut self.words[self.word_rect.index_of(first)..][..length];
            for (word, &other_word) in words.iter_mut().zip(&other.words[other.word_rect.index_of(first)..]) {
                *word = operation(*word, other_word);
            }
        }
    }

    pub fn union_with(&mut self, other: &Self) {
        crate::budget::check_interrupt();
        self.reserve_words(other.word_rect);
        self.combine_words(other, |word, other_word| word | other_word);
    }

    pub fn difference_with(&mut self, other: &Self) {
        self.combine_words(other, |word, other_word| word & !other_word);
    }

    pub fn union_of<'a>(size: Size, masks: impl IntoIterator<Item = &'a Self, IntoIter: Clone>) -> Self {
        let masks = masks.into_iter();
        let mut union = Self::with_word_rect(
            size,
            masks.clone().fold(Rect::default(), |word_rect, mask| word_rect.union(mask.word_rect)),
        );
        masks.for_each(|mask| union.union_with(mask));
        union
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.word_rect
            .intersection(other.word_rect)
            .cells()
            .any(|position| self.get_word(position.x, position.y) & other.get_word(position.x, position.y) != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    pub fn count(&self) -> usize {
        count_bits(&self.words)
    }

    /// Returns each stored row with its y coordinate.
    pub(super) fn rows(&self) -> impl DoubleEndedIterator<Item = (i32, &[u64])> + Clone {
        (self.word_rect.top..self.word_rect.bottom).zip(self.words.chunks(self.word_rect.width().max(1)))
    }

    /// Returns the bounding box of the cells.
    pub fn bounds(&self) -> Rect {
        let mut occupied_rows = self.rows().filter(|(_, row)| row.iter().any(|&word| word != 0)).map(|(y, _)| y);
        let Some(top) = occupied_rows.next() else { return Rect::default() };
        let bottom = occupied_rows.next_back().unwrap_or(top) + 1;
        let merge_column = |column: i32| {
            let words = self.words[(column - self.word_rect.left) as usize..].iter().step_by(self.word_rect.width());
            Some((column * 64, words.fold(0, |bits, word| bits | word))).filter(|&(_, bits)| bits != 0)
        };
        let columns = self.word_rect.left..self.word_rect.right;
        let left = columns.clone().find_map(merge_column).map_or(0, |(x, bits)| x + bits.trailing_zeros() as i32);
        let right = columns.rev().find_map(merge_column).map_or(0, |(x, bits)| x + 64 - bits.leading_zeros() as i32);
        Rect { left, top, right, bottom }
    }

    /// Shrinks the storage to the bounding box.
    pub fn trimmed(self) -> Self {
        let word_rect = to_word_rect(self.bounds());
        if word_rect == self.word_rect { self } else { self.copy_to_word_rect(word_rect) }
    }

    /// Returns the cells in row-major order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + Clone + '_ {
        self.rows().flat_map(move |(y, row)| {
            let words = (self.word_rect.left..).zip(row);
            words.flat_map(move |(column, &word)| SetBits(word).map(move |bit| Cell::new(column * 64 + bit, y)))
        })
    }

    /// Calls `visit` for each cell in row-major order. This is faster than `cells`.
    #[inline]
    pub fn for_each_cell(&self, mut visit: impl FnMut(Cell)) {
        self.for_each_run(|run| (run.left..run.right).for_each(|x| visit(Cell::new(x, run.y))));
    }

    /// Calls `visit` for each maximal run in row-major order.
    #[inline]
    pub fn for_each_run(&self, mut visit: impl FnMut(Run)) {
        for (y, row) in self.rows() {
            let mut run_start = None;
            for (column, &word) in (self.word_rect.left..).zip(row) {
                for bit in SetBits(word ^ (word << 1 | u64::from(run_start.is_some()))) {
                    let x = column * 64 + bit;
                    match run_start.take() {
                        Some(left) => visit(Run { y, left, right: x }),
                        None => run_start = Some(x),
                    }
                }
            }
            if let Some(left) = run_start {
                visit(Run { y, left, right: self.word_rect.right * 64 });
            }
        }
    }

    /// Writes `value` at the mask's cells in `values`, a row-major array that covers `rect`. The mask must lie inside
    /// `rect`.
    pub fn write_value<T: Copy>(&self, rect: Rect, values: &mut [T], value: T) {
        write_masked(self, rect, values, value);
    }

    /// Calls `visit` with each word that has cells, and the index of its bit 0 in a row-major array that covers `rect`.
    /// The mask must lie inside `rect`. Unlike a loop over runs, this has few mispredicted branches.
    #[inline(always)]
    pub(super) fn for_each_word(&self, rect: Rect, mut visit: impl FnMut(u64, usize)) {
        for (y, row) in self.rows() {
            for (column, &word) in (self.word_rect.left..).zip(row).filter(|&(_, &word)| word != 0) {
                let left = rect.left.max(64 * column);
                visit(word >> (left - 64 * column), rect.index_of(Cell::new(left, y)));
            }
        }
    }

    /// Clears the bits beyond the map's right edge, after a word-wise operation.
    pub(super) fn clip_to_map(&mut self) {
        let excess_bits = self.word_rect.right * 64 - self.size.width;
        if excess_bits > 0 {
            let width = self.word_rect.width();
            self.words.iter_mut().skip(width - 1).step_by(width).for_each(|word| *word &= !0 >> excess_bits);
        }
    }
}

/// Calls `visit` with the indices from 0 to 63 and whether `word` has that bit, in a loop that vectorises.
#[inline(always)]
pub(super) fn for_each_bit(word: u64, mut visit: impl FnMut(usize, bool)) {
    for (half_index, half) in [word as u32, (word >> 32) as u32].into_iter().enumerate() {
        (0..32).for_each(|bit| visit(32 * half_index + bit, half & 1 << bit != 0));
    }
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn write_masked<T: Copy>(mask: &Mask, rect: Rect, values: &mut [T], value: T) {
    mask.for_each_word(
        rect,
        #[inline(always)]
        |word, index| match values[index..].first_chunk_mut::<64>() {
            Some(chunk) if word == u64::MAX => chunk.fill(value),
            Some(chunk) if word.count_ones() > 3 => {
                for_each_bit(word, |bit, is_set| chunk[bit] = select_unpredictable(is_set, value, chunk[bit]));
            }
            _ => SetBits(word).for_each(|bit| values[index + bit as usize] = value),
        },
    );
}

#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
pub(super) fn count_bits(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// Iterates over the indices of the set bits in ascending order.
#[derive(Clone)]
pub struct SetBits(pub u64);

impl Iterator for SetBits {
    type Item = i32;

    #[inline]
    fn next(&mut self) -> Option<i32> {
        let bit = (self.0 != 0).then(|| self.0.trailing_zeros() as i32)?;
        self.0 &= self.0 - 1;
        Some(bit)
    }
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        let is_word_equal =
            |position: Cell| self.get_word(position.x, position.y) == other.get_word(position.x, position.y);
        self.size == other.size && self.word_rect.union(other.word_rect).cells().all(is_word_equal)
    }
}

impl BitOr for &Mask {
    type Output = Mask;
    fn bitor(self, other: Self) -> Mask {
        Mask::union_of(self.size, [self, other])
    }
}

impl BitAnd for &Mask {
    type Output = Mask;
    fn bitand(self, other: Self) -> Mask {
        let mut intersection = self.copy_to_word_rect(self.word_rect.intersection(other.word_rect));
        intersection.combine_words(other, |word, other_word| word & other_word);
        intersection.trimmed()
    }
}

impl Sub for &Mask {
    type Output = Mask;
    fn sub(self, other: Self) -> Mask {
        let mut difference = self.clone();
        difference.difference_with(other);
        difference.trimmed()
    }
}
