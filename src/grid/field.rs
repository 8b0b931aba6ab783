//! A scalar field: one number for every cell.

use super::mask::{SetBits, for_each_bit};
use super::{Cell, Mask, Rect, Run, Size};
use crate::budget::MemoryCharge;
use multiversion::multiversion;
use std::borrow::Cow;

/// Stores the values inside `rect`, and one value for all cells outside it. No value is NaN.
#[derive(Clone, Debug)]
pub struct Field {
    size: Size,
    rect: Rect,
    values: Vec<f32>,
    outside_value: f32,
    _charge: MemoryCharge,
}

/// Maps an undefined result such as `0 / 0` to 0, because the bits of a NaN differ between processors.
#[inline]
pub(super) fn replace_nan(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value }
}

/// Returns `a` if the values are equal. Unlike `f32::min`, it is one instruction, and it is deterministic for 0 and -0.
#[inline]
pub fn select_min<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

/// Returns `a` if the values are equal, like `select_min`.
#[inline]
pub fn select_max<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

impl Field {
    pub fn new(size: Size, rect: Rect, values: Vec<f32>, outside_value: f32) -> Self {
        crate::budget::check_interrupt();
        debug_assert_eq!(values.len(), rect.area());
        Self { size, rect, _charge: MemoryCharge::new(size_of_val(&values[..])), values, outside_value }
    }

    pub fn constant(size: Size, value: f32) -> Self {
        Self::new(size, Rect::default(), Vec::new(), value)
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Returns the value of every cell if the field stores only that value.
    pub(super) fn get_constant(&self) -> Option<f32> {
        self.rect.is_empty().then_some(self.outside_value)
    }

    pub fn byte_count(&self) -> usize {
        size_of_val(&self.values[..])
    }

    #[inline]
    pub fn get_value(&self, cell: Cell) -> f32 {
        if self.rect.contains(cell) { self.values[self.rect.index_of(cell)] } else { self.outside_value }
    }

    /// Returns the values of the cells of `rect` in row-major order.
    pub fn values_in(&self, rect: Rect) -> Cow<'_, [f32]> {
        if rect == self.rect {
            return Cow::Borrowed(&self.values);
        }
        let mut values = vec![self.outside_value; rect.area()];
        let overlap = rect.intersection(self.rect);
        for y in overlap.top..overlap.bottom {
            let run = Run { y, left: overlap.left, right: overlap.right };
            values[run.index_range(rect)].copy_from_slice(&self.values[run.index_range(self.rect)]);
        }
        Cow::Owned(values)
    }

    #[inline]
    pub fn map(&self, transform: impl Fn(f32) -> f32) -> Self {
        let outside_value = replace_nan(transform(self.outside_value));
        // The loop vectorises only if the closure owns its operands.
        let values = self.values.iter().map(move |&value| replace_nan(transform(value))).collect();
        Self::new(self.size, self.rect, values, outside_value)
    }

    /// Like `map`, but `transform` fills a slice of outputs from a slice of inputs. It must not produce NaN.
    pub(super) fn map_slices(&self, transform: impl Fn(&[f32], &mut [f32])) -> Self {
        const SLICE_LENGTH: usize = 1024;
        let mut values = vec![0.0; self.values.len()];
        for (inputs, outputs) in self.values.chunks(SLICE_LENGTH).zip(values.chunks_mut(SLICE_LENGTH)) {
            crate::budget::check_interrupt();
            transform(inputs, outputs);
        }
        let mut outside_value = [0.0];
        transform(&[self.outside_value], &mut outside_value);
        Self::new(self.size, self.rect, values, outside_value[0])
    }

    #[inline]
    pub fn zip_with(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        if other.rect.is_empty() {
            let constant = other.outside_value;
            return self.map(move |value| combine(value, constant));
        }
        let rect = self.rect.union(other.rect);
        let left_values = self.values_in(rect);
        let right_values = other.values_in(rect);
        let values = left_values.iter().zip(right_values.iter()).map(|(&a, &b)| replace_nan(combine(a, b))).collect();
        Self::new(self.size, rect, values, replace_nan(combine(self.outside_value, other.outside_value)))
    }

    /// Returns a field that equals `self` on `mask` and `other` elsewhere.
    pub fn blend_masked(&self, mask: &Mask, other: &Self) -> Self {
        let rect = other.rect.union(mask.bounds());
        let mut values = other.values_in(rect).into_owned();
        if let Some(constant) = self.get_constant() {
            mask.write_value(rect, &mut values, constant);
        } else {
            let source = self.values_in(rect);
            mask.for_each_run(|run| values[run.index_range(rect)].copy_from_slice(&source[run.index_range(rect)]));
        }
        Self::new(self.size, rect, values, other.outside_value)
    }

