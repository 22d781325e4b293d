//! Draws a small graph as inline SVG: boxes in layers from left to right, and arrows between them.

mod causes;
mod feeds;
mod grid;

use maud::{Markup, html};

pub(super) use causes::causes;
pub(super) use feeds::feeds;

use super::category::Category;
use super::words::visible;
use crate::address::Mode;
use crate::report::Change;
use grid::{Grid, HEIGHT, PADDING};

/// A picture up to this wide may shrink to fit a laptop's window and stay legible.
const MAX_SHRUNK_WIDTH: usize = 1550;

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    /// The most telling first: where edges form a cycle, a later one is drawn backwards.
    edges: Vec<Edge>,
}

struct Node {
    /// None for a box that counts what did not fit.
    category: Option<Category>,
    /// What happens, such as `-/+ replace`, and where.
    verb: String,
    place: String,
    name: String,
    detail: String,
    /// All of it in words, with nothing cut.
    description: String,
    target: Option<String>,
    /// Where it stands among its layer, if the graph is a tree that knows best.
    row: Option<usize>,
}

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    certain: bool,
    /// A further cause of a change that stands under another.
    is_minor: bool,
}

impl Graph {
    fn draw(&self, label: &str) -> Markup {
        let grid = Grid::new(self);
        let (width, height) = grid.size();
        let paths = grid.paths(&self.edges);
        html! {
            div.picture {
                svg.fits[width <= MAX_SHRUNK_WIDTH] width=(width) height=(height)
                    viewBox={ "0 0 " (width) " " (height) } role="group" aria-label=(visible(label)) {
                    g aria-hidden="true" {
                        // The most telling edges are drawn last, on top.
                        @for (edge, path) in self.edges.iter().zip(paths).rev() {
                            path.edge.minor[edge.is_minor].guess[!edge.certain]
                                d=(path) data-from=(edge.from) data-to=(edge.to) {}
                        }
                    }
                    @for (index, node) in self.nodes.iter().enumerate() { (node.draw(index, &grid)) }
                }
            }
        }
    }

    fn leads(&self, from: usize, to: usize) -> bool {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = vec![from];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                pending.extend(self.edges.iter().filter(|edge| edge.from == node).map(|edge| edge.to));
            }
        }
        reached[to]
    }

    fn legend(&self, solid: &str) -> Markup {
        html! {
            @if !self.edges.is_empty() {
                p.legend {
                    span { (solid) }
                    @if self.edges.iter().any(|edge| edge.is_minor) { span.minor { "a further cause" } }
                    @if self.edges.iter().any(|edge| !edge.certain) { span.guess { "probably" } }
                }
            }
        }
    }
}

impl Node {
    /// In characters.
    fn width(&self) -> usize {
        let length = |text: &str| visible(text).chars().count();
        (length(&self.verb) + 1 + length(&self.place)).max(length(&self.name)).max(length(&self.detail))
    }

    fn draw(&self, index: usize, grid: &Grid) -> Markup {
        let (x, y, width) = grid.frame(index);
        let room = grid.characters(index);
        // The first and last lines are set smaller.
        let small_room = room * 12 / 11;
        let place_room = small_room.saturating_sub(self.verb.chars().count() + 1);
        html! {
            a class={ "node " (self.category.map_or("rest", Category::name)) } data-node=(index)
                href=[self.target.as_ref().map(|id| format!("#{id}"))] {
                title { (visible(&self.description)) }
                rect x=(x) y=(y) width=(width) height=(HEIGHT) rx="6" {}
                // An inner picture clips glyphs that are wider than we reckon.
                svg x=(x + PADDING) y=(y) width=(width - PADDING - 2) height=(HEIGHT) aria-hidden="true" {
                    text y="15" { tspan { (self.verb) } " " (shorten(&self.place, place_room, 0)) }
                    text.name y=(if self.detail.is_empty() { 35 } else { 30 }) { (shorten(&self.name, room, room / 2)) }
                    text y="45" { (shorten(&self.detail, small_room, small_room - 1)) }
                }
            }
        }
    }
}

/// Fits `text` to `room` characters by cutting what follows the first `head` of them.
fn shorten(text: &str, room: usize, head: usize) -> String {
    let text: Vec<char> = visible(text).chars().collect();
    if text.len() <= room {
        return text.into_iter().collect();
    }
    let tail = room.saturating_sub(head + 1);
    text[..head].iter().chain(&['…']).chain(&text[text.len() - tail..]).collect()
}

/// Splits a change's address, or one without keys, into its module and the rest.
fn split_address<'t>(address: &'t str, change: &Change) -> (&'t str, &'t str) {
    let data = if change.mode == Mode::Data { "data." } else { "" };
    let module_end = match &change.module {
        Some(module) if address.starts_with(&format!("{module}.{data}{}.", change.type_name)) => Some(module.len()),
        Some(_) => address.rfind(&format!(".{data}{}.{}", change.type_name, change.name)),
        None => None,
    };
    module_end.map_or(("", address), |end| (&address[..end], &address[end + 1..]))
}
