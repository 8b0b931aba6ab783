//! Positions the nodes of several layers together by simulated annealing, so that each layer fills the rectangle
//! without crossings, and the ends of each link between layers overlap.

use super::{Edge, Point};
use crate::grid::select_max;
use crate::random::Random;
use multiversion::multiversion;

/// The number of moves is this many for each node, unless their evaluations would exceed `MAX_WORK` pair tests.
const MOVES_PER_NODE: usize = 1200;
const MAX_WORK: usize = 20_000_000;
const INITIAL_TEMPERATURE: f64 = 1.5;
const FINAL_TEMPERATURE: f64 = 0.01;
/// A move that raises the energy by more than this many temperatures would almost never be accepted.
const MAX_ACCEPTED_INCREASE: f64 = 10.0;

// The weights of the energy terms.
const OVERLAP_WEIGHT: f64 = 12.0;
const LENGTH_WEIGHT: f64 = 1.5;
const CROSSING_WEIGHT: f64 = 2.5;
const VERTICAL_WEIGHT: f64 = 2.0;

/// The ends of a vertical link should be within this fraction of the larger radius.
const VERTICAL_RANGE: f64 = 0.7;
/// A centre keeps this fraction of its radius from the rectangle's boundary.
const BOUNDARY_MARGIN: f64 = 0.8;
/// The fraction of the moves that exchange two nodes of a layer, and the fraction that jump to a random point.
const SWAP_PROBABILITY: f64 = 0.25;
const JUMP_PROBABILITY: f64 = 0.1;

pub struct LayeredGraph {
    /// The area of each node, relative to the others of its layer.
    pub sizes: Vec<f64>,
    pub layers: Vec<usize>,
    /// The links within a layer.
    pub links: Vec<Edge>,
    /// The links between two layers.
    pub vertical_links: Vec<Edge>,
}

/// The number of values that one vector instruction processes.
const LANE_COUNT: usize = 8;
type Lanes = [f32; LANE_COUNT];

/// A copy of one layer's geometry, in blocks of `LANE_COUNT` items. The padding has no size, and is outside the drawing.
struct LayerColumns {
    /// The x, the y and the radius of each node.
    discs: Vec<[Lanes; 3]>,
    /// The x and the y of both ends of each link.
    segments: Vec<[[Lanes; 2]; 2]>,
}

impl LayerColumns {
    /// Returns the sum of the squared compressions of the disc at `[x, y]` by every disc, including itself.
    #[inline(always)]
    fn sum_overlaps(&self, [x, y]: [f32; 2], radius: f32) -> f32 {
        let mut sums = [0.0; LANE_COUNT];
        for [xs, ys, radii] in &self.discs {
            for lane in 0..LANE_COUNT {
                let distance = ((xs[lane] - x) * (xs[lane] - x) + (ys[lane] - y) * (ys[lane] - y)).sqrt();
                let compression = select_max(1.0 - distance / (1.1 * (radius + radii[lane])), 0.0);
                sums[lane] += compression * compression;
            }
        }
        sums.iter().sum()
    }

    #[inline(always)]
    fn count_crossings(&self, a: [f32; 2], b: [f32; 2]) -> u32 {
        let get_side = |from: [f32; 2], to: [f32; 2], point: [f32; 2]| {
            (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
        };
        let mut counts = [0; LANE_COUNT];
        for [starts, ends] in &self.segments {
            for lane in 0..LANE_COUNT {
                let c = [starts[0][lane], starts[1][lane]];
                let d = [ends[0][lane], ends[1][lane]];
                let is_crossing =
                    (get_side(a, b, c) * get_side(a, b, d) < 0.0) & (get_side(c, d, a) * get_side(c, d, b) < 0.0);
                counts[lane] += u32::from(is_crossing);
            }
        }
        counts.iter().sum()
    }
}

/// Returns the energy of the overlaps and the crossings of `node`.
#[multiversion(targets("x86_64+avx2"))]
fn compute_collision_energy(annealer: &Annealer, node: usize) -> f64 {
    let layer = annealer.graph.layers[node];
    let columns = &annealer.layers[layer];
    let get_point = |node: usize| annealer.points[node].map(|coordinate| coordinate as f32);
    let mut crossing_count = 0;
    for &other in annealer.neighbours[node].iter().filter(|&&other| annealer.graph.layers[other] == layer) {
        crossing_count += columns.count_crossings(get_point(node), get_point(other));
    }
    let overlap = columns.sum_overlaps(get_point(node), annealer.radii[node] as f32) - 1.0;
    OVERLAP_WEIGHT * f64::from(overlap) + CROSSING_WEIGHT * f64::from(crossing_count)
}

/// A drawing in a rectangle of area 1.
struct Annealer<'a> {
    graph: &'a LayeredGraph,
    extent: Point,
    points: Vec<Point>,
    radii: Vec<f64>,
    nodes_by_layer: Vec<Vec<usize>>,
    layers: Vec<LayerColumns>,
    /// The index of each node in the discs of its layer.
    disc_indices: Vec<usize>,
    /// For each node, the index of each of its links in its layer's segments, and which end the node is.
    segment_ends: Vec<Vec<[usize; 2]>>,
    /// The other ends of each node's links, vertical or not.
    neighbours: Vec<Vec<usize>>,
}

