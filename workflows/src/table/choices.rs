//! Which items of a row's lists go together.

use std::ops::Range;

use super::Items;
use crate::Result;

/// Goes through the ways to take one item from each of a row's cells.
///
/// Two fields under one path, such as `urls[].to` and `urls[].title`, go together only if they are in the same record.
pub(crate) struct Choices<'a> {
    columns: &'a [Items],
    /// For each column, the earlier columns that are under the same path.
    relatives: Vec<Vec<Relative>>,
    /// Each cell's items. The caller sets them for each row.
    pub ranges: Vec<Range<usize>>,
    chosen: Vec<Option<usize>>,
}

/// An earlier column whose path begins with the same keys.
#[derive(Clone, Copy)]
struct Relative {
    column: usize,
    /// How many keys the two paths share.
    depth: usize,
}

impl<'a> Choices<'a> {
    /// `parents` has each column's path, without its last key.
    pub fn new(columns: &'a [Items], parents: &[&[String]]) -> Self {
        let mut relatives = vec![Vec::new(); columns.len()];
        for column in 0..columns.len() {
            for earlier in 0..column {
                let shared = parents[earlier]
                    .iter()
                    .zip(parents[column])
                    .take_while(|(a, b)| a == b)
                    .count();
                let depth = shared
                    .min(columns[earlier].ancestors.len())
                    .min(columns[column].ancestors.len());
                if depth > 0 {
                    relatives[column].push(Relative { column: earlier, depth });
                }
            }
        }
        Self {
            columns,
            relatives,
            ranges: vec![0..0; columns.len()],
            chosen: vec![None; columns.len()],
        }
    }

    /// Calls `visit` with each choice, in which a cell that has no item gives `None`.
    #[inline]
    pub fn for_each_choice(&mut self, visit: &mut impl FnMut(&[Option<usize>]) -> Result<()>) -> Result<()> {
        self.choose_from(0, visit)
    }

    #[inline]
    fn choose_from(&mut self, first: usize, visit: &mut impl FnMut(&[Option<usize>]) -> Result<()>) -> Result<()> {
        for column in first..self.ranges.len() {
            let range = self.items_in_chosen_records(column);
            if range.len() > 1 {
                for item in range {
                    self.chosen[column] = Some(item);
                    self.choose_from(column + 1, visit)?;
                }
                return Ok(());
            }
            self.chosen[column] = range.min();
        }
        visit(&self.chosen)
    }

    /// The items of a cell that are in the same records as those already chosen.
    #[inline]
    fn items_in_chosen_records(&self, column: usize) -> Range<usize> {
        let mut range = self.ranges[column].clone();
        for &Relative { column: earlier, depth } in &self.relatives[column] {
            let Some(item) = self.chosen[earlier] else { continue };
            let record = self.columns[earlier].ancestors[depth - 1][item];
            let records = &self.columns[column].ancestors[depth - 1][range.clone()];
            let start = range.start + records.partition_point(|&other| other < record);
            let end = range.start + records.partition_point(|&other| other <= record);
            range = start..end;
        }
        range
    }
}
