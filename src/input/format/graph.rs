//! Holds the edges of a tree or a graph to its rules.

use std::collections::{HashMap, HashSet};

use super::model::Graph;

/// The error has the index of the edge that is at fault, or 0.
pub fn check_graph(
    graph: &Graph,
    vertices: i64,
    edges: &[[i64; 2]],
) -> Result<(), (usize, String)> {
    let (rules, first) = (graph.rules, graph.first);
    let fault = |index: usize, what: &str| {
        Err((index, format!("the edge {} {} {what}", edges[index][0], edges[index][1])))
    };
    if vertices < 0 {
        return Err((0, format!("a graph cannot have {vertices} vertices")));
    }
    if let Some(index) = edges.iter().position(|[u, v]| rules.no_loops && u == v) {
        return fault(index, "is a loop");
    }
    if let Some(index) = edges.iter().position(|[u, v]| rules.ascending && u > v) {
        return fault(index, "must have its lower end first");
    }
    if rules.no_repeats && !rules.forest {
        let key =
            |[u, v]: [i64; 2]| if rules.directed || u < v { (u << 32) ^ v } else { (v << 32) ^ u };
        let mut keys: Vec<(i64, i64)> = edges.iter().map(|&edge| key(edge)).zip(0..).collect();
        keys.sort_unstable();
        let repeats = keys.windows(2).filter(|two| two[0].0 == two[1].0).map(|two| two[1].1);
        if let Some(index) = repeats.min() {
            return fault(index as usize, "is there twice, but the graph must be simple");
        }
    }
    if rules.connected && vertices - 1 > edges.len() as i64 {
        let edges = edges.len();
        let fault = format!("the graph is not connected: {vertices} vertices have {edges} edges");
        return Err((0, fault));
    }
    let last = first + vertices - 1;
    let walks =
        [(rules.path, last, false), (rules.reachable, first, false), (rules.strong, first, true)];
    for (_, lowest, is_back) in walks.into_iter().filter(|walk| walk.0 && vertices > 0) {
        let is_one_way = rules.directed || rules.acyclic;
        let reached = reached(edges, first, [!is_back, is_back || !is_one_way]);
        if let Some(apart) = (lowest..=last).find(|vertex| !reached.contains(vertex)) {
            let [from, to] = if is_back { [apart, first] } else { [first, apart] };
            return Err((0, format!("no path leads from {from} to {to}")));
        }
    }
    if !(rules.forest || rules.connected || rules.acyclic) {
        return Ok(());
    }
    let (size, ends) = compact(vertices, first, edges);
    let (mut sets, mut has_parent) = (Sets::new(size), vec![false; size]);
    for (index, &[u, v]) in ends.iter().enumerate() {
        if !sets.join(u, v) && rules.forest {
            return fault(index, "closes a cycle, which a tree or forest cannot have");
        }
        if rules.rooted && (v == 0 || std::mem::replace(&mut has_parent[v], true)) {
            return fault(index, &format!("must lead away from the root, {first}"));
        }
    }
    if let Some(apart) = (1..size).find(|&it| rules.connected && sets.find(it) != sets.find(0)) {
        let apart = apart as i64 + first;
        return Err((0, format!("the graph is not connected: no path joins {first} and {apart}")));
    }
    if rules.acyclic && has_cycle(size, &ends) {
        return Err((0, "the graph has a cycle, but must be acyclic".to_owned()));
    }
    Ok(())
}

/// The vertices that `start` leads to. `ways` says whether an edge may be left from each of its ends.
fn reached(edges: &[[i64; 2]], start: i64, ways: [bool; 2]) -> HashSet<i64> {
    let mut leaving = HashMap::<i64, Vec<i64>>::new();
    for end in (0..2).filter(|&end| ways[end]) {
        edges.iter().for_each(|edge| leaving.entry(edge[end]).or_default().push(edge[1 - end]));
    }
    let (mut reached, mut open) = (HashSet::from([start]), vec![start]);
    while let Some(vertex) = open.pop() {
        open.extend(leaving.remove(&vertex).into_iter().flatten().filter(|&it| reached.insert(it)));
    }
    reached
}

/// Numbers the vertices from 0. Where most have no edge they are left out, so that time and memory
/// follow the input's length.
fn compact(vertices: i64, first: i64, edges: &[[i64; 2]]) -> (usize, Vec<[usize; 2]>) {
    if vertices as usize <= 2 * edges.len() + 1 {
        let ends = edges.iter().map(|edge| edge.map(|end| (end - first) as usize));
        return (vertices as usize, ends.collect());
    }
    let mut numbers = HashMap::new();
    let mut number = |end: i64| {
        let next = numbers.len();
        *numbers.entry(end).or_insert(next)
    };
    let ends = edges.iter().map(|edge| edge.map(&mut number)).collect();
    (numbers.len(), ends)
}

/// Takes away vertices that no edge enters, until none is left or only cycles are.
fn has_cycle(size: usize, edges: &[[usize; 2]]) -> bool {
    let (mut entering, mut leaving) = (vec![0_usize; size], vec![Vec::new(); size]);
    for &[u, v] in edges {
        entering[v] += 1;
        leaving[u].push(v);
    }
    let mut free: Vec<usize> = (0..size).filter(|&vertex| entering[vertex] == 0).collect();
    while let Some(u) = free.pop() {
        for &v in &leaving[u] {
            entering[v] -= 1;
            free.extend((entering[v] == 0).then_some(v));
        }
    }
    entering.iter().any(|&edges| edges > 0)
}

/// Disjoint sets of vertices.
pub struct Sets(Vec<usize>);

impl Sets {
    pub fn new(size: usize) -> Self {
        Self((0..size).collect())
    }

    /// The member that stands for the set.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Returns whether the two were apart. What stood for `kept` stands for both.
    pub fn join(&mut self, kept: usize, other: usize) -> bool {
        let (kept, other) = (self.find(kept), self.find(other));
        self.0[other] = kept;
        kept != other
    }
}
