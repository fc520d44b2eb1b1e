//! The entities as a table, in figures, and as a network.

use std::cmp::Reverse;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, FieldRef};
use linkweave_linkgraph::GraphBuilder;

use super::Corpus;
use super::boundaries::key;
use super::entity::{Entity, FREE, Id, Status};
use super::state::{NOBODY, Slot, State};
use super::tags::join_free;
use super::ties::Ties;
use crate::job::grouped;
use crate::network::Network;
use crate::table::build::{flags, lists, numbers, texts};
use crate::table::{Table, free_name};
use crate::{Job, Result};

/// The columns of the table of entities, before those of the categories.
pub(super) const COLUMNS: [&str; 14] = [
    "id",
    "name",
    "status",
    "prefixes",
    "indegree",
    "outdegree",
    "pages",
    "crawled_pages",
    "crawled",
    "crawl_status",
    "internal_links",
    "home_page",
    "start_pages",
    "tags",
];

/// Which entities to list. All that is given must hold.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// The statuses that they may have.
    pub statuses: Vec<Status>,
    /// Only these.
    pub ids: Option<Vec<Id>>,
    /// A text in the name, a prefix or a start page, in any case.
    pub search: Option<String>,
    /// Each is a category, or `None` for any, and the values of which the entity must have one.
    pub tags: Vec<(Option<String>, Vec<String>)>,
    /// Each is a category in which the entity has no value, or `None` for no tag at all.
    pub untagged: Vec<Option<String>>,
    /// Whether any of its pages was read.
    pub crawled: Option<bool>,
}

/// Some entities, and what the choice of statuses left out.
#[derive(Debug, Clone)]
pub struct Listed {
    /// The entities.
    pub table: Table,
    /// Such as `209 DISCOVERED and 6 OUT`; empty if nothing.
    pub hidden: String,
}

impl Corpus {
    /// The entities, by status and then by id, but DISCOVERED ones by falling `indegree`: the number of IN or
    /// UNDECIDED entities that cite them. `outdegree` is the number of entities, of any status, that they cite.
    pub fn entities(&self, filter: &Filter) -> Result<Listed> {
        self.read(|state, db| {
            let (state, ties) = state.with_ties(db)?;
            let (mut slots, hidden) = select(state, ties, filter)?;
            let indegrees = ties.indegrees(state);
            slots.sort_by_key(|&slot| {
                let status = state.entity(slot).status;
                (status, Reverse(if status == Status::Discovered { indegrees[slot as usize] } else { 0 }))
            });
            let entities = || slots.iter().map(|&slot| state.entity(slot));
            let rows = || slots.iter().map(|&slot| &ties.rows[slot as usize]);
            let jobs = self.last_jobs(state, db)?;
            let columns = [
                numbers(entities().map(|entity| Some(entity.id))),
                texts(entities().map(|entity| Some(&entity.name))),
                texts(entities().map(|entity| Some(entity.status.name()))),
                lists(entities().map(|entity| entity.prefixes.iter().map(|held| &held.text))),
                numbers(slots.iter().map(|&slot| Some(indegrees[slot as usize]))),
                numbers(rows().map(|row| Some(row.targets.len()))),
                numbers(rows().map(|row| Some(row.pages))),
                numbers(rows().map(|row| Some(row.crawled_pages))),
                flags(slots.iter().map(|&slot| ties.is_crawled(slot, state))),
                texts(slots.iter().map(|slot| jobs.get(slot).map(|job| &job.status))),
                numbers(rows().map(|row| Some(row.internal_links))),
                texts(entities().map(Entity::home)),
                lists(entities().map(|entity| &entity.start_pages)),
                lists(entities().map(|entity| entity.values(FREE))),
            ];
            let columns = COLUMNS.into_iter().zip(columns).map(|(name, array)| Table::field(name, array));
            Ok(Listed { table: Table::from_fields(columns.chain(category_columns(state, &slots)))?, hidden })
        })
    }

