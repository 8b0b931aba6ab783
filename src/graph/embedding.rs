//! Selects the best of several relaxed drawings, and converts it to normalized coordinates.

use super::crossings::find_crossing_pairs;
use super::edges::normalize_edges;
use super::energy::{ACCEPTABLE_ENERGY, CONGESTED_ENERGY, compute_energy};
use super::initial_drawing::create_initial_drawing;
use super::relaxation::relax_drawing;
use super::{Drawing, Edge, EmbeddingOptions, Families, Graph, Point, Route, bends, portals};
use crate::random::Random;
use std::collections::BTreeMap;

/// The radius of a node of average size.
const MEAN_RADIUS: f64 = 0.535;
/// The family id of the auxiliary edges that only keep attracting nodes near each other.
const ATTRACTION_FAMILY: usize = usize::MAX;

/// A relaxed drawing, centred on the origin, in units in which the average node has an area of 1.
#[derive(Clone, Debug)]
pub(super) struct Embedding {
    /// The points from this index on are the bend nodes of symmetric links.
    node_count: usize,
    points: Vec<Point>,
    radii: Vec<f64>,
    edges: Vec<Edge>,
    /// The path of each link, or `None` for a portal.
    link_paths: Vec<Option<LinkPath>>,
    options: EmbeddingOptions,
    /// Half the width and half the height of the rectangle.
    half_extent: Point,
}

/// The edges that represent one link: one edge, or two that meet at `bend_node`.
#[derive(Clone, Debug)]
struct LinkPath {
    edges: Vec<Edge>,
    bend_node: Option<usize>,
    family: usize,
}

struct Candidate {
    points: Vec<Point>,
    families: Families,
    /// The number of families that were removed to keep the drawing symmetric.
    removed_count: usize,
    energy: f64,
}

/// Draws `graph` in a rectangle whose width divided by its height is `aspect_ratio`.
pub fn embed_graph(graph: &Graph, options: &EmbeddingOptions, aspect_ratio: f64, random: &mut Random) -> Drawing {
    let node_count = graph.sizes.len();
    let mut subdivided = graph.clone();
    let link_paths = subdivide_central_links(&mut subdivided);
    let mean_size = graph.sizes.iter().sum::<f64>() / node_count as f64;
    let radii: Vec<f64> = subdivided.sizes.iter().map(|size| MEAN_RADIUS * (size / mean_size).sqrt()).collect();
    let area = node_count as f64;
    let half_extent = [(area * aspect_ratio).sqrt() / 2.0, (area / aspect_ratio).sqrt() / 2.0];

    let mut families = Families::new();
    link_paths.iter().for_each(|path| families.entry(path.family).or_default().extend(&path.edges));
    families.retain(|_, edges| edges.iter().all(|[a, b]| a != b));
    portals::planarize_families(&mut families, radii.len(), random);
    let exact_symmetry = subdivided.symmetry.as_ref().filter(|symmetry| symmetry.exact);
    let attraction_edges = if exact_symmetry.is_some() {
        Vec::new()
    } else {
        portals::select_planar_edges(&families, &options.attracting_pairs, radii.len())
    };
    let mut create_candidate = |families: &Families, attempt: usize| {
        let mut families = families.clone();
        families.insert(ATTRACTION_FAMILY, attraction_edges.clone());
        let initial_count = families.len();
        let mut points = create_initial_drawing(&subdivided, &radii, &mut families, aspect_ratio, attempt, random);
        let edges = normalize_edges(families.values().flatten());
        relax_drawing(&mut points, &radii, radii.len(), &edges, options, half_extent, exact_symmetry);
        let energy = compute_energy(&points, &radii, &edges, options, half_extent);
        Candidate { points, removed_count: initial_count - families.len(), families, energy }
    };
    let mut best = create_candidate(&families, 0);
    // Links are removed in three batches, because each removal can shorten the other links.
    let mut remaining_count = options.spare_link_count;
    while remaining_count > 0 {
        let batch_size = remaining_count.min(options.spare_link_count.div_ceil(3));
        portals::remove_longest_families(&mut families, &best.points, &radii, batch_size);
        best = create_candidate(&families, 1);
        remaining_count -= batch_size;
    }
    for attempt in 1..options.drawing_count {
        if best.removed_count == 0 && best.energy < ACCEPTABLE_ENERGY {
            break;
        }
        best = std::cmp::min_by(best, create_candidate(&families, attempt), |a, b| {
            a.removed_count.cmp(&b.removed_count).then(a.energy.total_cmp(&b.energy))
        });
    }
    let Candidate { points, families, energy, .. } = best;

    let edges = normalize_edges(families.values().flatten());
    let crossing_count = find_crossing_pairs(&points, &edges, 0.0).len();
    let link_paths = link_paths.into_iter().map(|path| families.contains_key(&path.family).then_some(path)).collect();
    let embedding = Embedding { node_count, points, radii, edges, link_paths, options: options.clone(), half_extent };
    let drawing = embedding.to_drawing(&BTreeMap::new(), crossing_count);
    let is_congested = energy > CONGESTED_ENERGY && exact_symmetry.is_none();
    Drawing { congested_embedding: is_congested.then_some(embedding), ..drawing }
}

