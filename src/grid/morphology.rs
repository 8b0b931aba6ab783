//! Dilation, erosion and translation of masks.

use super::mask::EVEN_COLUMNS;
use super::{Cell, Mask, Rect, Topology, compute_unobstructed_distance};
use multiversion::multiversion;

/// The structuring element of a dilation or an erosion. On a hex grid, both kinds are hexagons.
#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    /// The cells within this unobstructed distance, in half steps.
    Round(u32),
    /// The cells within this Chebyshev distance.
    Square(u32),
}

/// Above this radius, one distance transform is faster than one pass over the words for each step.
const MAX_BITWISE_RADIUS: i32 = 100;

impl Kernel {
    fn radius(self) -> i32 {
        match self {
            Self::Round(half_steps) => (half_steps / 2) as i32,
            Self::Square(radius) => radius as i32,
        }
    }

    /// Returns the kernel's largest horizontal offset in the row at the vertical offset `dy`.
    fn get_half_width(self, dy: i32) -> i32 {
        match self {
            Self::Round(half_steps) if 3 * dy <= half_steps as i32 => (half_steps as i32 - dy) / 2,
            Self::Round(half_steps) => half_steps as i32 - 2 * dy,
            Self::Square(radius) => radius as i32,
        }
    }
}

impl Mask {
    pub fn dilated(&self, kernel: Kernel) -> Self {
        let size = self.size();
        let radius = kernel.radius();
        let bounds = self.bounds().expanded(radius).intersection(size.rect());
        let kernel = if size.topology.is_hex() { Kernel::Round(2 * radius as u32) } else { kernel };
        if let Kernel::Round(half_steps) = kernel
            && radius > MAX_BITWISE_RADIUS
        {
            return compute_unobstructed_distance(self, bounds).select_cells(|steps| steps * 2.0 <= half_steps as f32);
        }
        let mut result = self.with_storage_for(bounds);
        let stride = result.word_rect.width();
        if size.topology.is_hex() {
            dilate_hex_words(&mut result.words, result.word_rect, size.topology, radius);
        } else {
            let half_widths: Vec<i32> = (0..=radius.min(bounds.height() as i32 - 1))
                .map(|dy| kernel.get_half_width(dy).min(size.width))
                .collect();
            dilate_words(&mut result.words, stride, &half_widths);
        }
        result.clip_to_map();
        result
    }

    /// Returns the erosion by `kernel`. Off-map cells count as outside the mask.
    pub fn eroded(&self, kernel: Kernel) -> Self {
        let size = self.size();
        let bounds = self.bounds();
        let interior = self & &Self::from_rect(size, bounds.expanded(-kernel.radius()));
        if interior.is_empty() {
            return interior;
        }
        &interior - &(&Self::from_rect(size, bounds) - self).dilated(kernel)
    }

    /// Returns the mask after the rigid translation that takes cell (0, 0) to `offset`.
    pub fn translated(&self, offset: Cell) -> Self {
        let topology = self.size().topology;
        // On a hex grid, the odd columns or rows can move one cell farther than the even ones.
        let odd_offset = topology.translate_cell(Cell::new(1, 1), Cell::default(), offset) - Cell::new(1, 1);
        let Rect { left, top, right, bottom } = self.bounds();
        if left == right {
            return Self::empty(self.size());
        }
        let bounds = Rect {
            left: left + offset.x,
            top: top + offset.y,
            right: right + odd_offset.x,
            bottom: bottom + odd_offset.y,
        };
        let mut result = Self::with_capacity(self.size(), bounds);
        let word_rect = result.word_rect;
        for column in word_rect.left..word_rect.right {
            let words = result.words[(column - word_rect.left) as usize..].iter_mut().step_by(word_rect.width());
            let read_word = |y: i32, offset: Cell| self.read_word(Cell::new(column * 64, y) - offset);
            if topology == Topology::Hex && odd_offset != offset {
                let mut above = read_word(word_rect.top, odd_offset);
                for (y, word) in (word_rect.top..).zip(words) {
                    let current = read_word(y, offset);
                    *word = above & EVEN_COLUMNS | current & !EVEN_COLUMNS;
                    above = current;
                }
            } else if odd_offset == offset {
                words
                    .zip(self.iter_column_words(Cell::new(column * 64, word_rect.top) - offset))
                    .for_each(|(word, bits)| *word = bits);
            } else {
                for (y, word) in (word_rect.top..).zip(words) {
                    *word = read_word(y, if (y - offset.y) % 2 == 0 { offset } else { odd_offset });
                }
            }
        }
        result.clip_to_map();
        result
    }
}

