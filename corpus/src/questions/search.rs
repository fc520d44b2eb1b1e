//! Ranked search of a corpus's text.

use hashbrown::{HashMap, HashSet};
use linkweave_pages::{Query, Zone};
use rayon::prelude::*;

use super::candidates::{Admission, Candidate, MIN_CANDIDATES_PER_THREAD, Scope};
use super::filter::TextFilter;
use super::ranking::Postings;
use super::{reader, repeats};
use crate::error::Result;
use crate::ids::{CaptureId, EntityId};
use crate::session::Session;
use crate::text::{Digest, PageText, digest};

/// What to search for, and how much of the answer to give.
#[derive(Debug, Clone)]
#[must_use]
pub struct Search {
    query: Query,
    offset: usize,
    limit: usize,
    snippets: usize,
}

impl Search {
    /// The default of [`snippets`](Self::snippets).
    pub const DEFAULT_SNIPPETS: usize = 1000;

    /// Describes a search for a [query](Query). By default every page that is found is given, and the first 1,000 have
    /// a snippet.
    pub fn new(query: &str) -> Self {
        Self {
            query: Query::new(query),
            offset: 0,
            limit: usize::MAX,
            snippets: Self::DEFAULT_SNIPPETS,
        }
    }

    /// Skips this many of the best pages.
    pub fn offset(self, count: usize) -> Self {
        Self { offset: count, ..self }
    }

    /// Gives at most this many pages.
    pub fn limit(self, count: usize) -> Self {
        Self { limit: count, ..self }
    }

    /// Sets how many of the pages get a snippet. The text of each of those must be read.
    pub fn snippets(self, count: usize) -> Self {
        Self {
            snippets: count,
            ..self
        }
    }
}

/// A page that a search found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Its URL.
    pub url: String,
    /// The entity that it is in.
    pub entity: EntityId,
    /// Its title.
    pub title: Option<String>,
    /// Its text around a hit, or else its beginning if only its title has one.
    pub snippet: Option<String>,
    /// Its BM25 score, which is above 0.
    pub score: f64,
}

/// The answer to a search.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hits {
    /// The best first, and ties by entity and URL.
    pub hits: Vec<Hit>,
    /// How many pages were found, before any offset or limit.
    pub total: usize,
    /// How many more pages match, but are in entities of other statuses.
    pub hidden: usize,
    /// How many more pages match, but only in text that counts for another page.
    pub repeats: usize,
}

pub fn search(session: &Session, search: &Search, filter: &TextFilter) -> Result<Hits> {
    let query = &search.query;
    if query.is_unsupported() {
        return Err(crate::ArgumentFault::UnsupportedQuery.into());
    }
    if let Some(word) = query.word_like_operator() {
        session
            .monitor
            .warn(crate::Warning::OperatorInSmallLetters(word.to_owned()));
    }
    let matches = Matches::find(session, query, filter)?;
    let (captures, hidden) = matches.chosen_captures();
    let mut pages = matches.scope.candidates(session, captures)?;
    repeats::mark(session, &mut pages, filter)?;
    let repeated_hits = hits_in_repeats(session, &pages, query)?;

    let mut ranked = scores(
        &pages,
        &matches.required,
        matches.scope.all.count,
        &repeated_hits,
        filter.widest,
    );
    ranked.par_sort_unstable_by(|a, b| {
        let by_url = || pages[a.position].url.cmp(&pages[b.position].url);
        b.score
            .total_cmp(&a.score)
            .then(a.entity.cmp(&b.entity))
            .then_with(by_url)
    });
    let total = ranked.len();
    let repeats = pages.len() - total;
    ranked.truncate(search.offset.saturating_add(search.limit));
    ranked.drain(..search.offset.min(ranked.len()));

    let with_snippets: Vec<_> = ranked
        .iter()
        .take(search.snippets)
        .map(|ranked| &pages[ranked.position])
        .collect();
    let snippets = reader::map(
        session,
        &with_snippets,
        |page| [page.capture],
        |page, texts| snippet(page, &texts[0], query, filter.widest),
    )?;

    let mut hits = into_hits(pages, &ranked);
    for (hit, snippet) in hits.iter_mut().zip(snippets) {
        hit.snippet = Some(snippet);
    }
    Ok(Hits {
        hits,
        total,
        hidden,
        repeats,
    })
}

/// Makes a hit of each ranked page, with no snippet yet.
fn into_hits(pages: Vec<Candidate>, ranked: &[Ranked]) -> Vec<Hit> {
    // The pages are taken apart in their own order, which is far quicker than in that of their ranks.
    let mut ranks = vec![None; pages.len()];
    for (rank, own) in ranked.iter().enumerate() {
        ranks[own.position] = Some((rank, own.score));
    }

    let blank = Hit {
        url: String::new(),
        entity: 0,
        title: None,
        snippet: None,
        score: 0.0,
    };
    let mut hits = vec![blank; ranked.len()];
    for (page, rank) in pages.into_iter().zip(ranks) {
        if let Some((rank, score)) = rank {
            hits[rank] = Hit {
                url: page.url,
                entity: page.entity,
                title: page.entry.title,
                snippet: None,
                score,
            };
        }
    }
    hits
}

