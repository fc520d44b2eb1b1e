//! What a corpus says, as tables.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array};
use hashbrown::HashMap;
use linkweave_corpus::{Corpus, EntityFilter, Hit, Mentions, Terms, TextFilter};

use super::columns::{OF_ENTITIES, free_tags, named, of_categories, of_times};
use crate::job::quoted;
use crate::network::COMPUTED;
use crate::table::build::{numbers, texts};
use crate::table::{Input, Table, free_name};
use crate::topics::areas;
use crate::topics::ids::PassageIds;
use crate::{ArgumentFault, Job, Result, WarningKind};

const OF_PASSAGES: [&str; 10] = [
    "id",
    "area",
    "site",
    "page_id",
    "url",
    "fetched_at",
    "terms",
    "text",
    "entity",
    "tags",
];

/// The terms of one area of a study, or of a study that has no areas.
#[derive(Debug, Clone)]
pub struct Topic {
    area: Option<String>,
    terms: Terms,
    exceptions: Vec<String>,
}

impl Topic {
    /// A topic with these terms. A term inside a match of one of the `exceptions`, which are regular expressions, is
    /// no hit.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`](crate::Error::Argument) if there is no term, or if a term or an exception cannot be used.
    pub fn new(area: Option<String>, terms: &[String], exceptions: &[String], job: &Job) -> Result<Self> {
        let terms = Terms::new(terms, exceptions)?;
        if let Some(term) = terms.list().iter().find(|term| term.contains("???")) {
            return Err(ArgumentFault::DamagedTerm(term.clone()).into());
        }
        let looks_like_several = |term: &&String| [" OR ", " AND ", ", "].iter().any(|sign| term.contains(sign));
        if let Some(term) = terms.list().iter().find(looks_like_several) {
            let message = format!("{} is taken for one phrase; give several terms as a list", quoted(term));
            job.warn(WarningKind::Assumed, message);
        }
        if terms.list().is_empty() {
            return Err(ArgumentFault::NoTerm { area }.into());
        }
        Ok(Self {
            area,
            terms,
            exceptions: exceptions.to_vec(),
        })
    }

    /// Reads the topics of a table. It may have a column or a sheet for each area, or a column of terms and perhaps a
    /// column of their areas.
    ///
    /// # Errors
    ///
    /// Fails if the table cannot be read, or as [`new`](Self::new) does.
    pub fn read(input: Input, exceptions: &[String], job: &Job) -> Result<Vec<Self>> {
        areas::read(input, job)?
            .into_iter()
            .map(|area| Self::new(area.name, &area.terms, exceptions, job))
            .collect()
    }
}

/// A row for each hit of a search: `url`, `entity`, `title`, `snippet` and `score`.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn hits(hits: &[Hit]) -> Result<Table> {
    let scores = Float64Array::from_iter_values(hits.iter().map(|hit| hit.score));
    let (urls, titles) = rayon::join(
        || texts(hits.iter().map(|hit| Some(&hit.url))),
        || texts(hits.iter().map(|hit| hit.title.as_ref())),
    );
    Table::from_columns([
        ("url", urls),
        ("entity", numbers(hits.iter().map(|hit| Some(hit.entity)))),
        ("title", titles),
        ("snippet", texts(hits.iter().map(|hit| hit.snippet.as_ref()))),
        ("score", Arc::new(scores)),
    ])
}

