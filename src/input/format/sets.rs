//! Disjoint sets of vertices.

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

    /// Whether they were apart. What stood for `kept` stands for both.
    pub fn join(&mut self, kept: usize, other: usize) -> bool {
        let (kept, other) = (self.find(kept), self.find(other));
        self.0[other] = kept;
        kept != other
    }
}
