//! Chooses cells that have nearly equal scores and divide a territory evenly.
//!
//! A band is a range of scores within the tolerance. For each of several bands, farthest-point sampling picks cells of
//! that band, and Lloyd's algorithm moves them towards the centroids of their territories. The best result is kept,
//! and hill climbing then evens out the areas of its territories.

use super::geometry::compute_squared_distance;
use super::{Cell, Field, Mask};
use crate::budget::check_interrupt;
use crate::random::Random;

type Point = [f64; 2];

const MIN_SITE_COUNT: usize = 512;
const SITES_PER_CELL: usize = 16;
const MIN_SAMPLE_COUNT: usize = 1024;
const SAMPLES_PER_CELL: usize = 64;
/// The number of bands is this divided by the number of cells, within `BAND_COUNT_RANGE`.
const BAND_BUDGET: usize = 2048;
const BAND_COUNT_RANGE: [usize; 2] = [2, 16];
/// While no band has a solution, the search tries up to this many times as many bands.
const MAX_ROUND_COUNT: usize = 4;
const LLOYD_ITERATIONS: usize = 6;
const MAX_SEPARATION_MOVES: usize = 32;
/// The band of the highest scores is preferred to that of the lowest by this fraction.
const HIGH_SCORE_BONUS: f64 = 0.25;
/// Hill climbing makes this many moves for each cell, but at most `MAX_BALANCING_MOVES` in total.
const BALANCING_MOVES_PER_CELL: usize = 6;
const MAX_BALANCING_MOVES: usize = 96;
const TRIALS_PER_MOVE: usize = 12;
/// The weight of the relative variance of the territories' areas, against their mean squared radius.
const IMBALANCE_WEIGHT: f64 = 12.0;
/// Absorbs the rounding of cell centres on a hex grid.
const SPACING_EPSILON: f64 = 1e-6;

pub struct DispersionRequest<'a> {
    pub count: usize,
    pub candidates: &'a Mask,
    /// Must not be empty.
    pub territory: &'a Mask,
    pub scores: &'a Field,
    /// The largest difference between two scores, as a fraction of the smaller magnitude.
    pub tolerance: f64,
    /// The minimum straight-line distance between two cells, at least 1.
    pub spacing: f64,
}

#[derive(Debug, PartialEq)]
pub enum DispersionFailure {
    /// No band has `count` candidates.
    Tolerance,
    /// The best minimum distance that was found is below `spacing`.
    Spacing(f64),
}

#[derive(Clone, Copy)]
struct Site {
    cell: Cell,
    position: Point,
}

#[derive(Clone, Copy, Default)]
struct Territory {
    sample_count: f64,
    position_sum: Point,
}

struct Solution {
    quality: f64,
    chosen: Vec<Site>,
    /// The sites of its band, any of which can replace a chosen one.
    sites: Vec<Site>,
}

