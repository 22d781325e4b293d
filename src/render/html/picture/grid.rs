//! Gives each node of a graph a cell, and leads each edge along the gaps between cells, so that none
//! crosses a box. Graphs are cut to a few dozen nodes before they get here.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Arrow, Picture};

pub const HEIGHT: usize = 52;
pub const PADDING: usize = 10;
const ROW_GAP: usize = 14;
const GUTTER: usize = 48;
/// Leaves room for an edge that comes back to the first column or runs above the first row.
const MARGIN: usize = 16;
/// The width to aim for, and that of ten characters of a name.
const PAGE_WIDTH: usize = 1230;
const TEN_CHARACTERS: usize = 73;
const MIN_CHARACTERS: usize = 28;
const MAX_CHARACTERS: usize = 64;
/// The first column holds the edits, so it is cut last.
const FIRST_COLUMN_BONUS: usize = 10;
/// Nodes without edges fill rows of at least this many.
const LOOSE_COLUMNS: usize = 3;
/// Vertical lines in one gutter.
const LANES: usize = 4;
/// Where edges enter a box, from its top.
const PORTS: [usize; 5] = [HEIGHT / 2, HEIGHT / 2 - 11, HEIGHT / 2 + 11, HEIGHT / 2 - 20, HEIGHT / 2 + 20];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    column: usize,
    row: usize,
}

pub struct Grid {
    cells: Vec<Cell>,
    /// The width of each column, in characters.
    columns: Vec<usize>,
}

impl Grid {
    pub fn new(graph: &Picture) -> Grid {
        let cells = place(graph);
        let count = cells.iter().map(|cell| cell.column + 1).max().unwrap_or(1);
        let mut columns = vec![MIN_CHARACTERS; count];
        let mut names = columns.clone();
        for (node, cell) in graph.nodes.iter().zip(&cells) {
            names[cell.column] = names[cell.column].max(node.name_width().min(MAX_CHARACTERS));
            columns[cell.column] = columns[cell.column].max(node.width().min(MAX_CHARACTERS));
        }
        let mut grid = Grid { cells, columns };
        while grid.size().0 > PAGE_WIDTH
            && let Some(column) = grid.column_to_cut(&names)
        {
            grid.columns[column] -= 1;
        }
        grid
    }

    /// No column gets narrower than the names in it.
    fn column_to_cut(&self, names: &[usize]) -> Option<usize> {
        let wide = (0..self.columns.len()).filter(|column| self.columns[*column] > names[*column]);
        wide.max_by_key(|&column| self.columns[column] + if column == 0 { 0 } else { FIRST_COLUMN_BONUS })
    }

    pub fn size(&self) -> (usize, usize) {
        let rows = self.cells.iter().map(|cell| cell.row + 1).max().unwrap_or(1);
        // The last gutter stays, for edges that turn back.
        (self.left(self.columns.len()) - MARGIN / 2, top(rows))
    }

    /// The left, top and width of a node's box.
    pub fn frame(&self, node: usize) -> (usize, usize, usize) {
        let Cell { column, row } = self.cells[node];
        (self.left(column), top(row), self.width(column))
    }

    pub fn characters(&self, node: usize) -> usize {
        self.columns[self.cells[node].column]
    }

    fn width(&self, column: usize) -> usize {
        self.columns[column] * TEN_CHARACTERS / 10 + 2 * PADDING
    }

    fn left(&self, column: usize) -> usize {
        MARGIN + (0..column).map(|column| self.width(column) + GUTTER).sum::<usize>()
    }

    /// The path data of each edge, arrowhead included.
    pub fn paths(&self, edges: &[Arrow]) -> Vec<String> {
        let lanes = self.lanes(edges);
        let mut arrivals = vec![0; self.cells.len()];
        let path = |edge: &Arrow| {
            let (from, to) = (self.cells[edge.from], self.cells[edge.to]);
            let is_taken = |column| self.cells.contains(&Cell { column, row: to.row });
            let is_open = from.column < to.column && !(from.column + 1..to.column).any(is_taken);
            // The middle port is kept for a straight arrow from the neighbour on the left.
            let has_neighbour = to.column.checked_sub(1).is_some_and(is_taken);
            let port = if is_open && from.row == to.row {
                0
            } else {
                let has_straight = edges.iter().any(|one| one.to == edge.to && self.cells[one.from].row == to.row);
                arrivals[edge.to] += 1;
                (arrivals[edge.to] - usize::from(!has_neighbour && !has_straight)).min(PORTS.len() - 1)
            };
            let (start_x, start_y) = (self.left(from.column) + self.width(from.column), top(from.row) + PORTS[0]);
            let (end_x, end_y) = (self.left(to.column) - 1, top(to.row) + PORTS[port]);
            let lane_x = start_x + 9 + 7 * lanes[&edge.from];
            let detour = match is_open {
                true => String::new(),
                false => format!("V{}H{}", top(to.row) - ROW_GAP + 3 + 4 * (edge.from % 3), end_x - 10),
            };
            format!("M{start_x} {start_y}H{lane_x}{detour}V{end_y}H{end_x}m-5 -4l5 4l-5 4")
        };
        edges.iter().map(path).collect()
    }

