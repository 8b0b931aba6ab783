//! Force-directed relaxation that distributes a drawing over a rectangle and makes linked nodes adjacent, without
//! adding a crossing.

use super::crossings::{is_far_from_line, project_onto_segment};
use super::density::PressureField;
use super::mesh::Mesh;
use super::{Edge, EmbeddingOptions, Point, Symmetry, cross_product};
use crate::grid::select_max;
use multiversion::multiversion;

/// The force within an attracting or repelling pair equals that of a link that is too long by this much.
const PAIR_FORCE: f64 = 0.4;
/// The stiffness of a stretched segment of a bent link, relative to that of a straight link.
const BENT_LINK_STIFFNESS: f64 = 0.2;
const BOUNDARY_STIFFNESS: f64 = 4.0;
/// With at least this many nodes, each iteration adds `FLOW_WEIGHT` times the flow that equalizes their density.
const MIN_NODES_FOR_FLOW: usize = 30;
const FLOW_WEIGHT: f64 = 0.07;
const MAX_ITERATIONS: usize = 300;
/// The momentum is lower in this many final iterations, which damps oscillation.
const DAMPED_ITERATIONS: usize = 8;
/// The maximum displacement on each axis in one iteration.
const MAX_DISPLACEMENT: f64 = 0.5;
/// An invalid displacement is multiplied by `BACKTRACK_FACTOR` up to `MAX_BACKTRACKS` times, and then set to zero.
const BACKTRACK_FACTOR: f64 = 0.3;
const MAX_BACKTRACKS: usize = 4;
/// Prevents division by zero.
const MIN_DISTANCE: f64 = 1e-12;
/// The fixed points that enclose the mesh, as multiples of the half extent.
const ENCLOSING_CORNERS: [Point; 4] = [[-3.0, -3.0], [3.0, -3.0], [3.0, 3.0], [-3.0, 3.0]];

/// The sums of the forces on one point, and of their stiffnesses.
#[derive(Clone, Copy)]
struct ForceSum {
    x: f64,
    y: f64,
    stiffness: f64,
}

/// Moves `points` within the rectangle that extends by `half_extent` from the origin. The points from the index
/// `node_count` on are bend points of links.
pub(super) fn relax_drawing(
    points: &mut Vec<Point>,
    radii: &[f64],
    node_count: usize,
    edges: &[Edge],
    options: &EmbeddingOptions,
    half_extent: Point,
    symmetry: Option<&Symmetry>,
) {
    let point_count = points.len();
    let has_bends = node_count < point_count;
    if !has_bends {
        scale_to_fit(points, half_extent, symmetry);
    }
    points.extend(ENCLOSING_CORNERS.map(|[x, y]| [x * half_extent[0], y * half_extent[1]]));
    if let Some(mut mesh) = Mesh::new(points, edges) {
        let mut displacements = vec![[0.0; 2]; points.len()];
        let iteration_count = (if has_bends { 80 } else { 40 } + node_count / 2).min(MAX_ITERATIONS);
        // The flow would distort bent links.
        let mut pressure = (!has_bends && node_count >= MIN_NODES_FOR_FLOW).then(|| PressureField::new(half_extent));
        for iteration in 0..iteration_count {
            crate::budget::check_interrupt();
            let momentum = if iteration + DAMPED_ITERATIONS < iteration_count { 0.8 } else { 0.3 };
            let mut forces = compute_forces(&mesh, points, radii, node_count, options, half_extent);
            if let Some(pressure) = &mut pressure {
                for (force, flow) in forces.iter_mut().zip(pressure.compute_flows(points, radii)) {
                    *force = [force[0] + FLOW_WEIGHT * flow[0], force[1] + FLOW_WEIGHT * flow[1]];
                }
            }
            for (displacement, force) in displacements.iter_mut().zip(forces) {
                *displacement = [0, 1].map(|axis| {
                    (displacement[axis] * momentum + force[axis]).clamp(-MAX_DISPLACEMENT, MAX_DISPLACEMENT)
                });
            }
            if let Some(symmetry) = symmetry {
                symmetry.symmetrize_vectors(&mut displacements);
            }
            apply_displacements(&mesh, points, &mut displacements, half_extent, symmetry);
            mesh.flip_non_delaunay_edges(points);
        }
    }
    points.truncate(point_count);
}