impl DispersionRequest<'_> {
    /// Returns `count` cells, in clockwise order around their centroid.
    pub fn find_cells(&self, random: &mut Random) -> Result<Vec<Cell>, DispersionFailure> {
        let mut ranked = Vec::with_capacity(self.candidates.count());
        self.candidates.for_each_cell(|cell| ranked.push((self.scores.get_value(cell), cell)));
        ranked.retain(|(score, _)| score.is_finite());
        ranked.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let band_starts: Vec<usize> = (0..(ranked.len() + 1).saturating_sub(self.count))
            .filter(|&start| self.is_within_tolerance(ranked[start].0, ranked[start + self.count - 1].0))
            .collect();
        if band_starts.is_empty() {
            return Err(DispersionFailure::Tolerance);
        }
        let sample_cells = self.territory.pick_cells(MIN_SAMPLE_COUNT.max(SAMPLES_PER_CELL * self.count), random);
        let samples: Vec<Point> = sample_cells.into_iter().map(|cell| self.create_site(cell).position).collect();
        let band_count = (BAND_BUDGET / self.count).clamp(BAND_COUNT_RANGE[0], BAND_COUNT_RANGE[1]);
        let mut best: Option<Solution> = None;
        let mut best_separation: f64 = 0.0;
        for _ in 0..MAX_ROUND_COUNT {
            for band_index in 0..band_count {
                let rank = (band_index * band_starts.len() + random.next_below(band_starts.len())) / band_count;
                let min_score = ranked[band_starts[rank]].0;
                let band = &ranked[ranked.partition_point(|&(score, _)| score < min_score)..];
                let band = &band[..band.partition_point(|&(score, _)| self.is_within_tolerance(min_score, score))];
                let sites = self.sample_sites(band, random);
                let mut chosen = self.pick_separated_sites(&sites, random);
                let separation = find_closest_site(&chosen).1;
                best_separation = best_separation.max(separation);
                if !self.is_spaced(separation) {
                    continue;
                }
                let bonus = 1.0 + HIGH_SCORE_BONUS * rank as f64 / band_starts.len() as f64;
                for _ in 0..LLOYD_ITERATIONS {
                    let (territories, quality) = measure_territories(&chosen, &samples);
                    if best.as_ref().is_none_or(|best| quality * bonus > best.quality) {
                        best =
                            Some(Solution { quality: quality * bonus, chosen: chosen.clone(), sites: sites.clone() });
                    }
                    self.move_to_centroids(&mut chosen, &territories, &sites);
                }
            }
            if let Some(Solution { mut chosen, sites, .. }) = best {
                self.balance_territories(&mut chosen, &sites, &samples, random);
                return Ok(sort_clockwise(chosen));
            }
        }
        Err(DispersionFailure::Spacing(best_separation))
    }

    fn is_within_tolerance(&self, low: f32, high: f32) -> bool {
        f64::from(high) - f64::from(low) <= self.tolerance * f64::from(low.abs().min(high.abs()))
    }

    fn is_spaced(&self, distance: f64) -> bool {
        distance >= self.spacing - SPACING_EPSILON
    }

    fn create_site(&self, cell: Cell) -> Site {
        Site { cell, position: self.candidates.size().topology.cell_centre(cell) }
    }

    /// Returns one random cell from each of several equal parts of `band`, or all cells of a small band.
    fn sample_sites(&self, band: &[(f32, Cell)], random: &mut Random) -> Vec<Site> {
        let part_length = band.len().div_ceil(MIN_SITE_COUNT.max(SITES_PER_CELL * self.count));
        band.chunks(part_length).map(|part| self.create_site(part[random.next_below(part.len())].1)).collect()
    }

    /// Picks `count` of `sites` by farthest-point sampling, then moves the closest ones apart to satisfy `spacing`.
    fn pick_separated_sites(&self, sites: &[Site], random: &mut Random) -> Vec<Site> {
        let mut chosen = vec![sites[random.next_below(sites.len())]];
        let mut distances = vec![f64::INFINITY; sites.len()];
        while chosen.len() < self.count {
            check_interrupt();
            let last = chosen[chosen.len() - 1].position;
            for (distance, site) in distances.iter_mut().zip(sites) {
                *distance = distance.min(compute_squared_distance(last, site.position));
            }
            chosen.push(sites[find_minimum(distances.iter().map(|distance| -distance)).0]);
        }
        for _ in 0..MAX_SEPARATION_MOVES {
            check_interrupt();
            let (index, separation) = find_closest_site(&chosen);
            if self.is_spaced(separation) {
                break;
            }
            // The moved site goes last, so that the other one of the pair moves next.
            chosen.remove(index);
            chosen.push(sites[find_minimum(sites.iter().map(|site| -find_nearest(&chosen, site.position).1)).0]);
        }
        chosen
    }

    /// Moves each of `chosen` in turn to the best of a few nearby or random `sites`. Lloyd's algorithm alone makes the
    /// territories compact, but leaves them unequal if the territory is irregular.
    fn balance_territories(&self, chosen: &mut [Site], sites: &[Site], samples: &[Point], random: &mut Random) {
        for index in (0..self.count).cycle().take(MAX_BALANCING_MOVES.min(BALANCING_MOVES_PER_CELL * self.count)) {
            check_interrupt();
            let others = [&chosen[..index], &chosen[index + 1..]].concat();
            let nearest_others = Vec::from_iter(samples.iter().map(|&sample| find_nearest(&others, sample)));
            let compute_cost = |site: &Site| {
                let mut areas = vec![0u32; self.count];
                let mut squared_distance_sum = 0.0;
                for (&sample, &(other, other_distance)) in samples.iter().zip(&nearest_others) {
                    let distance = compute_squared_distance(sample, site.position);
                    areas[if distance < other_distance { others.len() } else { other }] += 1;
                    squared_distance_sum += if distance < other_distance { distance } else { other_distance };
                }
                let square_sum: f64 = areas.iter().map(|&area| f64::from(area) * f64::from(area)).sum();
                let relative_variance = square_sum * self.count as f64 / (samples.len() * samples.len()) as f64 - 1.0;
                squared_distance_sum * (1.0 + IMBALANCE_WEIGHT * relative_variance)
            };
            let mut trials = vec![chosen[index]];
            for trial in 0..TRIALS_PER_MOVE {
                // The nearest of several random sites, so that the trials range from any site to a close one.
                let draws = Vec::from_iter((0..=trial * trial / 2).map(|_| sites[random.next_below(sites.len())]));
                trials.push(draws[find_nearest(&draws, chosen[index].position).0]);
            }
            trials.retain(|site| self.is_spaced(measure_separation(chosen, index, site.position)));
            chosen[index] = trials[find_minimum(trials.iter().map(compute_cost)).0];
        }
    }

    /// Moves each of `chosen` to the site that is nearest to its territory's centroid and satisfies `spacing`.
    fn move_to_centroids(&self, chosen: &mut [Site], territories: &[Territory], sites: &[Site]) {
        for (index, territory) in territories.iter().enumerate().filter(|(_, territory)| territory.sample_count > 0.0) {
            check_interrupt();
            let centroid = territory.position_sum.map(|sum| sum / territory.sample_count);
            let mut min_distance = compute_squared_distance(centroid, chosen[index].position);
            for site in sites {
                let distance = compute_squared_distance(centroid, site.position);
                if distance < min_distance && self.is_spaced(measure_separation(chosen, index, site.position)) {
                    min_distance = distance;
                    chosen[index] = *site;
                }
            }
        }
    }
}

