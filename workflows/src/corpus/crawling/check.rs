//! What becomes of start pages, before a crawl or in one.

use std::ops::ControlFlow;

use hashbrown::HashMap;
use linkweave_crawl_core::{
    Crawler, Document, Frontier, Outcome, Policy, Reach, Redirect, Tally, Url, Verdict, Visit, wall_message,
};
use linkweave_lru::{domain, is_short_link};

use super::Plan;
use crate::corpus::boundaries::Boundaries;
use crate::corpus::state::{Slot, State};
use crate::corpus::{Corpus, Id};
use crate::crawl::{CrawlRequest, Pace};
use crate::table::Table;
use crate::table::build::{numbers, texts};
use crate::{Error, Job, Result};

const MAX_HOPS: usize = 25;
const WAY_OUT: &str = "save the page from your own browser and give it to add_page";

/// What one URL answered.
#[derive(Debug, Clone)]
pub(super) enum Ending {
    Page,
    File,
    Redirect(String),
    Wall,
    Refused(String),
    Gone(String),
}

impl Ending {
    fn of(visit: &Visit, frontier: &Frontier) -> Self {
        match (visit.outcome, visit.redirect, visit.error.clone()) {
            (_, Some(target), _) => Self::Redirect(frontier.url(target).to_owned()),
            (Outcome::File, ..) => Self::File,
            (Outcome::Wall, ..) => Self::Wall,
            (Outcome::NotRendered, ..) | (.., None) => Self::Page,
            (Outcome::Robots | Outcome::Blocked | Outcome::TooSlow, _, Some(error)) => {
                Self::Refused(format!("{error}; {WAY_OUT}"))
            }
            (Outcome::PrivateAddress | Outcome::TooLarge, _, Some(error)) => Self::Refused(error),
            (.., Some(error)) => Self::Gone(error),
        }
    }
}

/// The answers of start pages, and of those that they redirect to.
#[derive(Default)]
pub(super) struct Endings {
    answers: HashMap<String, (Option<u16>, Ending)>,
    /// Start pages to try again with `www.`.
    more: Vec<Url>,
}

/// Where a start page ends. If that is a redirect, it leads out of the entity.
pub(super) struct Fate {
    status: Option<u16>,
    url: String,
    is_redirected: bool,
    ending: Ending,
}

impl Endings {
    pub fn add(&mut self, url: &str, status: Option<u16>, ending: Ending) {
        self.answers.insert(url.to_owned(), (status, ending));
    }

    pub fn add_visit(&mut self, visit: &Visit, frontier: &Frontier) {
        let url = frontier.url(visit.page);
        self.more.extend(with_www(url).filter(|_| visit.outcome == Outcome::Unreachable));
        self.add(url, visit.status, Ending::of(visit, frontier));
    }

    pub fn has_more(&self) -> bool {
        !self.more.is_empty()
    }

    pub fn take_more(&mut self) -> Vec<Url> {
        std::mem::take(&mut self.more)
    }

    /// Whether a start page that could not be reached answered with `www.` before it.
    pub fn answered_with_www(&self, url: &str) -> bool {
        let answer = |url: &str| self.answers.get(url).map(|(status, _)| status.is_some());
        answer(url) == Some(false) && with_www(url).and_then(|twin| answer(twin.as_str())) == Some(true)
    }

    /// The wall at which a URL's redirect ends, if it does.
    fn wall_after(&self, url: &str) -> Option<Url> {
        let (status, Ending::Redirect(target)) = self.answers.get(url)? else { return None };
        let mut end = target;
        for _ in 0..MAX_HOPS {
            let Some((_, Ending::Redirect(next))) = self.answers.get(end) else { break };
            end = next;
        }
        let end_is_wall = matches!(self.answers.get(end), Some((_, Ending::Wall)));
        let [Ok(from), Ok(to), Ok(end)] = [url, target, end].map(Url::parse) else { return None };
        Redirect { from: &from, to: &to, status: *status }.ends_at_wall(&end, end_is_wall).then_some(end)
    }