/// The captures that have each part of a query.
struct Matches {
    scope: Scope,
    excluded: Postings,
    required: Vec<Postings>,
}

impl Matches {
    fn find(session: &Session, query: &Query, filter: &TextFilter) -> Result<Self> {
        let mut parts = vec![query.excluded()];
        parts.extend(query.required().iter().map(Vec::as_slice));

        // Navigation is not in the index, so a search of it reads every text.
        let uses_index = filter.widest < Zone::Navigation;
        let mut postings = Vec::new();
        let scope = session.read(|view, db| {
            let scope = Scope::new(view, db, filter, &session.monitor)?;
            if uses_index {
                for part in &parts {
                    postings.push(Postings::from_index(db, &scope, part, filter.widest)?);
                }
            }
            Ok(scope)
        })?;
        if !uses_index {
            postings = Postings::from_texts(session, &scope, &parts)?;
        }

        let excluded = postings.remove(0);
        Ok(Self {
            scope,
            excluded,
            required: postings,
        })
    }

    /// The captures that match the whole query and pass the filter, and how many more fail only by their status.
    fn chosen_captures(&self) -> (Vec<CaptureId>, usize) {
        let mut captures = Vec::new();
        let mut hidden = 0;
        let Some(rarest) = self.required.iter().min_by_key(|part| part.captures().len()) else {
            return (captures, hidden);
        };
        for capture in rarest.captures() {
            let has_all = self.required.len() == 1 || self.required.iter().all(|part| part.of(capture).is_some());
            if !has_all || self.excluded.of(capture).is_some() {
                continue;
            }
            match self.scope.admission(capture) {
                Admission::Chosen => captures.push(capture),
                Admission::OtherStatus => hidden += 1,
                Admission::LeftOut => {}
            }
        }
        (captures, hidden)
    }
}

/// The number of hits in each repeated block that has any. One page is read for each such block, and not all that
/// repeat it.
fn hits_in_repeats(session: &Session, pages: &[Candidate], query: &Query) -> Result<HashMap<Digest, usize>> {
    let mut met = HashSet::new();
    let mut to_read: Vec<(CaptureId, Vec<Digest>)> = Vec::new();
    for page in pages.iter().filter(|page| !page.repeated.is_empty()) {
        let mut new = page.repeated.clone();
        new.retain(|digest| !met.contains(digest));
        if !new.is_empty() {
            met.extend(new.iter().copied());
            to_read.push((page.capture, new));
        }
    }
    let counts = reader::map(
        session,
        &to_read,
        |(capture, _)| [*capture],
        |(_, wanted), texts| {
            let mut counts = Vec::new();
            for (block, _) in texts[0].within(Zone::Aside) {
                let digest = digest(block);
                if wanted.binary_search(&digest).is_ok() {
                    counts.push((digest, query.hits_in(block)));
                }
            }
            counts
        },
    )?;
    Ok(counts.into_iter().flatten().filter(|(_, count)| *count > 0).collect())
}

struct Ranked {
    score: f64,
    entity: EntityId,
    /// The page's position among the candidates.
    position: usize,
}

/// Scores each page that has a hit outside its repeated text.
fn scores(
    pages: &[Candidate],
    required: &[Postings],
    page_count: usize,
    repeated_hits: &HashMap<Digest, usize>,
    widest: Zone,
) -> Vec<Ranked> {
    let length = |page: &Candidate| f64::from(page.entry.length.max(1));
    let mean_length = pages.iter().map(length).sum::<f64>() / pages.len() as f64;
    let rarities: Vec<_> = required.iter().map(|part| part.rarity(page_count)).collect();
    let score = |(position, page): (usize, &Candidate)| {
        let frequencies = required.iter().filter_map(|part| part.of(page.capture));
        let all: usize = frequencies.clone().map(|frequency| frequency.text as usize).sum();
        let mut own = all;
        for mark in page.marks(widest) {
            if !page.keeps(mark.digest()) {
                own = own.saturating_sub(repeated_hits.get(&mark.digest()).copied().unwrap_or_default());
            }
        }
        // A copy of a page has that page's title too.
        let is_copy = all > 0 && own == 0 && page.has_repeated_title;
        let share = own as f64 / all.max(1) as f64;
        let worths = frequencies.map(|frequency| frequency.worth(share, length(page) / mean_length));
        let score: f64 = worths.zip(&rarities).map(|(worth, rarity)| worth * rarity).sum();
        (score > 0.0 && !is_copy).then_some(Ranked {
            score,
            entity: page.entity,
            position,
        })
    };
    pages
        .par_iter()
        .enumerate()
        .with_min_len(MIN_CANDIDATES_PER_THREAD)
        .filter_map(score)
        .collect()
}

fn snippet(page: &Candidate, text: &PageText, query: &Query, widest: Zone) -> String {
    let blocks = || text.within(widest).map(|(block, _)| block);
    let around_a_hit = query
        .snippet(blocks().filter(|block| page.is_own(block)))
        .or_else(|| query.snippet(blocks()));
    around_a_hit.unwrap_or_else(|| Query::opening(&blocks().collect::<Vec<_>>().join(" ")))
}
