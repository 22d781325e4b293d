//! A graph as SVG.

use maud::{Markup, html};

use super::graph::{Picture, PictureNode};
use super::grid::{Grid, LINE_HEIGHT, PADDING};
use super::lines::BoxPart;
use crate::render::html::category::Category;
use crate::render::html::words::visible;

impl Picture {
    pub fn draw(&self, label: &str) -> Markup {
        let grid = Grid::new(self);
        let (width, height) = grid.size();
        let paths = grid.paths(&self.edges);
        html! {
            div.picture {
                svg width=(width) height=(height)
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

impl PictureNode {
    fn draw(&self, index: usize, grid: &Grid) -> Markup {
        let [x, y, width, height] = grid.frame(index);
        html! {
            a class={ "node " (self.category.map_or("rest", Category::name)) @if self.is_idle { " idle" } } data-node=(index)
                href=[self.target.as_ref().map(|id| format!("#{id}"))] {
                title { (visible(&self.description)) }
                rect x=(x) y=(y) width=(width) height=(height) rx="6" {}
                // An inner picture clips glyphs that are wider than we reckon.
                svg x=(x + PADDING) y=(y) width=(width - PADDING - 2) height=(height) aria-hidden="true" {
                    @for (at, (part, text)) in self.lines(grid.characters(index)).into_iter().enumerate() {
                        text class=(<&str>::from(part)) y=((at + 1) * LINE_HEIGHT + 1) {
                            @if part == BoxPart::Verb { tspan { (self.verb) } " " } (text)
                        }
                    }
                }
            }
        }
    }
}
