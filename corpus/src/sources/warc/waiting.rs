//! Decides which of the answers that are not pages belong in a corpus.
//!
//! Other crawlers also fetch what pages embed, and no record says so. An answer belongs if a link leads to it, which is
//! known only after the last page.
//!
//! A start page has no link to it, and neither has a page that was taken down. So a redirect or an error also belongs
//! if it is on a site that has pages, and nothing shows that it is for a resource.

use hashbrown::HashSet;
use linkweave_pages::{MAX_REDIRECTS, Url};

use super::intake::Intake;
use super::options::Scope;
use super::sorting::{is_a_resource, names_a_resource};
use crate::error::Result;
use crate::store;
use crate::store::waiting::{Condition, Waiting};
use crate::view::pages::UNSEEN;

/// Where a redirect leads in the end.
enum End {
    Page,
    Resource,
    Unknown,
}

/// Adds the answers that belong, and counts the others. The pages must be indexed, and `hosts` has their hosts.
pub(super) fn settle(intake: &mut Intake<'_, '_>, hosts: &HashSet<String>, scope: &Scope<'_>) -> Result<()> {
    let db = intake.edit.db;
    let mut last = 0;
    while let Some((number, waiting)) = store::waiting::next_after(db, last)? {
        last = number;
        if belongs(intake, &waiting, hosts, scope)? {
            release(intake, waiting.capture.url.as_str(), i64::MAX)?;
        }
    }
    let mut last = 0;
    while let Some((number, waiting)) = store::waiting::next_after(db, last)? {
        last = number;
        if scope.admits(&waiting.capture.url) {
            intake.counts.embedded += 1;
        } else {
            intake.counts.outside += 1;
        }
    }
    Ok(())
}

/// Adds the answers that wait for a URL, up to a time, and those for the URLs that they redirect to.
pub(super) fn release(intake: &mut Intake<'_, '_>, url: &str, until: i64) -> Result<()> {
    let mut urls = vec![(url.to_owned(), until)];
    while let Some((url, until)) = urls.pop() {
        for waiting in store::waiting::take(intake.edit.db, &url, until)? {
            urls.extend(waiting.capture.redirect().map(|target| (target.into(), i64::MAX)));
            intake.add_capture(waiting.capture, waiting.crawl)?;
        }
    }
    Ok(())
}

fn belongs(intake: &Intake<'_, '_>, waiting: &Waiting, hosts: &HashSet<String>, scope: &Scope<'_>) -> Result<bool> {
    let url = &waiting.capture.url;
    let pages = &intake.edit.view.pages;
    if pages
        .find_indexed(url.as_str())
        .is_some_and(|page| pages.owner(page) != UNSEEN)
    {
        return Ok(true);
    }
    let is_home = url.path() == "/" && url.query().is_none();
    let is_on_a_site = || is_home || url.host_str().is_some_and(|host| hosts.contains(host)) || scope.names(url);
    Ok(match (waiting.condition, waiting.capture.redirect()) {
        (Condition::None, _) => true,
        (Condition::Linked, _) => false,
        (Condition::LinkedOrOnSite, None) => is_on_a_site(),
        (Condition::LinkedOrOnSite, Some(target)) => match end_of(intake, target)? {
            End::Page => true,
            End::Resource => false,
            // A tracker's redirect is temporary. That of a site that has moved is permanent.
            End::Unknown => is_on_a_site() || matches!(waiting.capture.status, Some(301 | 308)),
        },
    })
}

fn end_of(intake: &Intake<'_, '_>, mut url: Url) -> Result<End> {
    let pages = &intake.edit.view.pages;
    for _ in 0..MAX_REDIRECTS {
        if pages
            .find_indexed(url.as_str())
            .is_some_and(|page| pages.copy(page).is_some())
        {
            return Ok(End::Page);
        }
        let answer = store::waiting::last_of(intake.edit.db, url.as_str())?.map(|waiting| waiting.capture);
        if names_a_resource(&url) || answer.as_ref().is_some_and(is_a_resource) {
            return Ok(End::Resource);
        }
        match answer.and_then(|answer| answer.redirect()) {
            Some(target) => url = target,
            None => break,
        }
    }
    Ok(End::Unknown)
}
