//! Connected-component labelling and flood fill, by union-find over runs of cells.

use super::mask::{EVEN_COLUMNS, SetBits};
use super::{Cell, Mask, Rect, Run, Topology};
use multiversion::multiversion;

/// The components of a mask, whose cells connect by edges, labelled from 0 in the row-major order of their first cells.
pub struct Components {
    mask: Mask,
    /// The `left` and the `right` of each run, in row-major order.
    edges: Vec<u16>,
    /// The index of the first run of each stored row of `mask`, followed by the number of runs.
    row_offsets: Vec<u32>,
    /// The label of each run.
    labels: Vec<u32>,
    count: usize,
}

/// One word of a mask, with the data that maps its bits to run indices.
#[derive(Clone, Copy, Default)]
struct IndexedWord {
    cells: u64,
    /// The bits at which a run starts.
    run_starts: u64,
    /// The bits that follow the last cell of a run.
    run_ends: u64,
    /// The number of runs that start before this word.
    run_offset: u32,
}

impl IndexedWord {
    /// Returns the index of the last run that starts at or before `bit`.
    #[inline(always)]
    fn get_run_index(self, bit: i32) -> u32 {
        self.run_offset + (self.run_starts << (63 - bit)).count_ones() - 1
    }
}

/// Returns the union-find root of `run`, with path halving.
#[inline]
fn find_root(parents: &mut [u32], run: u32) -> u32 {
    // The root is nearly always within two steps, so the loop is rarely entered.
    let mut root = parents[parents[run as usize] as usize];
    while parents[root as usize] != root {
        parents[root as usize] = parents[parents[root as usize] as usize];
        root = parents[root as usize];
    }
    parents[run as usize] = root;
    root
}

/// Returns the `edges` and the `row_offsets` of `Components`.
#[multiversion(targets("x86_64+avx2+popcnt+bmi1+bmi2"))]
fn find_run_edges(mask: &Mask) -> (Vec<u16>, Vec<u32>) {
    /// This many edges are written at a time, however many a word has. A loop of varying length would be mispredicted.
    const BATCH_LENGTH: usize = 12;
    let mut edges = Vec::new();
    let mut edge_count = 0;
    let mut row_offsets = Vec::with_capacity(mask.word_rect.height() + 1);
    for (_, row) in mask.rows() {
        row_offsets.push(edge_count as u32 / 2);
        let max_length = edge_count + 64 * row.len() + BATCH_LENGTH;
        if edges.len() < max_length {
            edges.resize(max_length + max_length / 2, 0);
        }
        let mut previous_word = 0;
        for (column, &word) in (mask.word_rect.left..).zip(row) {
            let mut bits = word ^ (word << 1 | previous_word >> 63);
            let mut batches = edges[edge_count..].as_chunks_mut::<BATCH_LENGTH>().0.iter_mut();
            edge_count += bits.count_ones() as usize;
            while bits != 0
                && let Some(batch) = batches.next()
            {
                for edge in batch {
                    *edge = 64 * column as u16 + bits.trailing_zeros() as u16;
                    bits &= bits.wrapping_sub(1);
                }
            }
            previous_word = word;
        }
        edges[edge_count] = 64 * mask.word_rect.right as u16;
        edge_count += edge_count % 2;
    }
    row_offsets.push(edge_count as u32 / 2);
    edges.truncate(edge_count);
    (edges, row_offsets)
}

/// Returns the parent of each of the `run_count` runs of `mask`: an earlier run of the same component, or the run itself.
///
/// Processing a word at a time, and finding run indices by population count, avoids most branch mispredictions.
#[multiversion(targets("x86_64+avx2+popcnt+bmi1+bmi2"))]
fn build_run_forest(mask: &Mask, run_count: usize) -> Vec<u32> {
    let mut parents = Vec::from_iter(0..run_count as u32);
    let mut run_offset = 0;
    let mut row_above = vec![IndexedWord::default(); mask.word_rect.width()];
    for (y, row) in mask.rows() {
        let mut previous_word = 0;
        let mut previous_overlap = 0;
        // The run starts that adjoin the cell to their upper left, and the run ends whose last cell adjoins the cell to
        // its upper right.
        let [joining_starts, joining_ends] = match mask.size().topology {
            Topology::Square => [0, 0],
            Topology::Hex => [EVEN_COLUMNS, !EVEN_COLUMNS],
            Topology::HexPointy if y % 2 == 0 => [!0, 0],
            Topology::HexPointy => [0, !0],
        };
        for (&word, above) in row.iter().zip(&mut row_above) {
            let left_neighbours = word << 1 | previous_word >> 63;
            let current = IndexedWord {
                cells: word,
                run_starts: word & !left_neighbours,
                run_ends: left_neighbours & !word,
                run_offset,
            };
            run_offset += current.run_starts.count_ones();
            let overlap = word & above.cells;
            let diagonal_contacts = current.run_starts & above.run_ends & joining_starts
                | current.run_ends & above.run_starts & joining_ends;
            for bit in SetBits(overlap & !(overlap << 1 | previous_overlap >> 63) | diagonal_contacts) {
                let root = find_root(&mut parents, current.get_run_index(bit));
                let root_above = find_root(&mut parents, above.get_run_index(bit));
                parents[root.max(root_above) as usize] = root.min(root_above);
            }
            previous_word = word;
            previous_overlap = overlap;
            *above = current;
        }
    }
    parents
}

