//! What a period leaves out that the user may not expect.

use hashbrown::HashSet;

use crate::error::Result;
use crate::job::JobStatus;
use crate::period::Period;
use crate::store::{self, Db};
use crate::time::system_time;
use crate::warning::Warning;

pub fn gaps_in(db: Db<'_>, period: Period) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    if !store::captures::any_in(db, period)? && !store::imported::any_stands(db, period)? {
        warnings.push(Warning::EmptyPeriod);
    }
    warnings.extend(cut_window(db, period)?);
    Ok(warnings)
}

/// A crawl "at" a date takes the nearest captures on both sides of it, where a corpus "at" that date ends there.
fn cut_window(db: Db<'_>, period: Period) -> Result<Option<Warning>> {
    let mut cut_jobs = HashSet::new();
    for job in store::jobs::all(db)? {
        let goes_further = job.archive.as_ref().is_some_and(|archive| *archive.span().end() > period.last);
        if goes_further && job.is_of(period) && job.status != JobStatus::Undone {
            cut_jobs.insert(job.id);
        }
    }
    if cut_jobs.is_empty() {
        return Ok(None);
    }
    let mut captures = 0;
    let mut last = period.last;
    store::captures::archived_after(db, period.last, |job, time| {
        if cut_jobs.contains(&job) {
            captures += 1;
            last = last.max(time);
        }
    })?;
    Ok((captures > 0).then(|| Warning::EndsInAWindow { captures, last: system_time(last) }))
}
