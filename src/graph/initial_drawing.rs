//! Selects the method for the initial drawing: hints, stress minimization, a serpentine or a planar drawing algorithm.

use super::crossings::find_crossing_pairs;
use super::edges::{connect_components, normalize_edges};
use super::planar_drawing::draw_planar_graph;
use super::serpentine::draw_serpentine;
use super::stress::StressLayout;
use super::{Edge, Families, Graph, Point, portals};
use crate::random::Random;

/// A node within this distance of an edge counts as a crossing.
const CROSSING_TOLERANCE: f64 = 1e-3;

/// The number of stress layouts is one of these budgets divided by the square of the node count.
const SYMMETRIC_STRESS_BUDGET: usize = 100_000;
const RETRY_STRESS_BUDGET: usize = 12_000;
const INITIAL_STRESS_BUDGET: usize = 3000;
const MAX_STRESS_LAYOUTS: usize = 24;

/// Returns a drawing without crossings, centred on the origin. Entries of `families` are removed only for exact
/// symmetry. An `attempt` above 0 has a larger search budget and more random variation.
pub(super) fn create_initial_drawing(
    graph: &Graph,
    radii: &[f64],
    families: &mut Families,
    aspect_ratio: f64,
    attempt: usize,
    random: &mut Random,
) -> Vec<Point> {
    let node_count = radii.len();
    let edges = normalize_edges(families.values().flatten());
    // The self-loops detect an isolated node that lies on an edge.
    let edges_and_loops: Vec<Edge> = edges.iter().copied().chain((0..node_count).map(|node| [node, node])).collect();
    let count_crossings = |points: &[Point]| find_crossing_pairs(points, &edges_and_loops, CROSSING_TOLERANCE).len();
    let mut hints: Option<Vec<Point>> = graph.hints.iter().map(|hint| hint.map(|[x, y]| [x - 0.5, y - 0.5])).collect();
    if let Some(hints) = &mut hints {
        // This moves the nodes that a reflection fixes onto its axis.
        let generators = graph.symmetry.iter().flat_map(|symmetry| &symmetry.generators);
        generators
            .filter(|generator| generator.is_reflection)
            .for_each(|reflection| reflection.symmetrize_vectors(hints));
    }
    if let Some(hints) = hints.filter(|hints| hints.len() == node_count && count_crossings(hints) == 0) {
        return hints;
    }

    // Stress layouts have the best quality, but on larger graphs they cost more and are less likely to be planar.
    let connected_edges = connect_components(&edges, node_count);
    let symmetry = graph.symmetry.as_ref();
    let symmetry = symmetry.filter(|symmetry| symmetry.is_drawable());
    let is_exact = symmetry.is_some_and(|symmetry| symmetry.exact);
    let budget = match symmetry {
        Some(_) => SYMMETRIC_STRESS_BUDGET,
        None if attempt > 0 => RETRY_STRESS_BUDGET,
        None => INITIAL_STRESS_BUDGET,
    };
    let layout_count = (budget / (node_count * node_count).max(1)).clamp(usize::from(is_exact), MAX_STRESS_LAYOUTS);
    let mut best_points = None;
    let mut min_crossing_count = usize::MAX;
    if layout_count > 0 {
        let mut layout = StressLayout::new(radii, &connected_edges, random);
        for _ in 0..layout_count {
            let points = layout.generate_points(symmetry, random);
            let crossing_count = count_crossings(&points);
            if crossing_count == 0 {
                return points;
            }
            if crossing_count < min_crossing_count {
                min_crossing_count = crossing_count;
                best_points = Some(points);
            }
        }
    }
    match best_points {
        Some(points) if is_exact || node_count < 3 => {
            portals::remove_crossing_families(families, &points, CROSSING_TOLERANCE);
            points
        }
        _ => {
            let points = match attempt {
                0 => draw_planar_graph(radii, &connected_edges),
                _ => draw_permuted_graph(radii, &connected_edges, random),
            };
            let serpentine = draw_serpentine(&points, &connected_edges, aspect_ratio);
            serpentine.filter(|serpentine| count_crossings(serpentine) == 0).unwrap_or(points)
        }
    }
}

/// Draws the graph with randomly permuted node indices, which selects another planar embedding or outer face.
fn draw_permuted_graph(radii: &[f64], edges: &[Edge], random: &mut Random) -> Vec<Point> {
    let mut permutation: Vec<usize> = (0..radii.len()).collect();
    random.shuffle(&mut permutation);
    let mut permuted_radii = radii.to_vec();
    permutation.iter().zip(radii).for_each(|(&index, &radius)| permuted_radii[index] = radius);
    let permuted_edges: Vec<Edge> = edges.iter().map(|edge| edge.map(|node| permutation[node])).collect();
    let points = draw_planar_graph(&permuted_radii, &normalize_edges(&permuted_edges));
    permutation.iter().map(|&index| points[index]).collect()
}
