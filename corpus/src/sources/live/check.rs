//! Trying start pages before a crawl.

use std::ops::ControlFlow;

use linkweave_crawl_core::{Budget, Crawl, Outlink, Policy, Reach, Task, Visit};
use linkweave_linkgraph::Progress;
use linkweave_lru::is_short_link;
use linkweave_pages::{Capture, Url};

use super::crawls::Crawls;
use super::driver::Driver;
use super::options::CrawlOptions;
use super::start_pages::{StartPages, start_pages};
use super::starts::{CheckResult, Ending, Starts};
use crate::error::Result;
use crate::ids::{EntityId, Slot};
use crate::plan::Plan;
use crate::session::Session;
use crate::view::boundaries::Boundaries;
use crate::view::entities::Entities;

/// What became of one start page.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct StartPageCheck {
    /// Its entity.
    pub entity: EntityId,
    /// That entity's name.
    pub name: String,
    /// The start page.
    pub url: Url,
    /// What became of it.
    pub result: CheckResult,
    /// The HTTP status.
    pub status: Option<u16>,
    /// Where its redirects lead.
    pub target: Option<String>,
    /// The other entity that the redirects lead to. If both are one site, merge `other` into `entity`.
    pub other: Option<EntityId>,
    /// What is wrong and what to do, in words for the user.
    pub advice: Option<String>,
}

struct Checker {
    boundaries: Boundaries,
    /// The entity of each task.
    slots: Vec<Slot>,
    starts: Starts,
}

impl Policy for Checker {
    fn reach(&self, lead: Outlink<'_>) -> Reach {
        let is_own = |url: &Url| self.boundaries.owner_if_fetched(url.as_str()) == Some(self.slots[lead.task]);
        if is_short_link(lead.to) || (is_own(lead.from) && is_own(lead.to)) {
            Reach::InScope
        } else {
            Reach::Outside
        }
    }

    fn keep(&mut self, visit: Visit, capture: &mut Capture) -> bool {
        self.starts.add(visit.task, capture);
        false
    }
}

pub fn check(
    session: &Session,
    crawls: &Crawls,
    ids: Option<&[EntityId]>,
    options: &CrawlOptions,
) -> Result<Vec<StartPageCheck>> {
    let mut plan = options.plan_over(Plan::default())?;
    plan.settings.depth = 0;
    plan.text = Some(false);
    let (mut checker, pages, vouched) = session.read(|view, db| {
        let slots = view.entities.chosen_or_in(ids)?;
        let pages = start_pages(view, db, &slots)?;
        let checker = Checker {
            boundaries: view.entities.boundaries().clone(),
            slots,
            starts: Starts::default(),
        };
        Ok((checker, pages, crawls.vouched_pages(db, &view.entities)?))
    })?;

    let urls: Vec<_> = pages.iter().flat_map(|pages| pages.urls.iter().cloned()).collect();
    let driver = Driver::new(options, &plan, &urls, vouched)?;
    let crawl = request_all(driver, &mut checker, &pages, &session.monitor.progress)?;

    let mut endings = Vec::new();
    for (&slot, pages) in checker.slots.iter().zip(pages) {
        for url in pages.urls {
            let ending = checker.starts.ending(url.as_str(), &crawl, |url| {
                checker.boundaries.owner_if_fetched(url) == Some(slot)
            });
            endings.push(Checked { slot, url, ending });
        }
    }
    discover_exits(session, endings.iter().map(|checked| &checked.ending))?;
    session.read_quietly(|view, _| {
        Ok(endings
            .into_iter()
            .map(|checked| checked.report(&view.entities))
            .collect())
    })
}

/// Requests each entity's start pages, and follows their redirects.
fn request_all(driver: Driver, checker: &mut Checker, pages: &[StartPages], progress: &Progress) -> Result<Crawl> {
    progress.begin("checking", "URLs", None)?;
    let mut not_added = pages.iter();
    let crawl = driver.run(checker, |checker, crawl| {
        // This adds the tasks at the first call, and nothing after that.
        for pages in not_added.by_ref() {
            crawl.add_task(Task::new(pages.urls.clone(), Budget::Whole))?;
        }
        let tally = crawl.tally();
        match progress.set(tally.done as u64, (tally.done + tally.waiting) as u64) {
            Ok(()) => checker.starts.start_with_www(crawl),
            Err(_) => Ok(ControlFlow::Break(())),
        }
    })?;
    progress.check()?;
    Ok(crawl)
}

/// One start page of an entity, and where it ended.
struct Checked {
    slot: Slot,
    url: Url,
    ending: Ending,
}

impl Checked {
    fn report(self, entities: &Entities) -> StartPageCheck {
        let record = entities.get(self.slot);
        let advice = self.ending.advice(record.id, entities);
        StartPageCheck {
            entity: record.id,
            name: record.name.clone(),
            url: self.url,
            result: self.ending.result,
            status: self.ending.status,
            other: self.ending.other_entity(entities).map(|other| other.id),
            advice: advice.map(|advice| format!("it {advice}")),
            target: self.ending.target,
        }
    }
}

/// Makes the entities that start pages redirect to, so that the advice can name a merge.
fn discover_exits<'a>(session: &Session, endings: impl Iterator<Item = &'a Ending>) -> Result<()> {
    let exits: Vec<_> = endings.filter_map(Ending::exit).collect();
    if exits.is_empty() {
        return Ok(());
    }
    session.write(|edit| {
        edit.view.catch_up(edit.db)?;
        edit.prepare_pages()?;
        let mut pages = Vec::new();
        for url in exits {
            pages.push(edit.view.pages.note(edit.db, url)?);
        }
        edit.save_index();
        edit.place_new_pages(&pages)
    })
}