    pub fn follow(&self, start: &str, is_own: impl Fn(&str) -> bool) -> Fate {
        let mut url = start;
        let fate =
            |url: &str, status, ending| Fate { status, url: url.to_owned(), is_redirected: url != start, ending };
        for _ in 0..MAX_HOPS {
            if let Some(wall) = self.wall_after(url) {
                return fate(wall.as_str(), self.answers.get(url).and_then(|(status, _)| *status), Ending::Wall);
            }
            let twin = with_www(url).and_then(|twin| self.answers.get_key_value(twin.as_str()));
            match self.answers.get(url) {
                Some((None, Ending::Gone(_))) if twin.is_some_and(|(_, (status, _))| status.is_some()) => {
                    url = twin.map_or(url, |(twin, _)| twin)
                }
                Some((_, Ending::Redirect(target)))
                    if is_own(target) || Url::parse(target).is_ok_and(|url| is_short_link(&url)) =>
                {
                    url = target
                }
                Some((status, Ending::Redirect(target))) if sends_home(url, target, *status) => {
                    let cause = format!("it is sent for now to the site's home page; try later, or {WAY_OUT}");
                    return fate(target, *status, Ending::Refused(cause));
                }
                Some((status, ending @ Ending::Redirect(target))) => return fate(target, *status, ending.clone()),
                Some((status, ending)) => return fate(url, *status, ending.clone()),
                None if url != start => return fate(url, None, Ending::File),
                None => return fate(url, None, Ending::Gone("it was not requested".into())),
            }
        }
        fate(start, None, Ending::Gone("its redirects go round in a loop".into()))
    }
}

fn sends_home(url: &str, target: &str, status: Option<u16>) -> bool {
    let [Ok(from), Ok(to)] = [url, target].map(Url::parse) else { return false };
    Redirect { from: &from, to: &to, status }.sends_home()
}

/// Some domains answer only with `www.` before them.
fn with_www(url: &str) -> Option<Url> {
    let mut twin = Url::parse(url).ok()?;
    let host = twin
        .domain()
        .filter(|&host| host != "localhost" && domain(url).is_ok_and(|domain| domain.as_deref() == Some(host)))?;
    twin.set_host(Some(&format!("www.{host}"))).ok().map(|()| twin)
}

impl Fate {
    fn result(&self) -> &'static str {
        match self.ending {
            Ending::Page | Ending::File if self.is_redirected => "redirects inside",
            Ending::Page | Ending::File => "fine",
            Ending::Redirect(_) => "redirects to another entity",
            Ending::Wall | Ending::Refused(_) => "refused",
            Ending::Gone(_) => "gone",
        }
    }

    fn other<'s>(&self, state: &'s State) -> Option<&'s crate::corpus::entity::Entity> {
        let Ending::Redirect(target) = &self.ending else { return None };
        Some(state.entity(state.boundaries.owner_of(target)?))
    }

    /// What is wrong and what to do, if anything is.
    pub fn fault(&self, entity: Id, state: &State) -> Option<String> {
        match &self.ending {
            Ending::Page => None,
            Ending::File => Some("gives a file, or a page out of scope, and so no links".into()),
            Ending::Wall => {
                let place = self.is_redirected.then_some(self.url.as_str());
                Some(format!("is refused: {}; or {WAY_OUT}", wall_message(place)))
            }
            Ending::Refused(cause) => Some(format!("is refused: {cause}")),
            Ending::Gone(cause) => Some(format!("gives no page: {cause}")),
            Ending::Redirect(target) => Some(match self.other(state) {
                Some(other) => format!(
                    "redirects out of the entity, to {target} in {other}: if they are one, merge({}, into={entity})",
                    other.id
                ),
                None => format!("redirects out of the entity, to {target}"),
            }),
        }
    }
}