/// A row for each passage that has a term, with `context` sentences on each side.
///
/// The columns are the scraper's `id`, `area`, `site`, `page_id`, `url`, `fetched_at`, `terms` and `text`; then
/// `entity`, its free `tags`, and a column for each category. An id stays the same for as long as the area, the page
/// and the text do.
///
/// # Errors
///
/// As [`Corpus::passages`].
pub fn passages(corpus: &Corpus, topics: &[Topic], context: usize, filter: &TextFilter) -> Result<Table> {
    let mut passages = Vec::new();
    let mut areas = Vec::new();
    let mut ids = Vec::new();
    let mut id_source = PassageIds::default();
    for topic in topics {
        let area = topic.area.as_deref();
        for passage in corpus.passages(&topic.terms, context, filter)? {
            ids.push(id_source.next([area.unwrap_or_default(), &passage.url, &passage.text]));
            areas.push(area);
            passages.push(passage);
        }
    }

    let mut entity_ids: Vec<_> = passages.iter().map(|passage| passage.entity).collect();
    entity_ids.dedup();
    let list = corpus.entities(&EntityFilter::new().ids(&entity_ids))?;
    let by_id: HashMap<_, _> = list.entities.iter().map(|entity| (entity.id, entity)).collect();
    let entities: Vec<_> = passages
        .iter()
        .map(|passage| by_id.get(&passage.entity).copied())
        .collect();

    let own = [
        texts(ids.into_iter().map(Some)),
        texts(areas),
        texts(entities.iter().map(|&entity| Some(&entity?.name))),
        numbers(passages.iter().map(|passage| Some(passage.page))),
        texts(passages.iter().map(|passage| Some(&passage.url))),
        of_times(passages.iter().map(|passage| Some(passage.time))),
        texts(passages.iter().map(|passage| Some(passage.terms.join(", ")))),
        texts(passages.iter().map(|passage| Some(&passage.text))),
        numbers(passages.iter().map(|passage| Some(passage.entity))),
        texts(entities.iter().map(|&entity| free_tags(entity?))),
    ];
    let mut columns = named(OF_PASSAGES, own);
    columns.extend(of_categories(&list.categories, entities.iter().copied(), &OF_PASSAGES));
    Table::from_fields(columns)
}

/// A row for each entity: `id`, then for each term the number of the entity's pages that have it.
///
/// The counts are null for an entity of which no text is known.
///
/// # Errors
///
/// As [`Corpus::mentions`].
pub fn mentions(corpus: &Corpus, topics: &[Topic], filter: &TextFilter) -> Result<Table> {
    let exceptions: Vec<_> = topics.iter().flat_map(|topic| topic.exceptions.clone()).collect();
    let terms = Terms::new(topics.iter().flat_map(|topic| topic.terms.list()), &exceptions)?;
    let found = corpus.mentions(&terms, filter)?;
    let mut counts = Vec::new();
    for (position, term) in terms.list().iter().enumerate() {
        counts.push((term.as_str(), count_column(&found, |mentions| mentions.pages[position])));
    }
    mention_table(&found, &counts)
}

/// As [`mentions`], with a column for each area, which counts the pages that have any of its terms.
///
/// # Errors
///
/// As [`Corpus::mentions`].
pub fn mentions_by_area(corpus: &Corpus, topics: &[Topic], filter: &TextFilter) -> Result<Table> {
    // Every topic gives the same entities, in the same order.
    let mut found = Vec::new();
    let mut counts = Vec::new();
    for topic in topics {
        found = corpus.mentions(&topic.terms, filter)?;
        let name = topic.area.as_deref().unwrap_or("pages_with_any");
        counts.push((name, count_column(&found, |mentions| mentions.pages_with_any)));
    }
    mention_table(&found, &counts)
}

fn count_column(found: &[Mentions], count: impl Fn(&Mentions) -> u32) -> ArrayRef {
    numbers(found.iter().map(|mentions| mentions.has_text.then(|| count(mentions))))
}

fn mention_table(found: &[Mentions], counts: &[(&str, ArrayRef)]) -> Result<Table> {
    let ids = numbers(found.iter().map(|mentions| Some(mentions.entity)));
    let mut columns = vec![Table::field("id", ids)];
    for (own, array) in counts {
        // The table may be joined to a graph's nodes. A term such as "name" must not replace their own attribute.
        let is_other_count = |name: &str| name != *own && counts.iter().any(|&(other, _)| other == name);
        let is_taken = |name: &str| OF_ENTITIES.contains(&name) || COMPUTED.contains(&name) || is_other_count(name);
        columns.push(Table::field(&free_name(own, "_term", is_taken), array.clone()));
    }
    Table::from_fields(columns)
}
