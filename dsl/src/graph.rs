//! Dependency order and cycles, without recursion.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

/// For each node, the nodes that it depends on.
pub struct Graph(pub Vec<Vec<usize>>);

impl Graph {
    /// The strongly connected components (Tarjan), each after those that it depends on, and sorted within.
    pub fn components(&self) -> Vec<Vec<usize>> {
        const UNSEEN: usize = 0;
        const FINISHED: usize = usize::MAX;
        let mut low = vec![UNSEEN; self.0.len()];
        let mut waiting = Vec::new();
        let mut components = Vec::new();
        for root in 0..self.0.len() {
            if low[root] != UNSEEN {
                continue;
            }
            waiting.push(root);
            low[root] = waiting.len();
            let mut path = vec![(root, waiting.len(), self.0[root].iter())];
            while let Some((node, place, edges)) = path.last_mut() {
                let (node, place) = (*node, *place);
                match edges.next() {
                    Some(&next) if low[next] == UNSEEN => {
                        waiting.push(next);
                        low[next] = waiting.len();
                        path.push((next, waiting.len(), self.0[next].iter()));
                    }
                    Some(&next) => low[node] = low[node].min(low[next]),
                    None => {
                        path.pop();
                        if low[node] == place {
                            let mut component = waiting.split_off(place - 1);
                            component.iter().for_each(|&member| low[member] = FINISHED);
                            component.sort_unstable();
                            components.push(component);
                        } else if let Some(&(parent, ..)) = path.last() {
                            low[parent] = low[parent].min(low[node]);
                        }
                    }
                }
            }
        }
        components
    }

    pub fn is_cycle(&self, component: &[usize]) -> bool {
        component.len() > 1 || self.0[component[0]].contains(&component[0])
    }

    /// A shortest way round from the first node of a component, if it has one.
    pub fn cycle(&self, component: &[usize]) -> Option<Vec<usize>> {
        if !self.is_cycle(component) {
            return None;
        }
        let members: FxHashSet<usize> = component.iter().copied().collect();
        let first = component[0];
        let mut came_from = FxHashMap::default();
        let mut queue = VecDeque::from([first]);
        while let Some(node) = queue.pop_front() {
            for &next in self.0[node].iter().filter(|next| members.contains(next)) {
                if next == first {
                    let mut way: Vec<usize> =
                        std::iter::successors(Some(node), |at| came_from.get(at).copied()).collect();
                    way.reverse();
                    return Some(way);
                }
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            }
        }
        None
    }
}
