//! Warnings of what would make a crawl look smaller than its sites are.

use hashbrown::HashMap;
use linkweave_crawl_core::{Crawl, Reach, usual_reach};
use linkweave_lru::page_url;
use linkweave_pages::{MANY_WALLS, Outcome, Url, asks_for_a_login, without_credentials};

use super::rows::Row;
use crate::job::counted;
use crate::warning::Cases;
use crate::{Case, Job, WarningKind};

pub(super) fn warn_of_budgets(over_budget: &[(String, usize)], job: &Job) {
    let mut cut = Cases::default();
    for (site, count) in over_budget {
        cut.add(|| Case::of(site).followed_by(format!(", with {} left", counted(*count, "known page"))));
    }
    cut.report_under(
        job,
        WarningKind::IncompleteCrawl,
        "the crawl",
        "site",
        "cut short by the page budget",
    );
}

pub(super) fn warn_of_start_pages(
    start_pages: &[Url],
    in_scope: impl Fn(&Url) -> bool,
    rows: &[Row],
    crawl: &Crawl,
    job: &Job,
) {
    let by_url: HashMap<_, _> = rows.iter().map(|row| (row.url.as_str(), row)).collect();
    let is_outside = |url: Url| usual_reach(&url, || in_scope(&url)) == Reach::Outside;
    let mut without_page = Cases::default();
    for url in start_pages {
        let url = page_url(without_credentials(url.clone()));
        let route = crawl.route(url.as_str());
        let end = route.destination();
        if let Some(error) = route.pages().iter().find_map(|hop| by_url.get(hop)?.error.as_ref()) {
            without_page.add(|| Case::of(&url).because(error));
        } else if end != url.as_str() && !by_url.contains_key(end) && Url::parse(end).is_ok_and(is_outside) {
            without_page
                .add(|| Case::of(&url).because(format!("it redirects to {end}, which is out of scope or a file")));
        }
    }
    without_page.report_under(
        job,
        WarningKind::IncompleteCrawl,
        "the crawl",
        "start page",
        "gave no page",
    );
}

pub(super) fn warn_of_linked_pages(rows: &[Row], job: &Job) {
    let mut missed = Cases::default();
    let mut walled = Cases::default();
    for row in rows.iter().filter(|row| row.depth != Some(0)) {
        if row.is_transient {
            missed.add(|| Case::of(&row.url).because(row.outcome.name()));
        }
        if row.outcome == Outcome::Wall && !asks_for_a_login(&row.url) {
            walled.add(|| Case::of(&row.url));
        }
    }
    missed.report_under(
        job,
        WarningKind::IncompleteCrawl,
        "the crawl is incomplete",
        "page",
        "failed for a reason that may pass",
    );
    if walled.count >= MANY_WALLS as u64 {
        walled.report_under(
            job,
            WarningKind::IncompleteCrawl,
            "the crawl is incomplete",
            "page",
            "behind a login, a consent form or a check",
        );
    }
}
