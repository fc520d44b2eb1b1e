//! Pages and the links between them, as tables and as a network.

use std::cmp::Reverse;

use arrow_schema::DataType;
use linkweave_crawl_core::{Outcome, wall_message};
use linkweave_linkgraph::GraphBuilder;
use rusqlite::{Connection, OptionalExtension};

use super::Corpus;
use super::entity::Id;
use super::pages::{Kind, Page};
use super::state::{NOBODY, State};
use crate::network::Network;
use crate::table::Table;
use crate::table::build::{flags, numbers, texts, times};
use crate::{Job, Result};

/// What only the file has of a visit.
#[derive(Default)]
struct Details {
    outcome: Option<String>,
    status: Option<u16>,
    depth: Option<u32>,
    time: Option<i64>,
    error: Option<String>,
    title: Option<String>,
    text: Option<String>,
}

impl Details {
    fn of(visit: i64, db: &Connection) -> Result<Self> {
        if visit == 0 {
            return Ok(Self::default());
        }
        let query = "SELECT outcome, status, depth, time, error, title, text FROM visits LEFT JOIN contents ON visit = id WHERE id = ?";
        let (outcome, status, depth, time, error, title, text) =
            db.prepare_cached(query)?.query_row([visit], |row| row.try_into())?;
        Ok(Self { outcome, status, depth, time, error, title, text })
    }

    /// With the error of a later try, if the page has had one.
    fn of_page(page: Page, state: &State, db: &Connection) -> Result<Self> {
        let mut details = Self::of(state.pages.seen(page).visit, db)?;
        if let Some(failure) = state.pages.later_failure(page) {
            let error = Self::of(failure, db)?.error.unwrap_or_else(|| "it redirected to no page that was read".into());
            details.error = Some(format!("a later try failed: {error}"));
        } else if let Some(wall) = state.pages.wall_of(page) {
            details.outcome = Some(Outcome::Wall.name().into());
            details.error = Some(wall_message(Some(state.pages.url(wall))));
        } else if state.pages.seen(page).kind == Kind::Redirect && state.pages.destination(page) == page {
            (details.outcome, details.error) = (Some("loop".into()), Some("its redirects go round in a loop".into()));
        }
        Ok(details)
    }
}

impl Corpus {
    /// The pages seen in these entities or in all, most cited first: `url`, `entity`, `crawled`, `indegree` (the
    /// pages that link to it), `status`, `outcome`, `error`, `depth`, `title`, `redirect`, `fetched_at`, `job`, `text`.
    pub fn pages(&self, ids: Option<&[Id]>, job: &Job) -> Result<Table> {
        self.read(|state, db| {
            let (state, citations) = (&*state, state.citations());
            let is_chosen = state.chooser(ids)?;
            let mut pages: Vec<_> = state.pages.ids().filter(|&page| is_chosen(page)).collect();
            pages.sort_unstable_by_key(|&page| (Reverse(citations[page as usize]), state.pages.url(page)));
            let details = pages.iter().map(|&page| {
                job.progress().check().map_err(Into::into).and_then(|()| Details::of_page(page, state, db))
            });
            let details = details.collect::<Result<Vec<_>>>()?;
            let seen = || pages.iter().map(|&page| state.pages.seen(page));
            Table::from_columns([
                ("url", texts(pages.iter().map(|&page| Some(state.pages.url(page))))),
                ("entity", numbers(pages.iter().map(|&page| Some(state.owner(page)?.id)))),
                ("crawled", flags(seen().map(|seen| seen.kind.is_read()))),
                ("indegree", numbers(pages.iter().map(|&page| Some(citations[page as usize])))),
                ("status", numbers(details.iter().map(|visit| visit.status))),
                ("outcome", texts(details.iter().map(|visit| visit.outcome.as_ref()))),
                ("error", texts(details.iter().map(|visit| visit.error.as_ref()))),
                ("depth", numbers(details.iter().map(|visit| visit.depth))),
                ("title", texts(details.iter().map(|visit| visit.title.as_ref()))),
                ("redirect", texts(pages.iter().map(|&page| Some(state.pages.url(state.pages.redirect(page)?))))),
                ("fetched_at", times(details.iter().map(|visit| visit.time))),
                ("job", numbers(seen().map(|seen| Some(seen.job).filter(|&job| job > 0)))),
                ("text", texts(details.iter().map(|visit| visit.text.as_ref()))),
            ])
        })
    }

