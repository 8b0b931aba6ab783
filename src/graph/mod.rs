//! Embeds a zone graph in a rectangle without crossings. Independent of cells, Lua and games.
//!
//! A minimum set of links whose removal makes the graph planar becomes portals. The other links get an initial drawing
//! without crossings, which a force-directed relaxation improves with moves that cannot add a crossing.

mod alignment;
mod bends;
mod crossings;
mod density;
mod edges;
mod embedding;
mod energy;
mod initial_drawing;
mod mesh;
mod planar_drawing;
mod planarity;
mod portals;
mod relaxation;
mod serpentine;
mod stress;
mod symmetry;
#[cfg(test)]
pub(crate) mod tests;
mod triangulation;

pub use alignment::{LayeredGraph, align_layers};
pub use embedding::embed_graph;
pub use planarity::is_planar;
pub use symmetry::{Automorphism, Symmetry};

use embedding::Embedding;
use std::collections::BTreeMap;

pub type Point = [f64; 2];
pub type Edge = [usize; 2];

/// The edges of each link family, by family id. The edges of a family are drawn or removed together.
type Families = BTreeMap<usize, Vec<Edge>>;

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// The relative area of each node.
    pub sizes: Vec<f64>,
    /// The initial position of each node, with x and y from 0 to 1. They are used only if every node has one.
    pub hints: Vec<Option<Point>>,
    /// Parallel links are allowed. A self-loop always becomes a portal.
    pub links: Vec<Edge>,
    pub symmetry: Option<Symmetry>,
}

#[derive(Clone, Debug, Default)]
pub struct EmbeddingOptions {
    /// Pairs of nodes that should be adjacent.
    pub attracting_pairs: Vec<Edge>,
    /// Pairs of nodes that should be far apart.
    pub repelling_pairs: Vec<Edge>,
    /// The maximum number of candidate drawings. The one with the lowest energy is selected.
    pub drawing_count: usize,
    /// This many of the longest links become portals, although they could be drawn.
    pub spare_link_count: usize,
}

#[derive(Clone, Debug)]
pub struct Drawing {
    /// The position of each node, with x and y from 0 to 1.
    pub positions: Vec<Point>,
    pub routes: Vec<Route>,
    /// The number of crossings in the final drawing, excluding portals.
    pub crossings: usize,
    /// The input of `bend_links`. It is `Some` if straight links leave too little space for the zones.
    congested_embedding: Option<Embedding>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Straight,
    /// The bend points, in order from the link's first node.
    Via(Vec<Point>),
    Portal,
}

/// Returns the cross product of `b - a` and `c - a`, which is twice the signed area of the triangle.
#[inline]
fn cross_product(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}
