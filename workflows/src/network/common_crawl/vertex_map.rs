//! Sets of vertices, and a number for each vertex of a set.

/// A bit for each vertex up to the highest one in it.
#[derive(Default)]
pub(super) struct VertexSet {
    words: Vec<u64>,
}

impl VertexSet {
    /// Adds a vertex, and tells whether it is new.
    #[inline]
    pub fn insert(&mut self, vertex: u32) -> bool {
        let (word, bit) = place_of(vertex);
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        let is_new = self.words[word] & bit == 0;
        self.words[word] |= bit;
        is_new
    }

    #[inline(always)]
    pub fn contains(&self, vertex: u32) -> bool {
        let (word, bit) = place_of(vertex);
        self.words.get(word).is_some_and(|word| word & bit != 0)
    }

    /// The first and the last vertex of the earliest gap in the set. The end of the set is no gap.
    pub fn first_gap(&self) -> Option<(u32, u32)> {
        let word = self.words.iter().position(|&word| word != u64::MAX)?;
        let first = word as u32 * 64 + self.words[word].trailing_ones();
        let highest = (self.words.len() * 64 - 1) as u32;
        let next = (first..=highest).find(|&vertex| self.contains(vertex))?;
        Some((first, next - 1))
    }
}

/// The word that has a vertex's bit, and that bit.
#[inline(always)]
fn place_of(vertex: u32) -> (usize, u64) {
    (vertex as usize / 64, 1 << (vertex % 64))
}

/// A number for each vertex of a set. A vertex outside the set costs a bit and a half. The numbers are in the
/// order of their vertices.
pub(super) struct VertexMap {
    set: VertexSet,
    /// How many vertices of the set come before each of its words.
    before: Vec<u32>,
    numbers: Vec<u32>,
}

impl VertexMap {
    /// Every vertex of the set begins with the number 0.
    pub fn new(set: VertexSet) -> Self {
        let mut before = Vec::with_capacity(set.words.len());
        let mut count = 0;
        for word in &set.words {
            before.push(count as u32);
            count += word.count_ones() as usize;
        }
        Self {
            set,
            before,
            numbers: vec![0; count],
        }
    }

    /// Does nothing for a vertex that is not in the set.
    pub fn set(&mut self, vertex: u32, number: u32) {
        if let Some(position) = self.position(vertex) {
            self.numbers[position] = number;
        }
    }

    #[inline(always)]
    pub fn get(&self, vertex: u32) -> Option<u32> {
        self.position(vertex).map(|position| self.numbers[position])
    }

    #[inline(always)]
    pub fn contains(&self, vertex: u32) -> bool {
        self.set.contains(vertex)
    }

    #[inline(always)]
    fn position(&self, vertex: u32) -> Option<usize> {
        if !self.set.contains(vertex) {
            return None;
        }
        let (word, bit) = place_of(vertex);
        Some(self.before[word] as usize + (self.set.words[word] & (bit - 1)).count_ones() as usize)
    }
}