impl<'a> Annealer<'a> {
    fn new(graph: &'a LayeredGraph, aspect_ratio: f64) -> Self {
        let node_count = graph.sizes.len();
        let layer_count = graph.layers.iter().max().map_or(0, |layer| layer + 1);
        let list_nodes = |layer| (0..node_count).filter(|&node| graph.layers[node] == layer).collect();
        let nodes_by_layer: Vec<Vec<usize>> = (0..layer_count).map(list_nodes).collect();
        let compute_radius = |node: usize| {
            let total_size: f64 = nodes_by_layer[graph.layers[node]].iter().map(|&other| graph.sizes[other]).sum();
            (graph.sizes[node] / total_size / std::f64::consts::PI).sqrt()
        };
        let mut neighbours = vec![Vec::new(); node_count];
        for &[a, b] in graph.links.iter().chain(&graph.vertical_links) {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let mut disc_indices = vec![0; node_count];
        let mut segment_ends = vec![Vec::new(); node_count];
        let mut layers = Vec::new();
        for (layer, nodes) in nodes_by_layer.iter().enumerate() {
            let mut discs =
                vec![[[f32::MAX.sqrt() / 2.0; LANE_COUNT], [0.0; _], [0.0; _]]; nodes.len().div_ceil(LANE_COUNT)];
            for (index, &node) in nodes.iter().enumerate() {
                disc_indices[node] = index;
                discs[index / LANE_COUNT][2][index % LANE_COUNT] = compute_radius(node) as f32;
            }
            let links = Vec::from_iter(graph.links.iter().filter(|&&[a, _]| graph.layers[a] == layer));
            for (index, link) in links.iter().enumerate() {
                (0..2).for_each(|end| segment_ends[link[end]].push([index, end]));
            }
            layers.push(LayerColumns { discs, segments: vec![Default::default(); links.len().div_ceil(LANE_COUNT)] });
        }
        Self {
            graph,
            extent: [aspect_ratio.sqrt(), 1.0 / aspect_ratio.sqrt()],
            points: vec![[0.0; 2]; node_count],
            radii: (0..node_count).map(compute_radius).collect(),
            layers,
            disc_indices,
            segment_ends,
            nodes_by_layer,
            neighbours,
        }
    }

    /// Moves `node` to the point nearest to `target` that keeps its margin.
    fn move_node(&mut self, node: usize, target: Point) {
        let point = [0, 1].map(|axis| {
            let margin = (BOUNDARY_MARGIN * self.radii[node]).min(0.45 * self.extent[axis]);
            target[axis].clamp(margin, self.extent[axis] - margin)
        });
        self.points[node] = point;
        let LayerColumns { discs, segments } = &mut self.layers[self.graph.layers[node]];
        for (axis, coordinate) in point.into_iter().enumerate() {
            let index = self.disc_indices[node];
            discs[index / LANE_COUNT][axis][index % LANE_COUNT] = coordinate as f32;
            for &[index, end] in &self.segment_ends[node] {
                segments[index / LANE_COUNT][end][axis][index % LANE_COUNT] = coordinate as f32;
            }
        }
    }

    /// Returns the sum of the energy terms that depend on the position of `node`.
    fn compute_energy(&self, node: usize) -> f64 {
        let layer = self.graph.layers[node];
        let compute_squared_distance = |other: usize| {
            let [dx, dy] = [0, 1].map(|axis| self.points[node][axis] - self.points[other][axis]);
            dx * dx + dy * dy
        };
        let mut energy = compute_collision_energy(self, node);
        for &other in &self.neighbours[node] {
            let distance = compute_squared_distance(other).sqrt();
            let rest_length = self.radii[node] + self.radii[other];
            energy += if self.graph.layers[other] == layer {
                let stretch = (distance / rest_length - 1.0).max(0.0);
                LENGTH_WEIGHT * stretch * stretch
            } else {
                let range = VERTICAL_RANGE * self.radii[node].max(self.radii[other]);
                VERTICAL_WEIGHT * (distance - range).max(0.0) / rest_length
            };
        }
        energy
    }

    /// Makes a random move, and reverts it unless the Metropolis criterion at `temperature` accepts it.
    fn try_move(&mut self, temperature: f64, random: &mut Random) {
        let node = random.next_below(self.points.len());
        let layer_nodes = &self.nodes_by_layer[self.graph.layers[node]];
        let choice = random.next_f64();
        let other = if choice < SWAP_PROBABILITY { layer_nodes[random.next_below(layer_nodes.len())] } else { node };
        let compute_energy =
            |state: &Self| state.compute_energy(node) + if other == node { 0.0 } else { state.compute_energy(other) };
        let previous_energy = compute_energy(self);
        let previous_points = [self.points[node], self.points[other]];
        if other != node {
            self.move_node(node, previous_points[1]);
            self.move_node(other, previous_points[0]);
        } else if choice < SWAP_PROBABILITY + JUMP_PROBABILITY {
            self.move_node(node, self.extent.map(|side| side * random.next_f64()));
        } else {
            let step = 3.0 * self.radii[node] * temperature.sqrt();
            self.move_node(node, previous_points[0].map(|value| value + step * (random.next_f64() - 0.5)));
        }
        let increase = compute_energy(self) - previous_energy;
        if increase > MAX_ACCEPTED_INCREASE * temperature
            || increase > 0.0 && random.next_f64() >= libm::exp(-increase / temperature)
        {
            self.move_node(node, previous_points[0]);
            if other != node {
                self.move_node(other, previous_points[1]);
            }
        }
    }
}

/// Returns the position of each node, with x and y from 0 to 1, in a rectangle of `aspect_ratio`.
pub fn align_layers(graph: &LayeredGraph, aspect_ratio: f64, random: &mut Random) -> Vec<Point> {
    let mut annealer = Annealer::new(graph, aspect_ratio);
    let node_count = graph.sizes.len();
    for node in 0..node_count {
        annealer.move_node(node, annealer.extent.map(|side| side * random.next_f64()));
    }
    let work_per_move = 1 + node_count + 2 * graph.links.len().pow(2) / node_count.max(1);
    let move_count = (MOVES_PER_NODE * node_count).min(MAX_WORK / work_per_move);
    let cooling_factor = libm::pow(FINAL_TEMPERATURE / INITIAL_TEMPERATURE, 1.0 / move_count as f64);
    let mut temperature = INITIAL_TEMPERATURE;
    for _ in 0..move_count {
        crate::budget::check_interrupt();
        annealer.try_move(temperature, random);
        temperature *= cooling_factor;
    }
    annealer.points.iter().map(|point| [0, 1].map(|axis| point[axis] / annealer.extent[axis])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_cycles_joined_at_every_node_are_drawn_above_each_other() {
        let create_cycle = |first: usize| (0..6).map(move |index| [first + index, first + (index + 1) % 6]);
        let graph = LayeredGraph {
            sizes: vec![1.0; 12],
            layers: [[0; 6], [1; 6]].concat(),
            links: create_cycle(0).chain(create_cycle(6)).collect(),
            vertical_links: (0..6).map(|node| [node, node + 6]).collect(),
        };
        let radius = (1.0 / 6.0 / std::f64::consts::PI).sqrt();
        for seed in 1..=5 {
            let points = align_layers(&graph, 1.0, &mut Random::new(seed));
            for &[a, b] in &graph.vertical_links {
                assert!(libm::hypot(points[a][0] - points[b][0], points[a][1] - points[b][1]) < radius, "seed {seed}");
            }
        }
    }
}
