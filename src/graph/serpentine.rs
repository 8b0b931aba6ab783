//! An initial drawing for a long, narrow graph, such as a chain or a ladder: its breadth-first layers lie across a
//! serpentine that fills the rectangle. The general methods draw such a graph on a circle, with long chords.

use super::edges::build_adjacency_lists;
use super::{Edge, Point};
use std::f64::consts::{PI, TAU};

/// A graph is long if it has at least this many layers for each node of its average layer.
const MIN_ELONGATION: f64 = 8.0;
/// The fraction of the distance between two rows of the serpentine that a layer spans.
const LAYER_WIDTH: f64 = 0.8;
/// The middle of a layer lags this fraction of a layer behind its ends, so that its nodes are not collinear.
const LAYER_CURVATURE: f64 = 0.3;

/// Returns the breadth-first layers from `root`. Each node's children are in the order of their edges in `points`.
fn list_layers(adjacency: &[Vec<usize>], points: &[Point], root: usize) -> Vec<Vec<usize>> {
    let compute_angle = |from: Point, to: Point| libm::atan2(to[1] - from[1], to[0] - from[0]);
    // The direction from each visited node to its parent. The root's points away from the drawing.
    let mut parent_angles = vec![None; adjacency.len()];
    parent_angles[root] = Some(compute_angle([0.0; 2], points[root]));
    let mut layers = Vec::new();
    let mut layer = vec![root];
    while !layer.is_empty() {
        let mut next_layer = Vec::new();
        for &node in &layer {
            let parent_angle = parent_angles[node].unwrap_or_default();
            let compute_turn =
                |&child: &usize| (compute_angle(points[node], points[child]) - parent_angle).rem_euclid(TAU);
            let mut children =
                Vec::from_iter(adjacency[node].iter().copied().filter(|&other| parent_angles[other].is_none()));
            children.sort_by(|a, b| compute_turn(a).total_cmp(&compute_turn(b)));
            children.iter().for_each(|&child| parent_angles[child] = Some(compute_angle(points[child], points[node])));
            next_layer.extend(children);
        }
        layers.push(std::mem::replace(&mut layer, next_layer));
    }
    layers
}

/// Returns the point at `distance` along a serpentine, and `offset` to its side. The rows are `row_length` long and 1
/// apart, and half circles join them.
fn locate_point(distance: f64, offset: f64, row_length: f64) -> Point {
    let period = row_length + PI / 2.0;
    let row = (distance / period).floor().max(0.0);
    let position = distance - row * period;
    let direction = if row % 2.0 == 0.0 { 1.0 } else { -1.0 };
    let radius = 0.5 - direction * offset;
    let (sine, cosine) = libm::sincos(2.0 * (position - row_length).max(0.0));
    [direction * (position.min(row_length) - row_length / 2.0 + radius * sine), row + 0.5 - radius * cosine]
}

/// Redraws the connected graph that `planar_points` draws without crossings, or returns `None` if it is not long. The
/// result may have crossings.
pub(super) fn draw_serpentine(planar_points: &[Point], edges: &[Edge], aspect_ratio: f64) -> Option<Vec<Point>> {
    let node_count = planar_points.len();
    let adjacency = build_adjacency_lists(edges, node_count);
    let peripheral_node = list_layers(&adjacency, planar_points, 0).last()?[0];
    let layers = list_layers(&adjacency, planar_points, peripheral_node);
    let elongation = (layers.len() * layers.len()) as f64 / node_count as f64;
    if elongation < MIN_ELONGATION {
        return None;
    }
    // A turn needs at least two layers, or its chords would touch the inner nodes.
    let elongation = elongation.min(layers.len() as f64 / 1.3);
    let row_count = (elongation / aspect_ratio).sqrt().round().max(1.0);
    let row_length = ((elongation - (row_count - 1.0) * PI / 2.0) / row_count).max(0.0);
    let layer_spacing = (row_count * (row_length + PI / 2.0) - PI / 2.0) / layers.len() as f64;
    let mut points = vec![[0.0; 2]; node_count];
    for (depth, layer) in layers.iter().enumerate() {
        for (index, &node) in layer.iter().enumerate() {
            let offset = (index as f64 + 0.5) / layer.len() as f64 - 0.5;
            let distance = (depth as f64 + 0.5 + LAYER_CURVATURE * 4.0 * offset * offset) * layer_spacing;
            points[node] = locate_point(distance, LAYER_WIDTH * offset, row_length);
        }
    }
    Some(points)
}