/// Dilates each bit horizontally by `half_widths[dy]` in the rows `dy` above and below it. A row has `stride` words.
#[multiversion(targets("x86_64+avx2"))]
fn dilate_words(words: &mut [u64], stride: usize, half_widths: &[i32]) {
    let length = words.len();
    if length == 0 {
        return;
    }
    // A padding word at each end, and a flag that is 0 between rows, let one vectorised loop dilate all rows.
    let mut dilated = [&[0], &*words, &[0]].concat();
    let mut buffer = vec![0; length + 2];
    let mut carry_flags = vec![1u64; length + 1];
    carry_flags.iter_mut().step_by(stride).for_each(|flag| *flag = 0);
    let mut current_half_width = 0;
    for (dy, &half_width) in half_widths.iter().enumerate().rev() {
        while current_half_width < half_width {
            let left = &dilated[..length];
            let centre = &dilated[1..=length];
            let right = &dilated[2..length + 2];
            let left_flags = &carry_flags[..length];
            let right_flags = &carry_flags[1..=length];
            let output = &mut buffer[1..=length];
            for i in 0..length {
                let carry = left[i] >> 63 & left_flags[i] | (right[i] & right_flags[i]) << 63;
                output[i] = centre[i] | centre[i] << 1 | centre[i] >> 1 | carry;
            }
            std::mem::swap(&mut dilated, &mut buffer);
            current_half_width += 1;
        }
        let offset = dy * stride;
        let source = &dilated[1..=length];
        words[offset..].iter_mut().zip(source).for_each(|(word, above)| *word |= above);
        words.iter_mut().zip(&source[offset..]).for_each(|(word, below)| *word |= below);
    }
}

/// Dilates `words`, which cover `word_rect`, by one hexagon `step_count` times.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn dilate_hex_words(words: &mut [u64], word_rect: Rect, topology: Topology, step_count: i32) {
    let length = words.len();
    let stride = word_rect.width();
    if length == 0 {
        return;
    }
    // A row and a word of padding at each end let one vectorised loop dilate all rows.
    let padding = stride + 1;
    let mut cells = vec![0; length + 2 * padding];
    let mut next_cells = vec![0; length + 2 * padding];
    cells[padding..][..length].copy_from_slice(words);
    // The flags of two rows, repeated: whether a word continues the previous one, and whether its row is odd.
    let repeat_rows = |get_flag: &dyn Fn(usize) -> bool| {
        Vec::from_iter((0..2 * stride).map(|index| 0u64.wrapping_sub(get_flag(index).into())))
            .repeat(word_rect.height() / 2 + 1)
    };
    let carry_flags = repeat_rows(&|index| index % stride != 0);
    let odd_flags = if topology == Topology::Hex {
        Vec::new()
    } else {
        repeat_rows(&|index| (word_rect.top as usize + index / stride) % 2 == 1)
    };
    let (left_flags, right_flags) = (&carry_flags[..length], &carry_flags[1..=length]);
    for _ in 0..step_count {
        let get_slices =
            |start: usize| (&cells[start..][..length], &cells[start + 1..][..length], &cells[start + 2..][..length]);
        let (above_left, above, above_right) = get_slices(0);
        let (left, centre, right) = get_slices(stride);
        let (below_left, below, below_right) = get_slices(2 * stride);
        let output = &mut next_cells[padding..][..length];
        if topology == Topology::Hex {
            for i in 0..length {
                let spreading = centre[i] | above[i] & !EVEN_COLUMNS | below[i] & EVEN_COLUMNS;
                let carry = ((left[i] | above_left[i]) & left_flags[i]) >> 63
                    | ((right[i] | below_right[i]) & right_flags[i]) << 63;
                output[i] = centre[i] | above[i] | below[i] | spreading << 1 | spreading >> 1 | carry;
            }
        } else {
            let is_odd = &odd_flags[..length];
            for i in 0..length {
                let vertical = above[i] | below[i];
                let from_left = (left[i] | (above_left[i] | below_left[i]) & !is_odd[i]) & left_flags[i];
                let from_right = (right[i] | (above_right[i] | below_right[i]) & is_odd[i]) & right_flags[i];
                let horizontal = (centre[i] | vertical & !is_odd[i]) << 1 | (centre[i] | vertical & is_odd[i]) >> 1;
                output[i] = centre[i] | vertical | horizontal | from_left >> 63 | from_right << 63;
            }
        }
        std::mem::swap(&mut cells, &mut next_cells);
    }
    words.copy_from_slice(&cells[padding..][..length]);
}
