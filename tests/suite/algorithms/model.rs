//! The order of a scan, straight from its definition.

/// The balanced trees over some source rows, of which a filter may have dropped some.
pub(super) struct Trees<T, F> {
    /// Level `k` has the tree of each whole block of `2^k` rows.
    levels: Vec<Vec<Option<T>>>,
    combine: F,
}

impl<T: Copy, F: Fn(T, T) -> T> Trees<T, F> {
    pub(super) fn new(rows: impl IntoIterator<Item = Option<T>>, combine: F) -> Self {
        let mut trees = Trees { levels: vec![rows.into_iter().collect()], combine };
        while let Some(below) = trees.levels.last().filter(|level| level.len() > 1) {
            let level = below.chunks_exact(2).map(|pair| trees.join(pair[0], pair[1])).collect();
            trees.levels.push(level);
        }
        trees
    }

    fn join(&self, left: Option<T>, right: Option<T>) -> Option<T> {
        left.zip(right).map(|(left, right)| (self.combine)(left, right)).or(left).or(right)
    }

    /// The tree of the block `at` of a level, without the rows before `start`.
    fn tree(&self, level: usize, at: usize, start: usize) -> Option<T> {
        match (at << level >= start, (at + 1) << level > start) {
            (true, _) => self.levels[level][at],
            (false, true) => self
                .join(self.tree(level - 1, 2 * at, start), self.tree(level - 1, 2 * at + 1, start)),
            (false, false) => None,
        }
    }

    /// Folds the blocks that make up `end`, largest first, without the rows before `start`.
    pub(super) fn fold(&self, start: usize, end: usize) -> Option<T> {
        let levels = (0..self.levels.len()).rev().filter(|level| end >> level & 1 == 1);
        levels.fold(None, |sum, level| self.join(sum, self.tree(level, (end >> level) - 1, start)))
    }

    /// The inclusive scan of the kept rows.
    pub(super) fn scan(&self) -> Vec<T> {
        let kept = (0..self.levels[0].len()).filter(|&at| self.levels[0][at].is_some());
        kept.filter_map(|at| self.fold(0, at + 1)).collect()
    }
}

/// The balanced tree of `rows`.
pub(super) fn tree<T: Copy>(rows: &[T], combine: &impl Fn(T, T) -> T) -> Option<T> {
    if rows.len() < 2 {
        return rows.first().copied();
    }
    let (left, right) = rows.split_at(rows.len().next_power_of_two() / 2);
    Some(combine(tree(left, combine)?, tree(right, combine)?))
}

#[test]
fn the_model_groups_seven_rows_as_promised() {
    let trees = Trees::new((1..=7).map(Some), |a: u64, b| 10 * a + 3 * b);
    let pair = |a, b| 10 * a + 3 * b;
    assert_eq!(trees.scan()[6], pair(pair(pair(pair(1, 2), pair(3, 4)), pair(5, 6)), 7));
    assert_eq!(trees.fold(1, 4), Some(pair(2, pair(3, 4))));
}
