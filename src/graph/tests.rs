//! Checks the planarity test and the embedding against brute-force reference implementations.

use super::planarity::is_planar;
use super::{Drawing, Edge, EmbeddingOptions, Graph, Point, Route, embed_graph};
use crate::random::Random;
use crate::test_support::create_seeded_config;
use proptest::prelude::*;
use std::collections::BTreeSet;

/// Returns the index of the face that has the directed edge `edge`, and that face's third node.
fn find_face(faces: &[[usize; 3]], edge: Edge) -> Option<(usize, usize)> {
    faces.iter().enumerate().find_map(|(index, face)| {
        let corner = (0..3).find(|&corner| [face[corner], face[(corner + 1) % 3]] == edge)?;
        Some((index, face[(corner + 2) % 3]))
    })
}

/// Builds a random triangulation by splitting faces and flipping edges, and keeps each edge with `edge_probability`.
pub(crate) fn create_planar_graph(node_count: usize, edge_probability: f64, random: &mut Random) -> Vec<Edge> {
    let mut faces = vec![[0, 1, 2], [2, 1, 0]];
    for node in 3..node_count {
        let [a, b, c] = faces.swap_remove(random.next_below(faces.len()));
        faces.extend([[a, b, node], [b, c, node], [c, a, node]]);
    }
    for _ in 0..3 * node_count {
        let index = random.next_below(faces.len());
        faces[index].rotate_left(1);
        let [a, b, c] = faces[index];
        let (adjacent_index, d) = find_face(&faces, [b, a]).unwrap();
        if c != d && find_face(&faces, [c, d]).is_none() {
            faces[index] = [c, a, d];
            faces[adjacent_index] = [d, b, c];
        }
    }
    let edges: BTreeSet<Edge> =
        faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|[a, b]| a < b).collect();
    let mut edges: Vec<Edge> = edges.into_iter().filter(|_| random.next_f64() < edge_probability).collect();
    random.shuffle(&mut edges);
    edges
}

fn create_complete_graph(node_count: usize) -> Vec<Edge> {
    (0..node_count).flat_map(|b| (0..b).map(move |a| [a, b])).collect()
}

/// Embeds `links` with random node sizes, and returns the drawing with bent links if it has one.
fn embed_links(node_count: usize, links: &[Edge], random: &mut Random) -> Drawing {
    let sizes = (0..node_count).map(|_| 0.5 + random.next_f64()).collect();
    let graph = Graph { sizes, hints: vec![None; node_count], links: links.to_vec(), ..Graph::default() };
    let drawing = embed_graph(&graph, &EmbeddingOptions::default(), 1.0, random);
    assert_eq!(count_crossings(&drawing, links), 0);
    drawing.bend_links().unwrap_or(drawing)
}