    #[inline]
    pub fn select_cells(&self, predicate: impl Fn(f32) -> bool) -> Mask {
        if predicate(self.outside_value) {
            &Mask::full(self.size) - &Mask::from_values(self.size, self.rect, &self.values, |value| !predicate(value))
        } else {
            Mask::from_values(self.size, self.rect, &self.values, predicate)
        }
    }

    /// Returns a rectangle that contains `mask`, and its values, which are not copied if that is possible.
    fn get_covering_values(&self, mask: &Mask) -> (Rect, Cow<'_, [f32]>) {
        let bounds = mask.bounds();
        let rect = if bounds.intersection(self.rect) == bounds { self.rect } else { bounds };
        (rect, self.values_in(rect))
    }

    /// Calls `visit` with the values of each run of `mask`.
    #[inline]
    fn for_each_slice(&self, mask: &Mask, mut visit: impl FnMut(&[f32])) {
        let (rect, values) = self.get_covering_values(mask);
        mask.for_each_run(|run| visit(&values[run.index_range(rect)]));
    }

    /// Returns the minimum and the maximum value on `mask`, or `None` if `mask` is empty.
    pub fn find_range(&self, mask: &Mask) -> Option<(f32, f32)> {
        let (rect, values) = self.get_covering_values(mask);
        let (min_key, max_key) = find_key_range(mask, rect, &values);
        (min_key <= max_key).then(|| (from_sort_key(min_key), from_sort_key(max_key)))
    }

    pub fn sum(&self, mask: &Mask) -> f64 {
        let mut sum = 0.0;
        self.for_each_slice(mask, |values| values.iter().for_each(|&value| sum += f64::from(value)));
        sum
    }

    /// Returns the `fraction` of the cells of `mask` that have the highest values, including ties at the threshold.
    pub fn select_highest(&self, fraction: f64, mask: &Mask) -> Mask {
        self.select_extreme(fraction, mask, 1.0)
    }

    /// Like `select_highest`, for the lowest values.
    pub fn select_lowest(&self, fraction: f64, mask: &Mask) -> Mask {
        self.select_extreme(fraction, mask, -1.0)
    }

    /// Selects the highest of the values after their multiplication by `sign`.
    fn select_extreme(&self, fraction: f64, mask: &Mask, sign: f32) -> Mask {
        let (rect, values) = self.get_covering_values(mask);
        let mut keys = Vec::with_capacity(mask.count());
        mask.for_each_run(|run| {
            keys.extend(values[run.index_range(rect)].iter().map(|value| to_sort_key(value * sign)))
        });
        let selected_count = ((keys.len() as f64 * fraction).round() as usize).min(keys.len());
        if selected_count == 0 {
            return Mask::empty(self.size);
        }
        let rank = keys.len() - selected_count;
        let threshold = from_sort_key(*keys.select_nth_unstable(rank).1);
        let bounds = mask.bounds();
        let get_row = |y: i32| &values[Run { y, left: bounds.left, right: bounds.right }.index_range(rect)];
        &Mask::from_rows(self.size, bounds, (bounds.top..bounds.bottom).map(get_row), |value| value * sign >= threshold)
            & mask
    }
}

/// Returns the lowest and the highest sort key on `mask`. `values` covers `rect` in row-major order.
#[multiversion(targets("x86_64+avx2"))]
fn find_key_range(mask: &Mask, rect: Rect, values: &[f32]) -> (i32, i32) {
    let mut min_key = i32::MAX;
    let mut max_key = i32::MIN;
    mask.for_each_word(
        rect,
        #[inline(always)]
        |word, index| {
            let mut include_value = |value: f32, is_set: bool| {
                min_key = min_key.min(if is_set { to_sort_key(value) } else { i32::MAX });
                max_key = max_key.max(if is_set { to_sort_key(value) } else { i32::MIN });
            };
            match values[index..].first_chunk::<64>() {
                Some(chunk) => for_each_bit(word, |bit, is_set| include_value(chunk[bit], is_set)),
                None => SetBits(word).for_each(|bit| include_value(values[index + bit as usize], true)),
            }
        },
    );
    (min_key, max_key)
}

/// Returns an integer that has the same order as `value`. Integer comparisons vectorise.
#[inline]
pub(super) fn to_sort_key(value: f32) -> i32 {
    flip_if_negative(value.to_bits() as i32)
}

fn from_sort_key(key: i32) -> f32 {
    f32::from_bits(flip_if_negative(key) as u32)
}

/// Inverts all bits except the sign bit if that is set.
#[inline]
fn flip_if_negative(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}
