//! What a corpus says, as tables.

use hashbrown::HashMap;
use linkweave_corpus::{Corpus, Entity, EntityFilter, Hit, Mentions, Passage, Terms, TextFilter};

use super::columns::{free_tags, of_categories, of_times};
use crate::WarningKind;
use crate::job::quoted;
use crate::table::build::{numbers, texts};
use crate::table::{Input, Table, free_name};
use crate::topics::ids::PassageIds;
use crate::topics::terms;
use crate::{Error, Job, Result};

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
    /// A term inside a match of one of the `exceptions`, which are regular expressions, is no hit.
    pub fn new(area: Option<String>, terms: &[String], exceptions: &[String], job: &Job) -> Result<Self> {
        let terms = Terms::new(terms, exceptions)?;
        if let Some(term) = terms.list().iter().find(|term| term.contains("???")) {
            let advice = "its letters were lost when its file was saved, so save that as UTF-8";
            return Err(Error::Argument(format!(
                "cannot use the term {}: {advice}",
                quoted(term)
            )));
        }
        if let Some(term) = terms
            .list()
            .iter()
            .find(|term| [" OR ", " AND ", ", "].iter().any(|sign| term.contains(sign)))
        {
            job.warn(
                WarningKind::Skipped,
                format!("{} is taken for one phrase; give several terms as a list", quoted(term)),
            );
        }
        if terms.list().is_empty() {
            let whose = area
                .map(|area| format!(" for the area {}", quoted(&area)))
                .unwrap_or_default();
            return Err(Error::Argument(format!("there is no term{whose}")));
        }
        Ok(Self {
            area,
            terms,
            exceptions: exceptions.to_vec(),
        })
    }

    /// From a table that has a column or a sheet for each area, or a column of terms and perhaps one of their areas.
    pub fn read(input: Input, exceptions: &[String], job: &Job) -> Result<Vec<Self>> {
        terms::read_all(input, job)?
            .into_iter()
            .map(|(area, terms)| Self::new(area, &terms, exceptions, job))
            .collect()
    }
}

/// `url`, `entity`, `title`, `snippet` and `score`.
pub fn hits(hits: &[Hit]) -> Result<Table> {
    let scores = arrow_array::Float64Array::from_iter_values(hits.iter().map(|hit| hit.score));
    let (urls, titles) = rayon::join(
        || texts(hits.iter().map(|hit| Some(&hit.url))),
        || texts(hits.iter().map(|hit| hit.title.as_ref())),
    );
    Table::from_columns([
        ("url", urls),
        ("entity", numbers(hits.iter().map(|hit| Some(hit.entity)))),
        ("title", titles),
        ("snippet", texts(hits.iter().map(|hit| hit.snippet.as_ref()))),
        ("score", std::sync::Arc::new(scores)),
    ])
}

/// The scraper's `id`, `area`, `site`, `page_id`, `url`, `fetched_at`, `terms` and `text`; then `entity`, its free `tags`,
/// and a column for each category. An id stays the same for as long as the area, the page and the text do.
pub fn passages(corpus: &Corpus, topics: &[Topic], context: usize, filter: &TextFilter) -> Result<Table> {
    let mut rows: Vec<(Option<&str>, Passage)> = Vec::new();
    for topic in topics {
        let found = corpus.passages(&topic.terms, context, filter)?;
        rows.extend(found.into_iter().map(|passage| (topic.area.as_deref(), passage)));
    }
    let mut ids: Vec<_> = rows.iter().map(|(_, passage)| passage.entity).collect();
    ids.dedup();
    let list = corpus.entities(&EntityFilter::new().ids(&ids))?;
    let by_id: HashMap<_, _> = list.entities.iter().map(|entity| (entity.id, entity)).collect();
    let entities: Vec<Option<&Entity>> = rows
        .iter()
        .map(|(_, passage)| by_id.get(&passage.entity).copied())
        .collect();

    let passages = || rows.iter().map(|(_, passage)| passage);
    let mut ids = PassageIds::default();
    let own = [
        texts(
            rows.iter()
                .map(|(area, own)| Some(ids.next([area.unwrap_or_default(), &own.url, &own.text]))),
        ),
        texts(rows.iter().map(|(area, _)| *area)),
        texts(entities.iter().map(|&entity| Some(&entity?.name))),
        numbers(passages().map(|passage| Some(passage.page))),
        texts(passages().map(|passage| Some(&passage.url))),
        of_times(passages().map(|passage| Some(passage.time))),
        texts(passages().map(|passage| Some(passage.terms.join(", ")))),
        texts(passages().map(|passage| Some(&passage.text))),
        numbers(passages().map(|passage| Some(passage.entity))),
        texts(entities.iter().map(|&entity| free_tags(entity?))),
    ];
    let own = OF_PASSAGES
        .into_iter()
        .zip(own)
        .map(|(name, array)| Table::field(name, array));
    Table::from_fields(own.chain(of_categories(&list.categories, entities.iter().copied(), &OF_PASSAGES)))
}

/// `id`, then for each term the number of the entity's pages that have it. It is null if no text of the entity is known.
///
/// With `by_area`, each column is that of an area, and counts the pages that have any of its terms.
pub fn mentions(corpus: &Corpus, topics: &[Topic], by_area: bool, filter: &TextFilter) -> Result<Table> {
    let column = |found: &[Mentions], count: &dyn Fn(&Mentions) -> u32| {
        numbers(found.iter().map(|mentions| mentions.has_text.then(|| count(mentions))))
    };
    let mut found = Vec::new();
    let mut columns = Vec::new();
    if by_area {
        for topic in topics {
            found = corpus.mentions(&topic.terms, filter)?;
            let name = topic.area.clone().unwrap_or_else(|| "pages_with_any".to_owned());
            columns.push((name, column(&found, &|mentions| mentions.pages_with_any)));
        }
    } else {
        let exceptions: Vec<_> = topics.iter().flat_map(|topic| topic.exceptions.clone()).collect();
        let terms = Terms::new(topics.iter().flat_map(|topic| topic.terms.list()), &exceptions)?;
        found = corpus.mentions(&terms, filter)?;
        for (position, term) in terms.list().iter().enumerate() {
            columns.push((term.clone(), column(&found, &|mentions| mentions.pages[position])));
        }
    }
    // Joined to a graph's nodes, a term such as "name" must not take the place of their own attribute.
    let is_taken = |own: &str, name: &str| {
        super::columns::OF_ENTITIES.contains(&name)
            || crate::network::COMPUTED.contains(&name)
            || (name != own && columns.iter().any(|(other, _)| other == name))
    };
    let mut fields = vec![Table::field(
        "id",
        numbers(found.iter().map(|mentions| Some(mentions.entity))),
    )];
    for (name, array) in &columns {
        fields.push(Table::field(
            &free_name(name, "_term", |free| is_taken(name, free)),
            array.clone(),
        ));
    }
    Table::from_fields(fields)
}