/// Counts the ordered pairs of line segments that cross in `drawing`.
fn count_crossings(drawing: &Drawing, links: &[Edge]) -> usize {
    let mut segments: Vec<[Point; 2]> = Vec::new();
    for (&[a, b], route) in links.iter().zip(&drawing.routes).filter(|(_, route)| **route != Route::Portal) {
        let bends = if let Route::Via(bends) = route { &bends[..] } else { &[] };
        let polyline = [&[drawing.positions[a]], bends, &[drawing.positions[b]]].concat();
        segments.extend(polyline.array_windows::<2>());
    }
    let get_side = |[a, b]: [Point; 2], c: Point| (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    let separates = |line: [Point; 2], [a, b]: [Point; 2]| get_side(line, a) * get_side(line, b) < 0.0;
    segments.iter().map(|&a| segments.iter().filter(|&&b| separates(a, b) && separates(b, a)).count()).sum()
}

fn count_portals(drawing: &Drawing) -> usize {
    drawing.routes.iter().filter(|route| **route == Route::Portal).count()
}

/// Applies Wagner's theorem by brute force: a graph is planar unless it has a K5 or K3,3 minor.
fn is_planar_by_brute_force(edges: &[Edge], node_count: usize) -> bool {
    let mut adjacency = vec![0u32; node_count];
    for &[a, b] in edges.iter().filter(|[a, b]| a != b) {
        adjacency[a] |= 1 << b;
        adjacency[b] |= 1 << a;
    }
    let list_nodes = |subset: u32| (0..node_count).filter(move |node| subset >> node & 1 == 1);
    let is_obstruction = |subset: u32| match subset.count_ones() {
        5 => list_nodes(subset).all(|node| (adjacency[node] | 1 << node) & subset == subset),
        3 => list_nodes(subset).fold(!0, |common, node| common & adjacency[node]).count_ones() >= 3,
        _ => false,
    };
    let is_contraction_planar = |&[a, b]: &Edge| {
        let relabel = |node: usize| if node == a.max(b) { a.min(b) } else { node - usize::from(node > a.max(b)) };
        let contracted: Vec<Edge> = edges.iter().map(|edge| edge.map(relabel)).collect();
        a == b || is_planar_by_brute_force(&contracted, node_count - 1)
    };
    !(0..1 << node_count).any(is_obstruction) && (node_count <= 5 || edges.iter().all(is_contraction_planar))
}

proptest! {
    #![proptest_config(create_seeded_config(150))]

    #[test]
    fn planar_graphs_have_no_crossings_or_portals(node_count in 3..70usize, density in 0.2..1.2, seed: u64) {
        let mut random = Random::new(seed);
        let links = create_planar_graph(node_count, density, &mut random);
        let drawing = embed_links(node_count, &links, &mut random);
        prop_assert_eq!(count_portals(&drawing), 0);
        prop_assert_eq!(drawing.crossings, 0);
        prop_assert_eq!(count_crossings(&drawing, &links), 0);
        prop_assert!(drawing.positions.iter().flatten().all(|coordinate| (0.0..=1.0).contains(coordinate)));
    }

    #[test]
    fn small_graphs_have_minimum_portal_count(node_count in 5..8usize, density in 0.5..0.85, seed: u64) {
        let mut random = Random::new(seed);
        let mut links = create_complete_graph(node_count);
        links.retain(|_| random.next_f64() < density);
        prop_assert_eq!(is_planar(&links, node_count), is_planar_by_brute_force(&links, node_count));
        let drawing = embed_links(node_count, &links, &mut random);
        prop_assert_eq!(count_crossings(&drawing, &links), 0);
        let portal_count = count_portals(&drawing);
        for removed in (0..1u32 << links.len()).filter(|subset| subset.count_ones() as usize + 1 == portal_count) {
            let remaining: Vec<Edge> =
                (0..links.len()).filter(|index| removed >> index & 1 == 0).map(|index| links[index]).collect();
            prop_assert!(!is_planar(&remaining, node_count));
        }
    }
}

#[test]
fn draws_deeply_nested_triangles_without_crossings() {
    let create_triangle = |first: usize| (0..3).map(move |corner| [first + corner, first + (corner + 1) % 3]);
    let links: Vec<Edge> =
        (0..60).flat_map(|depth| create_triangle(3 * depth)).chain((3..180).map(|node| [node - 3, node])).collect();
    let drawing = embed_links(180, &links, &mut Random::new(1));
    assert_eq!(count_portals(&drawing), 0);
    assert_eq!(count_crossings(&drawing, &links), 0);
}

#[test]
fn portal_count_equals_the_skewness_of_standard_graphs() {
    let petersen: Vec<Edge> =
        (0..5).flat_map(|node| [[node, (node + 1) % 5], [node, node + 5], [node + 5, (node + 2) % 5 + 5]]).collect();
    let hypercube: Vec<Edge> =
        create_complete_graph(16).into_iter().filter(|[a, b]| (a ^ b).is_power_of_two()).collect();
    let cases =
        [(5, create_complete_graph(5), 1), (6, create_complete_graph(6), 3), (10, petersen, 2), (16, hypercube, 4)];
    for (node_count, links, expected) in cases {
        assert_eq!(
            count_portals(&embed_links(node_count, &links, &mut Random::new(2))),
            expected,
            "{node_count} nodes"
        );
    }
}

#[test]
fn mean_link_length_is_close_to_one_node_width() {
    let lattice: Vec<Edge> =
        create_complete_graph(49).into_iter().filter(|[a, b]| b - a == 7 || b - a == 1 && b % 7 != 0).collect();
    let tree: Vec<Edge> = (1..49).map(|node| [(node - 1) / 2, node]).collect();
    let ladder: Vec<Edge> =
        create_complete_graph(200).into_iter().filter(|[a, b]| b - a == 2 || b - a == 1 && a % 2 == 0).collect();
    let chain: Vec<Edge> = (1..200).map(|node| [node - 1, node]).collect();
    for (node_count, links) in [(49, lattice), (49, tree), (200, ladder), (200, chain)] {
        let positions = embed_links(node_count, &links, &mut Random::new(3)).positions;
        let compute_length = |&[a, b]: &Edge| {
            (node_count as f64).sqrt()
                * libm::hypot(positions[a][0] - positions[b][0], positions[a][1] - positions[b][1])
        };
        let mean = links.iter().map(compute_length).sum::<f64>() / links.len() as f64;
        assert!(mean < 1.4, "the mean link length is {mean} node widths");
    }
}