/// Centres `points`, and scales each axis so that they fill the rectangle except for a margin.
fn scale_to_fit(points: &mut [Point], half_extent: Point, symmetry: Option<&Symmetry>) {
    let filled_fraction = (1.0 - 0.9 / (points.len() as f64).sqrt()).max(0.4);
    if symmetry.is_some_and(|symmetry| symmetry.generators[0].order % 3 == 0) {
        // Only a uniform scaling about the origin preserves a rotation by a third or a sixth of a turn.
        let radius = points.iter().fold(1e-6, |max: f64, [x, y]| max.max((x * x + y * y).sqrt()));
        let scale = half_extent[0] * filled_fraction / radius;
        return points.iter_mut().for_each(|point| *point = point.map(|coordinate| coordinate * scale));
    }
    for axis in 0..2 {
        let min = points.iter().fold(f64::MAX, |min, point| point[axis].min(min));
        let max = points.iter().fold(f64::MIN, |max, point| point[axis].max(max));
        let scale = 2.0 * half_extent[axis] * filled_fraction / (max - min).max(1e-6);
        points.iter_mut().for_each(|point| point[axis] = (point[axis] - (min + max) / 2.0) * scale);
    }
}

/// Returns the force on each point, divided by its total stiffness. Links are springs, nodes are elastic discs that
/// repel other nodes and their links, and the boundary exerts an inward force.
#[multiversion(targets("x86_64+avx2"))]
fn compute_forces(
    mesh: &Mesh,
    points: &[Point],
    radii: &[f64],
    node_count: usize,
    options: &EmbeddingOptions,
    half_extent: Point,
) -> Vec<Point> {
    let point_count = radii.len();
    let mut sums = vec![ForceSum { x: 0.0, y: 0.0, stiffness: 1.5 }; point_count];
    let mut add_force = |node: usize, [x, y]: Point, scale: f64, stiffness: f64| {
        let sum = &mut sums[node];
        sum.x += x * scale * stiffness;
        sum.y += y * scale * stiffness;
        sum.stiffness += stiffness;
    };
    // With bent links, stiffness increases with compression, so that the pressure propagates to the outer nodes.
    let compute_stiffness =
        |compression: f64| if node_count < point_count { (1.0 + compression).clamp(1.0, 30.0) } else { 1.0 };
    mesh.for_each_half_edge(|[a, b, opposite], is_link| {
        if a < b && b < point_count {
            let offset = [points[a][0] - points[b][0], points[a][1] - points[b][1]];
            let rest_length = (radii[a] + radii[b]) * if is_link { 1.0 } else { 1.2 };
            let distance_squared = offset[0] * offset[0] + offset[1] * offset[1];
            if is_link || distance_squared < rest_length * rest_length {
                let compression = rest_length / select_max(distance_squared.sqrt(), MIN_DISTANCE) - 1.0;
                let is_stretched_bend = b >= node_count && compression < 0.0;
                let stiffness = if is_stretched_bend { BENT_LINK_STIFFNESS } else { compute_stiffness(compression) };
                add_force(a, offset, compression, stiffness);
                add_force(b, offset, -compression, stiffness);
            }
        }
        if is_link && opposite < point_count {
            let clearance = radii[opposite] + if opposite < node_count { 0.15 } else { 0.08 };
            if is_far_from_line(points[opposite], points[a], points[b], clearance) {
                return;
            }
            let (fraction, offset) = project_onto_segment(points[opposite], points[a], points[b]);
            let distance_squared = offset[0] * offset[0] + offset[1] * offset[1];
            if distance_squared < clearance * clearance {
                let compression = clearance / select_max(distance_squared.sqrt(), MIN_DISTANCE) - 1.0;
                let stiffness = if opposite < node_count { 3.0 } else { 1.5 } * compute_stiffness(compression);
                add_force(opposite, offset, compression, stiffness);
                add_force(a, offset, -compression, stiffness * (1.0 - fraction));
                add_force(b, offset, -compression, stiffness * fraction);
            }
        }
    });
    for (pairs, force) in [(&options.attracting_pairs, -PAIR_FORCE), (&options.repelling_pairs, PAIR_FORCE)] {
        for &[a, b] in pairs {
            let offset = [points[a][0] - points[b][0], points[a][1] - points[b][1]];
            let scale = force / (offset[0] * offset[0] + offset[1] * offset[1]).sqrt().max(MIN_DISTANCE);
            add_force(a, offset, scale, 1.0);
            add_force(b, offset, -scale, 1.0);
        }
    }
    for (node, point) in points[..point_count].iter().enumerate() {
        let correction = [0, 1].map(|axis| {
            let limit = (half_extent[axis] - 0.85 * radii[node]).max(0.0);
            point[axis].clamp(-limit, limit) - point[axis]
        });
        if correction != [0.0; 2] {
            add_force(node, correction, 1.0, BOUNDARY_STIFFNESS);
        }
    }
    sums.into_iter().map(|ForceSum { x, y, stiffness }| [x, y].map(|sum| 0.7 * sum / stiffness)).collect()
}

