//! Gives each node of a graph a cell, and leads each edge along the gaps between cells, so that none
//! crosses a box. Graphs are cut to a few dozen nodes before they get here.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Arrow, Picture};

/// The least height of a box, which holds three lines.
const HEIGHT: usize = 3 * LINE_HEIGHT + 8;
pub const LINE_HEIGHT: usize = 15;
pub const PADDING: usize = 10;
const ROW_GAP: usize = 18;
const GUTTER: usize = 48;
/// Leaves room for an edge that comes back to the first column or runs above the first row.
const MARGIN: usize = 16;
/// The width that fits a window of 1280 pixels, and that of ten characters of a name.
const PAGE_WIDTH: usize = 1214;
const TEN_CHARACTERS: usize = 73;
const MIN_CHARACTERS: usize = 28;
const MAX_CHARACTERS: usize = 64;
/// No more fit the page. A longer chain goes on in the second column of the next row.
const MAX_COLUMNS: usize = 4;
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
    /// The height of the boxes in each row.
    rows: Vec<usize>,
}

impl Grid {
    pub fn new(graph: &Picture) -> Grid {
        let cells = folded(place(graph));
        let count = |position: fn(&Cell) -> usize| cells.iter().map(position).max().unwrap_or(0) + 1;
        let (columns, rows) = (vec![MIN_CHARACTERS; count(|it| it.column)], vec![HEIGHT; count(|it| it.row)]);
        let mut grid = Grid { cells, columns, rows };
        for (node, cell) in graph.nodes.iter().zip(&grid.cells) {
            grid.columns[cell.column] = grid.columns[cell.column].max(node.width().min(MAX_CHARACTERS));
        }
        while grid.size().0 > PAGE_WIDTH
            && let Some(widest) = grid.columns.iter_mut().max()
        {
            *widest -= 1;
        }
        for (node, cell) in graph.nodes.iter().zip(&grid.cells) {
            let lines = node.lines(grid.columns[cell.column]).len();
            grid.rows[cell.row] = grid.rows[cell.row].max(HEIGHT + lines.saturating_sub(3) * LINE_HEIGHT);
        }
        grid
    }

    pub fn size(&self) -> (usize, usize) {
        // The last gutter stays, for edges that turn back.
        (self.left(self.columns.len()) - MARGIN / 2, self.top(self.rows.len()))
    }

    /// The left, top, width and height of a node's box.
    pub fn frame(&self, node: usize) -> [usize; 4] {
        let Cell { column, row } = self.cells[node];
        [self.left(column), self.top(row), self.width(column), self.rows[row]]
    }

    fn top(&self, row: usize) -> usize {
        MARGIN + self.rows[..row].iter().map(|height| height + ROW_GAP).sum::<usize>()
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
            let (start_x, start_y) = (self.left(from.column) + self.width(from.column), self.top(from.row) + PORTS[0]);
            let (end_x, end_y) = (self.left(to.column) - 1, self.top(to.row) + PORTS[port]);
            let lane_x = start_x + 9 + 7 * lanes[&edge.from];
            let detour = match is_open {
                true => String::new(),
                false => format!("V{}H{}", self.top(to.row) + 5 - ROW_GAP + 4 * (edge.from % 3), end_x - 10),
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

/// Breaks each row that is too long into several, as text wraps. The first column is left to the edits.
fn folded(cells: Vec<Cell>) -> Vec<Cell> {
    let turn = |cell: &Cell| cell.column.saturating_sub(1) / (MAX_COLUMNS - 1);
    let rows: BTreeSet<_> = cells.iter().map(|cell| (cell.row, turn(cell))).collect();
    let fold = |cell: &Cell| Cell {
        column: cell.column - turn(cell) * (MAX_COLUMNS - 1),
        row: rows.range(..(cell.row, turn(cell))).count(),
    };
    cells.iter().map(fold).collect()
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
    let columns = if widest > 1 && loose.len() <= LOOSE_COLUMNS { 1 } else { widest.clamp(LOOSE_COLUMNS, MAX_COLUMNS) };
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
