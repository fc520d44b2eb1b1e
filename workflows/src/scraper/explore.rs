//! Which pages an area keeps of a site, as far as the answers tell. It requests nothing, and is run again as
//! answers come, so the result does not depend on their order.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use linkweave_crawl_core::{Outcome, wall_message, without_credentials};

use super::answers::{Answer, Answers, End};
use super::names::identity;
use super::records::Note;
use super::seeds::Entry;
use crate::crawl::MANY_WALLS;

pub(super) struct Found<'a> {
    pub note: Note,
    pub answer: Option<&'a Answer>,
}

impl Found<'_> {
    fn is_doubtful(&self, area: usize) -> bool {
        let is_walled =
            |answer: &Answer| !self.note.also_at.is_empty() && answer.verdict.has_term.get(area) != Some(&true);
        self.answer.is_some_and(|answer| !answer.verdict.has_text || is_walled(answer))
    }
}

#[derive(Default)]
pub(super) struct Explored<'a> {
    /// Seeds first, then by depth and in the order of the links.
    pub kept: Vec<Found<'a>>,
    /// Pages in scope that failed in a way that may pass.
    pub missed: Vec<Note>,
    /// The URLs to ask next, each with whether it is on the way from a seed.
    pub unknown: Vec<(String, bool)>,
    /// Links that the budget left untried.
    pub over_budget: usize,
}

/// `area` is the position of its terms. `budget` counts pages tried, kept or not; seeds are tried whatever it is.
pub(super) fn explore<'a>(entry: &Entry, area: usize, hops: u32, budget: u64, answers: &'a Answers) -> Explored<'a> {
    let (mut explored, mut tried, mut kept_ends) = (Explored::default(), HashSet::<String>::new(), HashSet::new());
    for seed in &entry.seeds {
        let (written, url) = (String::from(without_credentials(seed.clone())), identity(seed.as_str()));
        if tried.insert(url.clone()) {
            let (found, unknown) = outcome(answers, &url, 0, |_| true);
            explored.unknown.extend(unknown.map(|url| (url, true)));
            let found = found.map(|found| Found {
                note: Note { url: written, is_doubtful: found.is_doubtful(area), ..found.note },
                ..found
            });
            kept_ends.extend(found.iter().filter_map(|found| Some(&found.answer?.note.url)));
            explored.kept.extend(found);
        }
    }
    let (mut level, mut spent) = (0..explored.kept.len(), tried.len() as u64);
    let mut sent_away = BTreeMap::<String, Vec<Note>>::new();
    for depth in 1..=hops {
        let links: Vec<_> = explored.kept[level.clone()]
            .iter()
            .filter_map(|found| found.answer)
            .flat_map(|answer| &answer.links)
            .collect();
        for link in links
            .into_iter()
            .filter(|link| !tried.contains(&***link) && tried.insert(link.to_string()) && entry.scope.admits(link))
        {
            spent += 1;
            if spent > budget {
                explored.over_budget += 1;
                continue;
            }
            let (found, unknown) = outcome(answers, link, depth, |url| entry.scope.admits(url));
            explored.unknown.extend(unknown.map(|url| (url, false)));
            match found {
                Some(Found { note, answer: Some(end) }) if end.verdict.keeps(area) => {
                    let note = Note { url: end.note.url.clone(), ..note };
                    explored.kept.extend(kept_ends.insert(&end.note.url).then_some(Found { note, answer: Some(end) }));
                }
                Some(Found { note, .. }) if note.may_pass() => explored.missed.push(note),
                Some(_) => {}
                None => {
                    if let Some(place) = answers.doubtful_place(link) {
                        let note = Note::sent_away(link.to_string(), depth, &place);
                        sent_away.entry(place).or_default().push(note);
                    }
                }
            }
        }
        level = level.end..explored.kept.len();
        if level.is_empty() {
            break;
        }
    }
    // A place out of scope is never read, so many pages sent there are taken to have met a captive portal.
    explored.missed.extend(sent_away.into_values().filter(|notes| notes.len() >= MANY_WALLS).flatten());
    explored
}

/// What became of a URL, unless it left the scope; and the URL that must be asked to know more, if any.
pub(super) fn outcome<'a>(
    answers: &'a Answers,
    url: &str,
    depth: u32,
    admits: impl Fn(&str) -> bool,
) -> (Option<Found<'a>>, Option<String>) {
    let (end, way) = answers.follow(url, admits);
    let failed =
        |outcome: &str, error: &str| Note { outcome: outcome.into(), error: Some(error.into()), ..Note::default() };
    let (note, answer, unknown) = match end {
        End::OutOfScope => return (None, None),
        End::At(end) => (end.note.clone(), answers.get(&end.note.url), None),
        End::Wall(wall) => (failed(Outcome::Wall.name(), &wall_message(Some(wall))), None, None),
        End::Loop => (failed("loop", "its redirects go round in a loop"), None, None),
        End::Unknown(url) => {
            (failed("over-budget", "not requested: the page budget was spent"), None, Some(url.to_owned()))
        }
    };
    let also_at = if way.len() > 1 { way.into_iter().map(String::from).collect() } else { Vec::new() };
    (Some(Found { note: Note { url: url.to_owned(), also_at, depth, ..note }, answer }), unknown)
}