/// Moves `points`, after shortening the `displacements` that would leave the rectangle or nearly invert a triangle.
#[multiversion(targets("x86_64+avx2"))]
fn apply_displacements(
    mesh: &Mesh,
    points: &mut [Point],
    displacements: &mut [Point],
    half_extent: Point,
    symmetry: Option<&Symmetry>,
) {
    let point_count = points.len() - ENCLOSING_CORNERS.len();
    let compute_min_area = |&[a, b, c]: &[usize; 3]| {
        let area = cross_product(points[a], points[b], points[c]);
        select_max(area.clamp(0.0, 1e-4), 0.2 * area)
    };
    let min_areas: Vec<f64> = mesh.triangles.iter().map(compute_min_area).collect();
    let displace = |node: usize, [dx, dy]: Point| [points[node][0] + dx, points[node][1] + dy];
    let is_out_of_bounds = |node: usize, target: Point| {
        node < point_count
            && (0..2).any(|axis| target[axis].abs() > select_max(points[node][axis].abs(), 0.98 * half_extent[axis]))
    };
    let mut targets: Vec<Point> =
        displacements.iter().enumerate().map(|(node, &displacement)| displace(node, displacement)).collect();
    let mut is_invalid: Vec<bool> =
        targets.iter().enumerate().map(|(node, &target)| is_out_of_bounds(node, target)).collect();
    for backtrack_count in 0.. {
        for (&[a, b, c], &min_area) in mesh.triangles.iter().zip(&min_areas) {
            if cross_product(targets[a], targets[b], targets[c]) < min_area {
                [a, b, c].into_iter().for_each(|node| is_invalid[node] = true);
            }
        }
        if let Some(symmetry) = symmetry {
            symmetry.propagate_flags(&mut is_invalid);
        }
        let mut has_converged = true;
        for (node, (displacement, is_invalid)) in displacements.iter_mut().zip(&mut is_invalid).enumerate() {
            if !*is_invalid {
                continue;
            }
            if *displacement != [0.0; 2] {
                *displacement = if backtrack_count < MAX_BACKTRACKS {
                    displacement.map(|value| value * BACKTRACK_FACTOR)
                } else {
                    [0.0; 2]
                };
                targets[node] = displace(node, *displacement);
                has_converged = false;
            }
            *is_invalid = is_out_of_bounds(node, targets[node]);
        }
        if has_converged {
            break;
        }
    }
    points.copy_from_slice(&targets);
}