    /// The edges of one node share a vertical line, which keeps clear of the others in its gutter.
    fn lanes(&self, edges: &[Arrow]) -> BTreeMap<usize, usize> {
        let mut spans: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
        for edge in edges {
            let (from, to) = (self.cells[edge.from].row, self.cells[edge.to].row);
            let span = spans.entry(edge.from).or_insert((from, from));
            *span = (span.0.min(to), span.1.max(to));
        }
        let mut lanes = BTreeMap::new();
        for (&node, &(first, last)) in &spans {
            let meets = |other: usize| {
                self.cells[other].column == self.cells[node].column
                    && spans[&other].0 <= last
                    && first <= spans[&other].1
            };
            let taken: Vec<usize> = lanes.iter().filter(|(other, _)| meets(**other)).map(|(_, lane)| *lane).collect();
            lanes.insert(node, (0..LANES).find(|lane| !taken.contains(lane)).unwrap_or(node % LANES));
        }
        lanes
    }
}

fn top(row: usize) -> usize {
    MARGIN + row * (HEIGHT + ROW_GAP)
}

/// Connected nodes stand in layers, and the others fill rows below them.
fn place(graph: &Picture) -> Vec<Cell> {
    let layers = layers(graph);
    let has_edge = |node: usize| graph.edges.iter().any(|edge| edge.from == node || edge.to == node);
    let (mut connected, loose): (Vec<usize>, Vec<usize>) =
        (0..graph.nodes.len()).partition(|node| has_edge(*node) || graph.nodes[*node].row.is_some());
    connected.sort_by_key(|node| (graph.nodes[*node].row.is_none(), layers[*node]));

    let mut cells: BTreeMap<usize, Cell> = BTreeMap::new();
    for node in connected {
        let parents = graph.edges.iter().filter(|edge| edge.to == node).filter_map(|edge| cells.get(&edge.from));
        let wanted = graph.nodes[node].row.or(parents.max_by_key(|cell| cell.column).map(|cell| cell.row));
        let mut cell = Cell { column: layers[node], row: wanted.unwrap_or(0) };
        while cells.values().any(|other| *other == cell) {
            cell.row += 1;
        }
        cells.insert(node, cell);
    }
    let rows: BTreeSet<usize> = cells.values().map(|cell| cell.row).collect();
    cells.values_mut().for_each(|cell| cell.row = rows.range(..cell.row).count());

    let widest = cells.values().map(|cell| cell.column + 1).max().unwrap_or(0);
    let columns = if widest > 1 && loose.len() <= LOOSE_COLUMNS { 1 } else { widest.max(LOOSE_COLUMNS) };
    for (index, node) in loose.into_iter().enumerate() {
        cells.insert(node, Cell { column: index % columns, row: rows.len() + index / columns });
    }
    cells.into_values().collect()
}

/// The length of the longest path to each node, without the edges that would close a cycle.
fn layers(graph: &Picture) -> Vec<usize> {
    let count = graph.nodes.len();
    let mut reaches: Vec<BTreeSet<usize>> = (0..count).map(|node| [node].into()).collect();
    let mut forward = Vec::new();
    for edge in &graph.edges {
        let onward = reaches[edge.to].clone();
        if !onward.contains(&edge.from) {
            reaches.iter_mut().filter(|set| set.contains(&edge.from)).for_each(|set| set.extend(&onward));
            forward.push(edge);
        }
    }
    // A node reaches more than any that it leads to, so this is a topological order.
    forward.sort_by_key(|edge| std::cmp::Reverse(reaches[edge.from].len()));
    let mut layers = vec![0; count];
    forward.iter().for_each(|edge| layers[edge.to] = layers[edge.to].max(layers[edge.from] + 1));
    layers
}