    /// For each URL, the entity whose prefix is the longest that it begins with.
    pub fn entities_of<'u>(&self, urls: impl IntoIterator<Item = &'u str>) -> Result<Vec<Option<Id>>> {
        self.read(|state, _| {
            Ok(urls.into_iter().map(|url| Some(state.entity(state.boundaries.owner_of(url)?).id)).collect())
        })
    }

    /// The prefixes that the user gave, as opposed to those that a rule made. With them, a matcher of the corpus's
    /// prefixes agrees with [`entities_of`](Self::entities_of).
    pub fn given_prefixes(&self) -> Result<Vec<String>> {
        self.read(|state, _| {
            let held = state.living().flat_map(|(_, entity)| &entity.prefixes);
            Ok(held.filter(|held| !held.by_rule).map(|held| held.text.clone()).collect())
        })
    }

    /// One row: the entities of each status, the IN ones `not_crawled`, the `pages` seen and the `crawled_pages`,
    /// the `page_links`, the `entity_links`, and the jobs that are `running` or `to_retry`.
    pub fn overview(&self) -> Result<Table> {
        self.read(|state, db| {
            let (state, ties) = state.with_ties(db)?;
            let with = |status| state.living().filter(move |(_, entity)| entity.status == status);
            let sum = |count: fn(&super::ties::Row) -> usize| ties.rows.iter().map(count).sum();
            let jobs = self.last_jobs(state, db)?;
            let figures = Status::ALL.map(|status| (status.name(), with(status).count())).into_iter().chain([
                ("not_crawled", with(Status::In).filter(|&(slot, _)| !ties.is_crawled(slot, state)).count()),
                ("pages", sum(|row| row.pages as usize)),
                ("crawled_pages", sum(|row| row.crawled_pages as usize)),
                (
                    "page_links",
                    sum(|row| {
                        row.internal_links as usize + row.targets.iter().map(|link| link.1 as usize).sum::<usize>()
                    }),
                ),
                ("entity_links", sum(|row| row.targets.len())),
                ("running", jobs.values().filter(|job| job.is_active()).count()),
                ("to_retry", self.unfinished_jobs(state, db)?.len()),
            ]);
            Table::from_columns(figures.map(|(name, figure)| (name, numbers([Some(figure)]))))
        })
    }

    /// The network of the entities of these statuses. A link's weight is the number of page links behind it.
    pub fn graph(&self, statuses: &[Status], job: &Job) -> Result<Network> {
        self.read(|state, db| {
            let (state, ties) = state.with_ties(db)?;
            let chosen = state.living().filter(|(_, entity)| statuses.contains(&entity.status));
            let slots: Vec<_> = chosen.map(|(slot, _)| slot).collect();
            warn_of_uncrawled(state, ties, &slots, job);
            if !state.shared.is_empty() {
                self.report_shared_prefixes(db, job)?;
            }
            let (graph, attributes) = rayon::join(|| graph_of(state, ties, &slots), || attributes(state, ties, &slots));
            let jobs = self.last_jobs(state, db)?;
            let is_partial = |slot: &Slot| {
                jobs.get(slot)
                    .is_some_and(|last| matches!(last.status.as_str(), "incomplete" | "interrupted" | "cancelled"))
            };
            let partial: Vec<_> = slots.iter().copied().filter(is_partial).collect();
            if !partial.is_empty() {
                job.warn(format!("crawled only in part, until retry() fetches the rest: {}", state.named(&partial)));
            }
            let crawl_status =
                Table::field("crawl_status", texts(slots.iter().map(|slot| jobs.get(slot).map(|job| &job.status))));
            let (mut attributes, categories) = attributes;
            attributes.extend([crawl_status].into_iter().chain(categories));
            Ok(Network::new(graph?, DataType::Int64, attributes))
        })
    }
}

type Columns = Vec<(FieldRef, ArrayRef)>;

fn graph_of(state: &State, ties: &Ties, slots: &[Slot]) -> Result<linkweave_linkgraph::Graph> {
    let (mut builder, mut nodes) = (GraphBuilder::new(), vec![NOBODY; state.entities.len()]);
    builder.integer_ids(true);
    for &slot in slots {
        nodes[slot as usize] = builder.add_node(&state.entity(slot).id.to_string())?;
    }
    Ok(builder.build_from_rows(|node| {
        let links = ties.rows[slots[node as usize] as usize].targets.iter();
        links.map(|&(target, weight)| (nodes[target as usize], weight)).filter(|&(target, _)| target != NOBODY)
    }))
}

