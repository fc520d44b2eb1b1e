//! The one pass over the edges.

use std::sync::{Mutex, PoisonError};

use super::blocks::{self, BadRow, Pass};
use super::rows;
use super::shards::Shards;
use super::tally::{CountedLink, Tally};
use super::vertices::Vertices;
use crate::job::grouped;
use crate::warning::Message;
use crate::{Error, Job, Result, WarningKind};

/// The edges that lead to an entity.
pub(super) struct KeptEdges {
    pub between_entities: Vec<CountedLink>,
    /// The sources of these links are still vertices, and not yet nodes.
    pub from_neighbours: Vec<CountedLink>,
    /// For each entity, the edges between its own vertices.
    pub internal: Vec<u64>,
    /// How many other edges there were.
    pub dropped: u64,
}

/// Fails if a shard begins with something other than an edge, or if all are empty.
pub(super) fn check_start(shards: &Shards, job: &Job) -> Result<()> {
    let mut has_any = false;
    for file in &shards.files {
        has_any |= blocks::first_row(file, rows::edge, job)?.is_some();
    }
    if has_any {
        Ok(())
    } else {
        Err(Error::input(&shards.name, "there is no edge"))
    }
}

pub(super) fn read(
    shards: &Shards,
    vertices: &Vertices,
    entity_count: usize,
    keeps_neighbours: bool,
    job: &Job,
) -> Result<KeptEdges> {
    shards.warn_of_gaps(job);
    let pass = Filter {
        vertices,
        keeps_neighbours,
        all: Mutex::default(),
    };
    blocks::read_all(shards, "reading the edges", &pass, job)?;
    let all = pass.all.into_inner().unwrap_or_else(PoisonError::into_inner);

    warn_of_unused_vertices(shards, vertices, &all, job);

    let mut between_entities = all.from_entities.into_links();
    let from_neighbours = all.from_neighbours.into_links();
    let mut internal = vec![0; entity_count];
    let mut dropped = all.edges;
    for link in between_entities.iter().chain(&from_neighbours) {
        dropped -= u64::from(link.count);
    }
    for link in between_entities.extract_if(.., |link| link.source == link.target) {
        internal[link.source as usize] += u64::from(link.count);
    }
    Ok(KeptEdges {
        between_entities,
        from_neighbours,
        internal,
        dropped,
    })
}

/// Nearly every vertex of a real graph has an edge, and there are many more edges than vertices.
fn warn_of_unused_vertices(shards: &Shards, vertices: &Vertices, all: &Found, job: &Job) {
    let unused = vertices.count - 1 - u64::from(all.highest);
    // A hundred vertices, and one in a thousand, may have no edge by chance.
    let tolerated = 100 + vertices.count / 1000;
    if all.edges >= vertices.count && unused > tolerated {
        let cause = format!(
            "no edge has any of the last {} of the {} vertices",
            grouped(unused),
            grouped(vertices.count)
        );
        let advice = "Check that the edges are all there, and are from the same release";
        job.warn(
            WarningKind::Skipped,
            Message::about(&shards.name, format!("{cause}. {advice}")),
        );
    }
}

/// The pass that keeps the edges which lead to an entity.
struct Filter<'v> {
    vertices: &'v Vertices,
    keeps_neighbours: bool,
    all: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    from_entities: Tally,
    from_neighbours: Tally,
    edges: u64,
    /// The highest id at either end.
    highest: u32,
}

impl Filter<'_> {
    #[inline(always)]
    fn keep_if_wanted(&self, source: u32, target: u32, found: &mut Found) {
        let entity_of = &self.vertices.entity_of;
        // Sources are sorted, so asking about one costs no wait for memory, as asking about a target does.
        if (self.keeps_neighbours || entity_of.contains(source))
            && let Some(cited) = entity_of.get(target)
        {
            match entity_of.get(source) {
                Some(citing) => found.from_entities.add(citing, cited),
                None => found.from_neighbours.add(source, cited),
            }
        }
    }

    #[cold]
    fn past_the_vertices(&self, id: u32, line: u32) -> BadRow {
        let cause = format!(
            "the id {id} is past the last vertex, which is {}: a shard of vertices is missing, or the edges are from \
             another release",
            self.vertices.count - 1
        );
        BadRow { line, cause }
    }
}

impl Pass for Filter<'_> {
    type Found = Found;

    fn parse(&self, mut text: &[u8], found: &mut Found) -> Result<u32, BadRow> {
        let mut line = 0;
        let mut blank_lines = 0;
        let mut highest = 0;
        while !text.is_empty() {
            let (edge, length) = match rows::usual_edge(text) {
                Some(found) => found,
                None => {
                    let length = memchr::memchr(b'\n', text).map_or(text.len(), |end| end + 1);
                    let row = text[..length].trim_ascii();
                    if row.is_empty() {
                        text = &text[length..];
                        line += 1;
                        blank_lines += 1;
                        continue;
                    }
                    (rows::edge(row).map_err(|cause| BadRow::new(line, cause))?, length)
                }
            };
            let (source, target) = edge;
            highest = highest.max(source).max(target);
            if u64::from(highest) >= self.vertices.count {
                return Err(self.past_the_vertices(highest, line));
            }
            self.keep_if_wanted(source, target, found);
            text = &text[length..];
            line += 1;
        }
        found.edges = u64::from(line - blank_lines);
        found.highest = highest;
        found.from_entities.merge_repeats();
        found.from_neighbours.merge_repeats();
        Ok(line)
    }

    fn keep(&self, found: &mut Found) -> Result<(), BadRow> {
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        all.from_entities.absorb(&mut found.from_entities);
        all.from_neighbours.absorb(&mut found.from_neighbours);
        all.edges += found.edges;
        all.highest = all.highest.max(found.highest);
        Ok(())
    }
}