/// Returns the index and the value of the first minimum of `values`. The value is infinite if there is none.
fn find_minimum(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, f64::INFINITY), |best, entry| if entry.1 < best.1 { entry } else { best })
}

/// Returns the index of the site that is nearest to `position`, and its squared distance.
fn find_nearest(sites: &[Site], position: Point) -> (usize, f64) {
    find_minimum(sites.iter().map(|site| compute_squared_distance(site.position, position)))
}

/// Returns the distance from `position` to the nearest of `sites`, except that at `excluded_index`.
fn measure_separation(sites: &[Site], excluded_index: usize, position: Point) -> f64 {
    find_nearest(&sites[..excluded_index], position)
        .1
        .min(find_nearest(&sites[excluded_index + 1..], position).1)
        .sqrt()
}

/// Returns the index of the first site of the closest pair, and the pair's distance.
fn find_closest_site(sites: &[Site]) -> (usize, f64) {
    find_minimum(sites.iter().enumerate().map(|(index, site)| measure_separation(sites, index, site.position)))
}

/// Assigns each of `samples` to the nearest of `chosen`. Also returns the quality of `chosen`, which is high if the
/// territories are compact and equally large, and no two sites are close.
fn measure_territories(chosen: &[Site], samples: &[Point]) -> (Vec<Territory>, f64) {
    let mut territories = vec![Territory::default(); chosen.len()];
    let mut squared_distance_sum = 0.0;
    for &sample in samples {
        let (index, squared_distance) = find_nearest(chosen, sample);
        let territory = &mut territories[index];
        territory.sample_count += 1.0;
        territory.position_sum = [0, 1].map(|axis| territory.position_sum[axis] + sample[axis]);
        squared_distance_sum += squared_distance;
    }
    let radius = (squared_distance_sum / samples.len() as f64).sqrt().max(1.0);
    let smallest_territory = 1.0 + find_minimum(territories.iter().map(|territory| territory.sample_count)).1;
    let relative_separation = (find_closest_site(chosen).1 / (2.0 * radius)).min(1.0);
    (territories, smallest_territory * relative_separation / radius)
}

fn sort_clockwise(mut sites: Vec<Site>) -> Vec<Cell> {
    let [x, y] = [0, 1].map(|axis| sites.iter().map(|site| site.position[axis]).sum::<f64>() / sites.len() as f64);
    let get_angle = |site: &Site| libm::atan2(site.position[1] - y, site.position[0] - x);
    sites.sort_by(|a, b| get_angle(a).total_cmp(&get_angle(b)));
    sites.into_iter().map(|site| site.cell).collect()
}
