//! The first reading of the vertices: whether they are all there, and which belong to an entity.

use std::sync::{Mutex, PoisonError};

use super::blocks::{self, BadRow, Pass};
use super::owners::{Level, Owners, push_reversed};
use super::rows::{self, Vertex};
use super::shards::Shards;
use super::vertex_map::{VertexMap, VertexSet};
use crate::job::{grouped, quoted};
use crate::join::Entities;
use crate::table::Texts;
use crate::warning::Message;
use crate::{Error, Job, Result, WarningKind};

/// A release that keeps `www.` has it on a good share of its hosts. One that cuts it still has `www.www.`, rarely.
const HOSTS_FOR_A_STRAY_WWW: u64 = 1000;

pub(super) struct Vertices {
    /// The vertices' ids are the numbers below this one.
    pub count: u64,
    pub entity_of: VertexMap,
}

/// What the first row says that all the vertices are.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub level: Level,
    has_host_count: bool,
}

pub(super) fn form_of(shards: &Shards, job: &Job) -> Result<Form> {
    let read = |line: &[u8]| {
        let Vertex {
            name, has_host_count, ..
        } = rows::vertex(line)?;
        let level = if name.contains(&b'/') {
            Level::Pages
        } else if has_host_count || shards.origin.level == Some("domain") {
            Level::Domains
        } else {
            Level::Hosts
        };
        Ok(Form { level, has_host_count })
    };
    for file in &shards.files {
        if let Some(form) = blocks::first_row(file, read, job)? {
            return Ok(form);
        }
    }
    Err(Error::input(&shards.name, "there is no vertex"))
}

/// Gives `visit` each vertex of a block and its line, and counts the lines.
#[inline(always)]
pub(super) fn for_each(
    text: &[u8],
    form: Form,
    mut visit: impl FnMut(Vertex<'_>, u32) -> Result<(), String>,
) -> Result<u32, BadRow> {
    let mut line = 0;
    for row in rows::lines(text) {
        if !row.is_empty() {
            let vertex = rows::vertex(row).map_err(|cause| BadRow::new(line, cause))?;
            if vertex.has_host_count != form.has_host_count {
                let cause = "some rows have two columns and some three: the vertices of hosts and of domains are mixed";
                return Err(BadRow::new(line, cause));
            }
            visit(vertex, line).map_err(|cause| BadRow::new(line, cause))?;
        }
        line += 1;
    }
    Ok(line)
}

/// Puts a vertex's name in `out`, with its labels in the usual order.
pub(super) fn write_name(vertex: &Vertex<'_>, level: Level, out: &mut String) -> Result<(), String> {
    let name = str::from_utf8(vertex.name).map_err(|_| "the name is not UTF-8")?;
    out.clear();
    match level {
        Level::Pages => out.push_str(name),
        _ if name.contains('/') => return Err(format!("{} is not a reversed host name", quoted(name))),
        _ => push_reversed(name, out),
    }
    Ok(())
}

/// Finds the vertices that belong to an entity. `ids` are the entities' ids, for warnings.
pub(super) fn read(shards: &Shards, form: Form, entities: &Entities, ids: &Texts, job: &Job) -> Result<Vertices> {
    let pass = FirstReading {
        form,
        owners: Owners::new(entities, form.level)?,
        all: Mutex::default(),
    };
    blocks::read_all(shards, "reading the vertices", &pass, job)?;
    let Totals {
        seen,
        count,
        mut matches,
    } = pass.all.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some((first, last)) = seen.first_gap() {
        let cause = if first == last {
            format!("there is no vertex with the id {first}, so a row is missing")
        } else {
            format!("there is no vertex with an id from {first} to {last}, so a shard or some rows are missing")
        };
        return Err(Error::input(&shards.name, cause));
    }
    drop(seen);

    let is_www_cut = matches.www_hosts * HOSTS_FOR_A_STRAY_WWW < count;
    if is_www_cut {
        // These come last, and so they win.
        matches.owned.append(&mut matches.owned_if_www_is_cut);
    }
    pass.owners.warn_of_parts(is_www_cut, ids, &shards.name, job)?;
    if matches.owned.is_empty() {
        let text = format!("none of its {} vertices belongs to an entity", grouped(count));
        job.warn(WarningKind::Empty, Message::about(&shards.name, text));
    }
    let mut owned = VertexSet::default();
    for &(vertex, _) in &matches.owned {
        owned.insert(vertex);
    }
    let mut entity_of = VertexMap::new(owned);
    for (vertex, entity) in matches.owned {
        entity_of.set(vertex, entity);
    }
    Ok(Vertices { count, entity_of })
}

struct FirstReading<'e> {
    form: Form,
    owners: Owners<'e>,
    all: Mutex<Totals>,
}

#[derive(Default)]
struct Matches {
    /// Vertices, each with its entity.
    owned: Vec<(u32, u32)>,
    owned_if_www_is_cut: Vec<(u32, u32)>,
    www_hosts: u64,
}

#[derive(Default)]
struct Totals {
    seen: VertexSet,
    count: u64,
    matches: Matches,
}

#[derive(Default)]
struct Found {
    /// Each vertex, and its line in the block.
    rows: Vec<(u32, u32)>,
    matches: Matches,
}

impl Pass for FirstReading<'_> {
    type Found = Found;

    fn parse(&self, text: &[u8], found: &mut Found) -> Result<u32, BadRow> {
        let mut name = String::new();
        let mut url = String::new();
        for_each(text, self.form, |vertex, line| {
            found.rows.push((vertex.id, line));
            found.matches.www_hosts += u64::from(vertex.name.ends_with(b".www"));
            if self.owners.may_own(vertex.name) {
                write_name(&vertex, self.form.level, &mut name)?;
                if let Some(entity) = self.owners.owner(&name, &mut url) {
                    found.matches.owned.push((vertex.id, entity));
                }
                if let Some(entity) = self.owners.owner_if_www_is_cut(&name) {
                    found.matches.owned_if_www_is_cut.push((vertex.id, entity));
                }
            }
            Ok(())
        })
    }

    fn keep(&self, found: &mut Found) -> Result<(), BadRow> {
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        all.count += found.rows.len() as u64;
        for (id, line) in found.rows.drain(..) {
            if !all.seen.insert(id) {
                let cause = format!("another vertex has the id {id} too: give each shard of one release, once");
                return Err(BadRow { line, cause });
            }
        }
        let mut matches = std::mem::take(&mut found.matches);
        all.matches.owned.append(&mut matches.owned);
        all.matches.owned_if_www_is_cut.append(&mut matches.owned_if_www_is_cut);
        all.matches.www_hosts += matches.www_hosts;
        Ok(())
    }
}
