//! A graph as SVG.

use maud::{Markup, html};

use super::graph::{Picture, PictureNode};
use super::grid::{Grid, HEIGHT, PADDING};
use crate::render::html::category::Category;
use crate::render::html::words::visible;

/// A picture up to this wide may shrink to fit a laptop's window and stay legible.
const MAX_SHRUNK_WIDTH: usize = 1650;

impl Picture {
    pub fn draw(&self, label: &str) -> Markup {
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

    pub fn legend(&self, solid: &str) -> Markup {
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

/// Fewer characters of a module's address tell nothing.
const MIN_PLACE: usize = 8;

impl PictureNode {
    fn draw(&self, index: usize, grid: &Grid) -> Markup {
        let (x, y, width) = grid.frame(index);
        let room = grid.characters(index);
        // The first and last lines are set smaller.
        let small_room = room * 12 / 11;
        let place_room = small_room.saturating_sub(self.verb.chars().count() + 1);
        html! {
            a class={ "node " (self.category.map_or("rest", Category::name)) @if self.is_idle { " idle" } } data-node=(index)
                href=[self.target.as_ref().map(|id| format!("#{id}"))] {
                title { (visible(&self.description)) }
                rect x=(x) y=(y) width=(width) height=(HEIGHT) rx="6" {}
                // An inner picture clips glyphs that are wider than we reckon.
                svg x=(x + PADDING) y=(y) width=(width - PADDING - 2) height=(HEIGHT) aria-hidden="true" {
                    text y="15" { tspan { (self.verb) } @if place_room >= MIN_PLACE { " " (shorten(&self.place, place_room, 0)) } }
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