/// Returns the path of each link. Under a half turn, a straight link between a node and its copy would pass
/// through the centre, so a bend node for it is added to `graph`.
fn subdivide_central_links(graph: &mut Graph) -> Vec<LinkPath> {
    let get_family = |link: usize| graph.symmetry.as_ref().map_or(link, |symmetry| symmetry.families[link]);
    let to_straight_path =
        |(link, &edge): (usize, &Edge)| LinkPath { edges: vec![edge], bend_node: None, family: get_family(link) };
    let mut paths: Vec<LinkPath> = graph.links.iter().enumerate().map(to_straight_path).collect();
    let generator = graph.symmetry.as_mut().and_then(|symmetry| symmetry.generators.first_mut());
    let Some(half_turn) = generator.filter(|generator| generator.order == 2 && !generator.is_reflection) else {
        return paths;
    };
    let bend_size = graph.sizes.iter().fold(f64::MAX, |min, &size| min.min(size)) / 8.0;
    let mut first_bend_by_family = BTreeMap::new();
    for path in &mut paths {
        let [a, b] = path.edges[0];
        if a != b && half_turn.images[a] == b {
            let bend_node = graph.sizes.len();
            let opposite_node = *first_bend_by_family.entry(path.family).or_insert(bend_node);
            half_turn.images.push(opposite_node);
            half_turn.images[opposite_node] = bend_node;
            graph.sizes.push(bend_size);
            graph.hints.push(graph.hints[a].map(|[x, y]| [1.0 - y, x]));
            path.edges = vec![[a, bend_node], [bend_node, b]];
            path.bend_node = Some(bend_node);
        }
    }
    paths
}

impl Embedding {
    /// `bends` has the bend points of each edge, in order from its lower node.
    fn to_drawing(&self, bends: &BTreeMap<Edge, Vec<Point>>, crossing_count: usize) -> Drawing {
        let [half_width, half_height] = self.half_extent;
        let normalize = |[x, y]: Point| [(x / half_width + 1.0) / 2.0, (y / half_height + 1.0) / 2.0];
        let to_route = |path: &Option<LinkPath>| {
            let Some(path) = path else { return Route::Portal };
            let mut via: Vec<Point> = Vec::new();
            for &[a, b] in &path.edges {
                match bends.get(&[a.min(b), a.max(b)]) {
                    Some(points) if a < b => via.extend(points),
                    Some(points) => via.extend(points.iter().rev()),
                    None => {}
                }
                if path.bend_node == Some(b) {
                    via.push(self.points[b]);
                }
            }
            if via.is_empty() { Route::Straight } else { Route::Via(via.into_iter().map(normalize).collect()) }
        };
        Drawing {
            positions: self.points[..self.node_count].iter().copied().map(normalize).collect(),
            routes: self.link_paths.iter().map(to_route).collect(),
            crossings: crossing_count,
            congested_embedding: None,
        }
    }
}

impl Drawing {
    /// Returns the drawing with bent links if it is too congested to grow zones from, and `None` otherwise. This takes
    /// many times as long as `embed_graph`.
    pub fn bend_links(&self) -> Option<Self> {
        let mut embedding = self.congested_embedding.clone()?;
        let Embedding { points, radii, edges, options, half_extent, .. } = &mut embedding;
        let bends = bends::relax_with_bends(points, radii, edges, options, *half_extent);
        Some(embedding.to_drawing(&bends, self.crossings))
    }
}
