//! Long results, read a batch at a time.

use crate::error::Result;
use crate::session::Session;
use crate::store::Db;
use crate::view::View;
use crate::view::link_list::{Link, LinkCursor};
use crate::view::page_list::{Page, PageCursor};

type ReadBatch<T> = Box<dyn FnMut(&mut View, Db<'_>) -> Result<(Vec<T>, bool)> + Send>;

/// An iterator over the pages or the links that passed a filter.
///
/// Rows are read a batch at a time, so memory does not grow with their number. Between two batches the file is not
/// locked, and a crawl can go on. The iterator ends after its first error.
pub struct Rows<T> {
    session: Session,
    batch: std::vec::IntoIter<T>,
    /// Returns the next batch, and whether that is the last one. It is `None` at the end.
    read_batch: Option<ReadBatch<T>>,
}

impl<T> std::fmt::Debug for Rows<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rows").finish_non_exhaustive()
    }
}

impl Rows<Page> {
    pub(crate) fn of_pages(session: Session, mut cursor: PageCursor) -> Self {
        Self::new(
            session,
            Box::new(move |view, db| Ok((cursor.next_batch(view, db)?, cursor.is_done()))),
        )
    }
}

impl Rows<Link> {
    pub(crate) fn of_links(session: Session, mut cursor: LinkCursor) -> Self {
        Self::new(
            session,
            Box::new(move |view, db| Ok((cursor.next_batch(view, db)?, cursor.is_done()))),
        )
    }
}

impl<T> Rows<T> {
    fn new(session: Session, read_batch: ReadBatch<T>) -> Self {
        Self {
            session,
            batch: Vec::new().into_iter(),
            read_batch: Some(read_batch),
        }
    }
}

impl<T> Iterator for Rows<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        loop {
            if let Some(row) = self.batch.next() {
                return Some(Ok(row));
            }

            let mut read_batch = self.read_batch.take()?;
            let (batch, is_last) = match self.session.read_quietly(&mut read_batch) {
                Ok(read) => read,
                Err(error) => return Some(Err(error)),
            };
            self.batch = batch.into_iter();
            if !is_last {
                self.read_batch = Some(read_batch);
            }
        }
    }
}