    /// The page links from some entities to others: `source`, `target`, `text`, `source_entity`, `target_entity`,
    /// `fetched_at`, `job`. A target is where the link's recorded redirects end.
    pub fn links(&self, source: Option<&[Id]>, target: Option<&[Id]>, job: &Job) -> Result<Table> {
        self.read(|state, db| {
            let (state, ties) = state.with_ties(db)?;
            let (is_source, is_target, pages) = (state.chooser(source)?, state.chooser(target)?, &state.pages);
            let mut sources: Vec<_> = pages.ids().filter(|&page| is_source(page) && !pages.links(page).is_empty()).collect();
            sources.sort_unstable_by_key(|&page| pages.url(page));
            let mut query = db.prepare_cached("SELECT anchors, time FROM visits JOIN contents ON visit = id WHERE id = ?")?;
            let mut links = Vec::new();
            for page in sources {
                job.progress().check()?;
                let mut ends = pages.destinations(page);
                ends.retain(|&(end, _)| is_target(end));
                ends.sort_unstable_by_key(|&(_, position)| position);
                if !ends.is_empty() {
                    let found = query.query_row([pages.seen(page).visit], |row| <(String, Option<i64>)>::try_from(row));
                    let (anchors, time) = found.optional()?.unwrap_or_default();
                    let anchors: Vec<_> = anchors.split('\n').collect();
                    links.extend(ends.into_iter().map(|(end, at)| (page, end, anchors.get(at).map(|&text| Box::<str>::from(text)), time)));
                }
            }
            if links.is_empty() && ties.has_imported_links {
                job.warn("imported links are between entities: there is no page link behind them until their source is crawled".into());
            }
            Table::from_columns([
                ("source", texts(links.iter().map(|link| Some(pages.url(link.0))))),
                ("target", texts(links.iter().map(|link| Some(pages.url(link.1))))),
                ("text", texts(links.iter().map(|link| link.2.as_ref()))),
                ("source_entity", numbers(links.iter().map(|link| Some(state.owner(link.0)?.id)))),
                ("target_entity", numbers(links.iter().map(|link| Some(state.owner(link.1)?.id)))),
                ("fetched_at", times(links.iter().map(|link| link.3))),
                ("job", numbers(links.iter().map(|link| Some(pages.seen(link.0).job).filter(|&job| job > 0)))),
            ])
        })
    }

    /// The network of the pages of some entities, known by their URLs, with `title`, `entity`, `crawled` and `depth`.
    /// A page that redirects is its destination.
    pub fn page_graph(&self, ids: &[Id]) -> Result<Network> {
        self.read(|state, db| {
            let (is_chosen, pages) = (state.chooser(Some(ids))?, &state.pages);
            let mut chosen: Vec<_> =
                pages.ids().filter(|&page| is_chosen(page) && pages.destination(page) == page).collect();
            chosen.sort_unstable_by_key(|&page| pages.url(page));
            let (mut builder, mut nodes) = (GraphBuilder::new(), vec![NOBODY; pages.len()]);
            for &page in &chosen {
                nodes[page as usize] = builder.add_node(pages.url(page))?;
            }
            let graph = builder.build_from_rows(|node| {
                let ends = pages.destinations(chosen[node as usize]).into_iter();
                ends.map(|(end, _)| (nodes[end as usize], 1)).filter(|&(target, _)| target != NOBODY)
            });
            let details = chosen.iter().map(|&page| Details::of_page(page, state, db)).collect::<Result<Vec<_>>>()?;
            let attributes = [
                ("title", texts(details.iter().map(|visit| visit.title.as_ref()))),
                ("entity", numbers(chosen.iter().map(|&page| Some(state.owner(page)?.id)))),
                ("crawled", flags(chosen.iter().map(|&page| pages.seen(page).kind.is_read()))),
                ("depth", numbers(details.iter().map(|visit| visit.depth))),
            ];
            Ok(Network::new(
                graph,
                DataType::LargeUtf8,
                attributes.map(|(name, array)| Table::field(name, array)).into(),
            ))
        })
    }
}

impl State {
    /// For each page, how many pages link to it, directly or by redirects.
    pub fn citations(&self) -> Vec<u32> {
        let (pages, mut counts) = (&self.pages, vec![0; self.pages.len()]);
        let redirects: Vec<_> = (0..pages.len() as Page).map(|page| pages.redirect(page).is_some()).collect();
        for page in pages.ids() {
            match pages.links(page) {
                links if links.iter().any(|&target| redirects[target as usize]) => {
                    pages.destinations(page).into_iter().for_each(|(end, _)| counts[end as usize] += 1);
                }
                links => links.iter().for_each(|&target| counts[target as usize] += 1),
            }
        }
        counts
    }

    /// Whether a page is in one of these entities; with none given, any is.
    fn chooser(&self, ids: Option<&[Id]>) -> Result<impl Fn(Page) -> bool + use<'_>> {
        let mut chosen = vec![ids.is_none(); self.entities.len()];
        self.slots_of(ids.unwrap_or_default())?.into_iter().for_each(|slot| chosen[slot as usize] = true);
        Ok(move |page: Page| chosen.get(self.owners[page as usize] as usize) == Some(&true))
    }
}
