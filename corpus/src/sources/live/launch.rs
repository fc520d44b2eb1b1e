//! Choosing the jobs to run, and recording them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hashbrown::HashSet;
use linkweave_crawl_core::{ArchiveTarget, SealingKey};

use super::options::CrawlOptions;
use super::sealing::{self, JobIdentity, Trust};
use crate::curate::edit::Edit;
use crate::error::Result;
use crate::ids::{EntityId, JobId, Slot};
use crate::job::JobStatus;
use crate::plan::Plan;
use crate::record::Status;
use crate::step::Action;
use crate::store;
use crate::store::history::Details;
use crate::view::jobs::JobChoice;
use crate::warning::{Cases, Warning};

/// Jobs to be run together.
pub(super) struct Group {
    action: Action,
    pub plan: Plan,
    pub warc: Option<PathBuf>,
    pub members: Vec<Member>,
}

impl Group {
    pub fn slots(&self) -> Vec<Slot> {
        self.members.iter().map(|member| member.slot).collect()
    }
}

/// An entity to crawl.
pub(super) struct Member {
    slot: Slot,
    /// The job to run again. With none, the entity gets a new job.
    job: Option<JobIdentity>,
}

/// A new job for each of these entities, or each IN one.
pub(super) fn crawl(edit: &Edit<'_>, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Vec<Group>> {
    let plan = options.plan_over(Plan::default())?;
    let slots = crawlable(edit, edit.entities().chosen_or_in(ids)?)?;
    let members = slots.into_iter().map(|slot| Member { slot, job: None }).collect();
    Ok(vec![Group {
        action: Action::Crawl,
        plan,
        warc: options.crawler.warc_path().map(PathBuf::from),
        members,
    }])
}

/// The jobs of a choice, or else the unfinished ones, grouped by their settings.
pub(super) fn retry(edit: &Edit<'_>, choice: Option<&JobChoice>, options: &CrawlOptions) -> Result<Vec<Group>> {
    options.crawler.check()?;
    let jobs = edit.view.jobs(edit.db)?;
    let chosen = match choice {
        Some(_) => jobs.chosen(choice, edit.entities())?,
        None => jobs.unfinished(edit.entities()),
    };
    let by_slot: BTreeMap<_, _> = chosen
        .into_iter()
        .filter_map(|row| Some((edit.entities().current_slot(row.entity)?, row)))
        .collect();
    let key = SealingKey::of_user();
    let mut groups = Vec::<Group>::new();
    for slot in crawlable(edit, by_slot.keys().copied().collect())? {
        let row = by_slot[&slot];
        let job = JobIdentity {
            id: row.id,
            created: row.created,
        };
        let (plan, warc) = own_plan(edit, job, slot, options, &key)?;
        // What an undone job found stays hidden, so the entity gets a new job. A change of archive, date or window
        // also needs a new job, because a capture is matched to those settings by its job.
        let is_same = row.status != JobStatus::Undone && asks_the_same(&row.archive, &plan.settings.archive);
        let member = Member {
            slot,
            job: is_same.then_some(job),
        };
        match groups.iter_mut().find(|group| group.plan == plan && group.warc == warc) {
            Some(group) => group.members.push(member),
            None => groups.push(Group {
                action: Action::Retry,
                plan,
                warc,
                members: vec![member],
            }),
        }
    }
    Ok(groups)
}

fn asks_the_same(before: &Option<ArchiveTarget>, now: &Option<ArchiveTarget>) -> bool {
    match (before, now) {
        (Some(before), Some(now)) => before.has_date_of(now) && before.span() == now.span(),
        _ => before.is_none() && now.is_none(),
    }
}

/// A job's settings and WARC file, as far as this user gave them, with the options given now laid over them.
fn own_plan(
    edit: &Edit<'_>,
    job: JobIdentity,
    slot: Slot,
    options: &CrawlOptions,
    key: &SealingKey,
) -> Result<(Plan, Option<PathBuf>)> {
    let stored = store::jobs::plan(edit.db, job.id)?;
    let trust = sealing::trust(&stored, job, edit.entity(slot), key);
    let mut plan = stored.plan;
    let dropped = match trust {
        Trust::All => None,
        Trust::AllButPermissions => plan.settings.drop_permissions(&options.crawler),
        Trust::Nothing => plan.settings.distrust(&options.crawler),
    };
    if let Some(permission) = dropped {
        edit.monitor.warn(Warning::PermissionDropped(permission));
    }
    if plan.with_cookies && !options.crawler.has_cookies() {
        edit.monitor.warn(Warning::CookiesDropped);
    }
    let warc = match (options.crawler.warc_path(), stored.warc) {
        (Some(given), _) => Some(given.to_owned()),
        (None, Some(_)) if trust == Trust::Nothing => {
            edit.monitor.warn(Warning::WarcDropped);
            None
        }
        (None, own) => own.map(|path| edit.view.path().with_file_name("").join(path)),
    };
    Ok((options.plan_over(plan)?, warc))
}

/// Leaves out, with a warning, the entities that are OUT or are being crawled.
fn crawlable(edit: &Edit<'_>, slots: Vec<Slot>) -> Result<Vec<Slot>> {
    let jobs = edit.view.jobs(edit.db)?;
    let active = jobs.all().iter().filter(|row| row.status.is_active());
    let busy: HashSet<_> = active
        .filter_map(|row| edit.entities().current_slot(row.entity))
        .collect();
    let mut crawlable = Vec::new();
    let mut out = Cases::default();
    let mut running = Cases::default();
    for slot in slots {
        let record = edit.entity(slot);
        if record.status == Status::Out {
            out.add(record.id, || record.to_string());
        } else if busy.contains(&slot) {
            running.add(record.id, || record.to_string());
        } else {
            crawlable.push(slot);
        }
    }
    edit.monitor.report(out, Warning::SkippedOut);
    edit.monitor.report(running, Warning::SkippedRunning);
    Ok(crawlable)
}

/// Records a group's jobs as pending, and its step in the history. Returns the job of each member.
pub(super) fn record(edit: &mut Edit<'_>, group: &Group) -> Result<Vec<JobId>> {
    let key = SealingKey::of_user();
    let warc = group
        .warc
        .as_ref()
        .and_then(|warc| sealing::stored_warc(warc, edit.view.path()));
    let mut jobs = Vec::new();
    for member in &group.members {
        let record = edit.entity(member.slot);
        let is_promoted = record.status == Status::Discovered;
        let time = edit.time;
        let job = match member.job {
            Some(job) => job,
            None => JobIdentity {
                id: store::jobs::add(edit.db, edit.step, record.id, is_promoted, time)?,
                created: time,
            },
        };
        let sealed = sealing::seal(&group.plan, warc.clone(), job, record, &key);
        store::jobs::queue(edit.db, job.id, edit.step, &sealed)?;
        if is_promoted {
            edit.update(member.slot, |record| {
                record.status = Status::In;
                record.modified = time;
            });
        }
        jobs.push(job.id);
    }

    let slots = group.slots();
    let mut summary = format!(
        "crawled {} to depth {}",
        edit.entities().named(&slots),
        group.plan.settings.depth
    );
    if let Some(archive) = &group.plan.settings.archive {
        summary += &format!(" in {archive}");
    }
    edit.log(group.action, summary, 0, Details::Crawl(&group.plan))?;
    Ok(jobs)
}
