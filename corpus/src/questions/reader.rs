//! Reading many pages' texts.

use rayon::prelude::*;

use crate::error::Result;
use crate::ids::CaptureId;
use crate::session::Session;
use crate::store::texts::{self, Packed};
use crate::text::PageText;

/// The most pages, and about the most compressed bytes, that are read while the file is locked once.
const BATCH_PAGES: usize = 2048;
const BATCH_BYTES: usize = 8 << 20;

/// Gives what `work` makes of each item and the texts of its `captures`. The work is done on all threads, while the
/// file is not locked.
pub(super) fn map<I: Sync, T: Send, const N: usize>(
    session: &Session,
    items: &[I],
    captures: impl Fn(&I) -> [CaptureId; N],
    work: impl Fn(&I, &[PageText]) -> T + Sync,
) -> Result<Vec<T>> {
    let session = session.present();
    let progress = &session.monitor.progress;
    progress.begin("reading the text", "pages", Some(items.len() as u64))?;
    let mut results = Vec::with_capacity(items.len());
    while results.len() < items.len() {
        let left = &items[results.len()..];
        let batch = session.read_quietly(|_, db| {
            let mut batch = Vec::new();
            let mut bytes = 0;
            for item in left.iter().take(BATCH_PAGES) {
                for capture in captures(item) {
                    batch.push(texts::packed(db, capture)?);
                    bytes += batch.last().map_or(0, Packed::bytes);
                }
                if bytes >= BATCH_BYTES {
                    break;
                }
            }
            Ok(batch)
        })?;
        let read = |(packed, item): (&[Packed], &I)| {
            progress.advance(1)?;
            Ok(work(
                item,
                &packed.iter().map(Packed::unpack).collect::<Result<Vec<_>>>()?,
            ))
        };
        results.extend(batch.par_chunks(N).zip(left).map(read).collect::<Result<Vec<_>>>()?);
    }
    Ok(results)
}
