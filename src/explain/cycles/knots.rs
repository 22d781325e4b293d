//! Finds the knots of a directed graph whose nodes are numbers: the groups in which every node leads to every other.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeRef, NodeFiltered};

use crate::input::config::graph::shortest_path_tree;

pub struct NumberedGraph(DiGraph<(), (), usize>);

impl NumberedGraph {
    /// `targets` lists, for each node, the nodes that it leads to. Of two equally short cycles, the earlier is found.
    pub fn new(targets: &[Vec<usize>]) -> NumberedGraph {
        let edges = targets.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |to| (from, *to)));
        // petgraph lists the edges of a node from the last that was added to the first.
        NumberedGraph(DiGraph::from_edges(edges.rev()))
    }

    /// The strongly connected components that hold a cycle, each sorted.
    pub fn knots(&self) -> Vec<Vec<usize>> {
        let mut knots = kosaraju_scc(&self.0);
        knots.retain(|nodes| nodes.len() > 1 || self.0.contains_edge(nodes[0], nodes[0]));
        for knot in &mut knots {
            knot.sort_unstable();
        }
        knots.sort_unstable();
        knots.into_iter().map(|knot| knot.into_iter().map(NodeIndex::index).collect()).collect()
    }

    /// The shortest way from `start` back to it within a knot, beginning with `start`.
    pub fn shortest_cycle(&self, knot: &[usize], start: usize) -> Vec<usize> {
        let within = NodeFiltered::from_fn(&self.0, |node: NodeIndex<usize>| knot.binary_search(&node.index()).is_ok());
        let reached_by = shortest_path_tree(&within, &[start.into()]);
        let previous = |node: usize| reached_by[&NodeIndex::new(node)].source().index();
        let mut cycle = vec![previous(start)];
        while let Some(&node) = cycle.last()
            && node != start
        {
            cycle.push(previous(node));
        }
        cycle.reverse();
        cycle
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_knot_holds_only_what_leads_back() {
        let graph = NumberedGraph::new(&[vec![1], vec![2, 4], vec![3, 0], vec![0], vec![5], vec![5]]);
        assert_eq!(graph.knots(), [vec![0, 1, 2, 3], vec![5]]);
        assert_eq!(graph.shortest_cycle(&[0, 1, 2, 3], 1), [1, 2, 0]);
        assert_eq!(graph.shortest_cycle(&[5], 5), [5]);
    }

    #[test]
    fn of_two_equally_short_cycles_the_earlier_is_found() {
        let graph = NumberedGraph::new(&[vec![2, 1], vec![0], vec![0]]);
        assert_eq!(graph.shortest_cycle(&[0, 1, 2], 0), [0, 2]);
    }
}
