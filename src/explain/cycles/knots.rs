//! Finds the parts of a directed graph in which every node leads to every other. Nodes are numbers.

use std::collections::VecDeque;

use foldhash::HashMap;

/// For each node, those that it leads to.
pub type Edges = Vec<Vec<usize>>;

/// The strongly connected components that hold a cycle, each sorted, by Kosaraju's algorithm.
pub fn knots(edges: &Edges) -> Vec<Vec<usize>> {
    let (mut is_seen, mut finished) = (vec![false; edges.len()], Vec::new());
    let mut stack = Vec::new();
    for start in 0..edges.len() {
        stack.extend((!std::mem::replace(&mut is_seen[start], true)).then(|| (start, edges[start].iter())));
        while let Some((node, nexts)) = stack.last_mut() {
            match nexts.find(|next| !std::mem::replace(&mut is_seen[**next], true)) {
                Some(next) => stack.push((*next, edges[*next].iter())),
                None => {
                    finished.push(*node);
                    stack.pop();
                }
            }
        }
    }
    let mut reversed = vec![Vec::new(); edges.len()];
    edges.iter().enumerate().for_each(|(from, nexts)| nexts.iter().for_each(|to| reversed[*to].push(from)));
    let (mut is_placed, mut knots) = (vec![false; edges.len()], Vec::new());
    for start in finished.into_iter().rev() {
        let (mut knot, mut pending) = (Vec::new(), vec![start]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_placed[node], true) {
                knot.push(node);
                pending.extend(&reversed[node]);
            }
        }
        knot.sort_unstable();
        knots.extend((knot.len() > 1 || knot.len() == 1 && edges[start].contains(&start)).then_some(knot));
    }
    knots.sort_unstable();
    knots
}

/// The shortest way from `start` back to it within a knot, beginning with `start`.
pub fn shortest_cycle(edges: &Edges, knot: &[usize], start: usize) -> Vec<usize> {
    let (mut reached_from, mut queue) = (HashMap::default(), VecDeque::from([start]));
    while let Some(node) = queue.pop_front().filter(|_| !reached_from.contains_key(&start)) {
        for next in edges[node].iter().filter(|next| knot.binary_search(next).is_ok()) {
            reached_from.entry(*next).or_insert_with(|| {
                queue.push_back(*next);
                node
            });
        }
    }
    let back =
        std::iter::successors(reached_from.get(&start), |node| reached_from.get(node).filter(|_| **node != start));
    let mut cycle: Vec<usize> = back.copied().collect();
    cycle.reverse();
    cycle
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_knot_holds_only_what_leads_back() {
        let edges = vec![vec![1], vec![2, 4], vec![3, 0], vec![0], vec![5], vec![5]];
        assert_eq!(knots(&edges), [vec![0, 1, 2, 3], vec![5]]);
        assert_eq!(shortest_cycle(&edges, &[0, 1, 2, 3], 1), [1, 2, 0]);
        assert_eq!(shortest_cycle(&edges, &[5], 5), [5]);
    }
}