impl Components {
    pub fn from_mask(mask: &Mask) -> Self {
        let (edges, row_offsets) = find_run_edges(mask);
        let mut parents = build_run_forest(mask, edges.len() / 2);
        // Labels replace parents in place. A parent precedes its children, so its label is already assigned.
        let mut count = 0;
        for run in 0..parents.len() {
            let is_root = parents[run] as usize == run;
            parents[run] = if is_root { count } else { parents[parents[run] as usize] };
            count += u32::from(is_root);
        }
        Self { mask: mask.clone(), edges, row_offsets, labels: parents, count: count as usize }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Returns the label of the component that contains `cell`, or `None` if `cell` is not in the mask.
    pub fn get_label(&self, cell: Cell) -> Option<usize> {
        if !self.mask.contains(cell) {
            return None;
        }
        let row = (cell.y - self.mask.word_rect.top) as usize;
        let [first, end] = [row, row + 1].map(|row| self.row_offsets[row] as usize);
        let index = self.get_spans()[first..end].partition_point(|&[_, right]| i32::from(right) <= cell.x);
        Some(self.labels[first + index] as usize)
    }

    fn get_spans(&self) -> &[[u16; 2]] {
        self.edges.as_chunks().0
    }

    /// Calls `visit` with the label and the cells of each run whose label satisfies `predicate`, in row-major order.
    #[inline]
    fn for_each_run(&self, predicate: impl Fn(usize) -> bool, mut visit: impl FnMut(usize, Run)) {
        let mut row = 0;
        for (index, (&label, &[left, right])) in (0..).zip(self.labels.iter().zip(self.get_spans())) {
            if predicate(label as usize) {
                while self.row_offsets[row + 1] <= index {
                    row += 1;
                }
                visit(
                    label as usize,
                    Run { y: self.mask.word_rect.top + row as i32, left: left.into(), right: right.into() },
                );
            }
        }
    }

    /// Returns a label that is likely to have most of the runs. Its mask is cheaper to compute by removing the others.
    fn guess_main_label(&self) -> Option<usize> {
        let mut samples = Vec::from_iter(self.labels.iter().step_by(self.labels.len() / 8 + 1));
        samples.sort_unstable();
        samples.get(samples.len() / 2).map(|&&label| label as usize)
    }

    pub fn compute_areas(&self) -> Vec<usize> {
        let mut areas = vec![0; self.count];
        for (&label, &[left, right]) in self.labels.iter().zip(self.get_spans()) {
            areas[label as usize] += usize::from(right - left);
        }
        areas
    }

    pub fn find_first_cells(&self) -> Vec<Cell> {
        let mut first_cells = Vec::with_capacity(self.count);
        self.for_each_run(
            |_| true,
            |label, run| first_cells.extend((label == first_cells.len()).then_some(Cell::new(run.left, run.y))),
        );
        first_cells
    }

    pub fn to_masks(&self) -> Vec<Mask> {
        let Some(main_label) = self.guess_main_label() else { return Vec::new() };
        let mut main_mask = self.mask.clone();
        let mut bounds = vec![Rect::default(); self.count];
        let mut other_runs = Vec::new();
        self.for_each_run(
            |label| label != main_label,
            |label, run| {
                main_mask.remove_run(run);
                bounds[label] = bounds[label].union(run.rect());
                other_runs.push((label, run));
            },
        );
        let mut masks: Vec<Mask> = bounds.into_iter().map(|rect| Mask::with_capacity(self.mask.size(), rect)).collect();
        other_runs.into_iter().for_each(|(label, run)| masks[label].insert_run(run));
        masks[main_label] = main_mask.trimmed();
        masks
    }

    /// Returns the union of the components whose label satisfies `predicate`.
    pub fn select_mask(&self, predicate: impl Fn(usize) -> bool) -> Mask {
        let mut mask = self.mask.clone();
        if self.guess_main_label().is_some_and(&predicate) {
            self.for_each_run(|label| !predicate(label), |_, run| mask.remove_run(run));
        } else {
            mask.words.fill(0);
            self.for_each_run(predicate, |_, run| mask.insert_run(run));
        }
        mask.trimmed()
    }

    /// Returns, for each component, whether it contains a cell of `seeds`, which must be a subset of the mask.
    pub fn find_intersecting(&self, seeds: &Mask) -> Vec<bool> {
        let mut contains_seed = vec![false; self.count];
        let mut index = 0;
        seeds.for_each_run(|seed| {
            index = index.max(self.row_offsets[(seed.y - self.mask.word_rect.top) as usize] as usize);
            while i32::from(self.get_spans()[index][1]) <= seed.left {
                index += 1;
            }
            contains_seed[self.labels[index] as usize] = true;
        });
        contains_seed
    }
}

impl Mask {
    /// Returns the union of the components that contain a cell of `seeds`.
    pub fn flood_fill(&self, seeds: &Self) -> Self {
        let components = Components::from_mask(self);
        let contains_seed = components.find_intersecting(&(seeds & self));
        components.select_mask(|label| contains_seed[label])
    }

    /// Returns the component with the largest area. Ties go to the lowest label.
    pub fn find_largest_component(&self) -> Self {
        let components = Components::from_mask(self);
        let areas = components.compute_areas();
        let largest = (0..areas.len()).rev().max_by_key(|&label| areas[label]);
        components.select_mask(|label| Some(label) == largest)
    }
}