impl Corpus {
    /// Requests the start pages of these entities, or of the IN ones: `id`, `name`, `url`, `result` (fine, redirects
    /// inside, redirects to another entity, gone or refused), the HTTP `status`, the `target` of redirects, the
    /// `other` entity, and `advice`. It keeps no page, but that other entity is discovered if it is new.
    pub fn check(&self, ids: Option<&[Id]>, request: &CrawlRequest, job: &Job) -> Result<Table> {
        let mut options = request.overrides.over(&Plan::default())?.settings.options()?;
        let (boundaries, starts) = self.read(|state, db| {
            let slots = state.slots_of(&state.ids_or_in(ids))?;
            state.vouch(db, &mut options)?;
            let starts = slots.iter().zip(state.start_pages(&slots));
            let starts = starts.flat_map(|(&slot, starts)| starts.urls.into_iter().map(move |url| (slot, url)));
            Ok((
                state.boundaries.clone(),
                starts.map(|(slot, url)| (state.entity(slot).id, slot, url)).collect::<Vec<_>>(),
            ))
        })?;
        let urls: Vec<_> = starts.iter().map(|(.., url)| url.clone()).collect();
        (options.limits.depth, options.cookies) = (0, request.cookies.read(&urls)?);
        let mut checker = Checker { boundaries, endings: Endings::default(), pace: Pace::new("checking", job) };
        if Crawler::new(options).run(&urls, &mut checker)?.stopped {
            return Err(Error::Interrupted);
        }
        let fate = |(_, slot, url): &(Id, Slot, Url)| {
            checker.endings.follow(url.as_str(), |url| checker.owner(url) == Some(*slot))
        };
        let fates: Vec<_> = starts.iter().map(fate).collect();
        let mut outside = fates.iter().filter(|fate| matches!(fate.ending, Ending::Redirect(_))).peekable();
        if outside.peek().is_some() {
            self.write(|edit| outside.try_for_each(|fate| edit.see(&fate.url).map(drop)))?;
        }
        self.read(|state, _| {
            let rows = || starts.iter().map(|(id, ..)| *id).zip(&fates);
            Table::from_columns([
                ("id", numbers(rows().map(|(id, _)| Some(id)))),
                ("name", texts(rows().map(|(id, _)| Some(&state.entity(state.heir(id)?).name)))),
                ("url", texts(urls.iter().map(Some))),
                ("result", texts(fates.iter().map(|fate| Some(fate.result())))),
                ("status", numbers(fates.iter().map(|fate| fate.status))),
                ("target", texts(fates.iter().map(|fate| fate.is_redirected.then_some(&fate.url)))),
                ("other", numbers(fates.iter().map(|fate| Some(fate.other(state)?.id)))),
                ("advice", texts(rows().map(|(id, fate)| Some(format!("it {}", fate.fault(id, state)?))))),
            ])
        })
    }
}

struct Checker<'a> {
    boundaries: Boundaries,
    endings: Endings,
    pace: Pace<'a>,
}

impl Checker<'_> {
    fn owner(&self, url: &str) -> Option<Slot> {
        let key = self.boundaries.live_key_of(url)?;
        self.boundaries
            .wanted(&key)
            .map_or_else(|| self.boundaries.decided_owner(url), |prefix| self.boundaries.holder(&prefix))
    }
}

impl Policy for Checker<'_> {
    fn in_scope(&self, _: &Url) -> bool {
        true
    }

    fn reach(&self, _: &Url) -> Reach {
        Reach::InScope
    }

    fn follows(&self, from: &Url, to: &Url) -> bool {
        is_short_link(to) || self.owner(to.as_str()).is_some_and(|owner| Some(owner) == self.owner(from.as_str()))
    }

    fn vouches_for(&self, _: &Url) -> bool {
        false
    }

    fn judge(&mut self, _: &Url, _: &Document) -> Verdict {
        Verdict { keep: false, follow: false }
    }

    fn visited(&mut self, visit: &Visit, frontier: &Frontier) {
        self.endings.add_visit(visit, frontier);
    }

    fn more_start_pages(&mut self) -> Vec<Url> {
        self.endings.take_more()
    }

    fn tick(&mut self, tally: Tally) -> ControlFlow<()> {
        self.pace.tick(tally)
    }
}