fn attributes(state: &State, ties: &Ties, slots: &[Slot]) -> (Columns, Columns) {
    let entities = || slots.iter().map(|&slot| state.entity(slot));
    let rows = || slots.iter().map(|&slot| &ties.rows[slot as usize]);
    let own = [
        ("name", texts(entities().map(|entity| Some(&entity.name)))),
        ("status", texts(entities().map(|entity| Some(entity.status.name())))),
        ("home_page", texts(entities().map(Entity::home))),
        ("tags", texts(entities().map(|entity| Some(join_free(entity)).filter(|tags| !tags.is_empty())))),
        ("pages", numbers(rows().map(|row| Some(row.pages)))),
        ("crawled_pages", numbers(rows().map(|row| Some(row.crawled_pages)))),
        ("internal_links", numbers(rows().map(|row| Some(row.internal_links)))),
        ("crawled", flags(slots.iter().map(|&slot| ties.is_crawled(slot, state)))),
    ];
    (own.map(|(name, array)| Table::field(name, array)).into(), category_columns(state, slots))
}

/// A category that bears the name of another column gets `_tag` after it.
fn category_columns(state: &State, slots: &[Slot]) -> Columns {
    let categories = state.categories();
    let column = |&category: &&str| {
        let name = free_name(category, "_tag", |name| {
            COLUMNS.contains(&name) || (name != category && categories.contains(name))
        });
        Table::field(&name, texts(slots.iter().map(|&slot| state.entity(slot).value(category))))
    };
    categories.iter().map(column).collect()
}

fn warn_of_uncrawled(state: &State, ties: &Ties, slots: &[Slot], job: &Job) {
    let has_no_links = |&&slot: &&Slot| {
        let (entity, row) = (state.entity(slot), &ties.rows[slot as usize]);
        let is_known =
            row.crawled_pages > 0 || !row.targets.is_empty() || (entity.crawled_elsewhere && ties.has_imported_links);
        entity.status == Status::In && !is_known
    };
    let uncrawled: Vec<_> = slots.iter().filter(has_no_links).copied().collect();
    if !uncrawled.is_empty() {
        job.warn(format!("IN but not crawled, and so seeming to cite nobody: {}", state.named(&uncrawled)));
    }
}

/// The entities that pass a filter, and in words those that only their status keeps out.
pub(super) fn select(state: &State, ties: &Ties, filter: &Filter) -> Result<(Vec<Slot>, String)> {
    let search = filter.search.as_deref().map(|text| text.trim().to_lowercase());
    // Prefixes have no scheme and no `www`, which a pasted address does.
    let as_prefix = filter.search.as_deref().filter(|text| text.contains("://") || text.starts_with("www."));
    let owner = as_prefix.and_then(key).and_then(|key| state.boundaries.owner(&key));
    let passes = |&slot: &Slot| {
        let entity = state.entity(slot);
        let mut names = entity.prefixes.iter().map(|held| &held.text).chain([&entity.name]).chain(&entity.start_pages);
        let has = |category: &Option<String>, (known, _): &&(String, String)| {
            category.as_ref().is_none_or(|category| category == known)
        };
        filter.crawled.is_none_or(|crawled| crawled == ties.is_crawled(slot, state))
            && filter.untagged.iter().all(|category| !entity.tags.iter().any(|tag| has(category, &tag)))
            && (filter.tags.iter())
                .all(|(category, values)| entity.tags.iter().any(|tag| has(category, &tag) && values.contains(&tag.1)))
            && search
                .as_ref()
                .is_none_or(|text| owner == Some(slot) || names.any(|name| name.to_lowercase().contains(text)))
    };
    filter
        .tags
        .iter()
        .filter_map(|(category, _)| category.as_deref())
        .try_for_each(|name| state.check_category(name))?;
    let mut slots = match &filter.ids {
        Some(ids) => state.slots_of(ids)?,
        None => state.living().map(|(slot, _)| slot).collect(),
    };
    let mut hidden = [0; Status::ALL.len()];
    slots.retain(|slot| {
        let (status, has_passed) = (state.entity(*slot).status, passes(slot));
        hidden[status as usize] += u64::from(has_passed && !filter.statuses.contains(&status));
        has_passed && filter.statuses.contains(&status)
    });
    let hidden = Status::ALL.into_iter().zip(hidden).filter(|&(_, count)| count > 0);
    Ok((
        slots,
        hidden.map(|(status, count)| format!("{} {}", grouped(count), status.name())).collect::<Vec<_>>().join(" and "),
    ))
}
