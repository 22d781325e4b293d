//! Draws a small graph as inline SVG: boxes in layers from left to right, and arrows between them.

mod causes;
mod draw;
mod feeds;
mod graph;
mod grid;
mod lines;

pub(super) use causes::causes;
pub(super) use feeds::feeds;
