//! What a period leaves out that the user may not expect.

use hashbrown::HashMap;

use crate::error::Result;
use crate::job::JobStatus;
use crate::period::Period;
use crate::store::{self, Db};
use crate::time::system_time;
use crate::warning::Warning;

pub fn gaps_in(db: Db<'_>, period: Period) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    if !store::captures::any_in(db, period)? && !store::imported::any_in_force(db, period)? {
        warnings.push(Warning::EmptyPeriod);
    }
    warnings.extend(cut_window(db, period)?);
    Ok(warnings)
}

/// Warns if a period ends inside the window of a crawl of a web archive. Such a crawl takes the nearest captures on
/// both sides of its date, but a corpus at that date has only the earlier ones.
fn cut_window(db: Db<'_>, period: Period) -> Result<Option<Warning>> {
    let mut window_ends = HashMap::new();
    for job in store::jobs::all(db)? {
        if let Some(end) = job.archive.as_ref().map(|archive| *archive.span().end())
            && end > period.last
            && job.is_of(period)
            && job.status != JobStatus::Undone
        {
            window_ends.insert(job.id, end);
        }
    }
    if window_ends.is_empty() {
        return Ok(None);
    }
    let mut captures = 0;
    let mut last = period.last;
    store::captures::archived_after(db, period.last, |job, time| {
        if window_ends.get(&job).is_some_and(|&end| time <= end) {
            captures += 1;
            last = last.max(time);
        }
    })?;
    if captures == 0 {
        return Ok(None);
    }
    Ok(Some(Warning::EndsInAWindow {
        captures,
        last: system_time(last),
    }))
}
