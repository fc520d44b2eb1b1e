//! Reading Hyphe's exports, and our own.

use std::collections::BTreeSet;
use std::path::Path;

use arrow_array::ArrayRef;
use hashbrown::{HashMap, HashSet};
use linkweave_lru::{Prefix, split_prefixes};
use serde_json::Value;

use super::boundaries::{outdated, written};
use super::edit::{Change, Edit};
use super::entity::{Entity, Id, Status};
use super::state::Slot;
use super::tags::{Codes, HYPHE_ENDING, lists_in};
use super::{Corpus, export};
use crate::crawl::page_address;
use crate::job::{Cases, counted, quoted};
use crate::network::Network;
use crate::table::build::{lists, numbers, texts};
use crate::table::{Input, Role, Table, find_column, guard_formulas, read_json};
use crate::{Error, Job, Result};

/// An entity of the file. Its id is text, as old ones were UUIDs.
struct Record {
    id: String,
    prefixes: Vec<Prefix>,
    entity: Entity,
}

impl Corpus {
    /// Adds the entities of a CSV or JSON export and, from a GEXF or GraphML file, the links between them.
    ///
    /// An entity keeps its id if that is a number that the corpus has not used. One that shares a prefix with an
    /// entity already here is that entity, whose decisions stay. The table gives each `imported_id` its `id`.
    pub fn import_hyphe(&self, entities: Input, network: Option<&Path>, job: &Job) -> Result<(Table, Change)> {
        let (name, records) = read(entities, job)?;
        let links = network.map(|path| Network::read(path, job)).transpose()?;
        let mut ids = Vec::new();
        let change = self.edit("import_hyphe", job, |edit| {
            let slots = edit.import(&records, &name, job);
            ids = slots.iter().map(|&slot| edit.state.entity(slot).id).collect();
            let known = records.iter().map(|record| record.id.as_str()).zip(ids.iter().copied()).collect();
            let links = links
                .iter()
                .zip(network)
                .map(|(links, path)| edit.import_links(links, &known, path, job))
                .sum::<Result<u64>>()?;
            let renumbered = records.iter().zip(&ids).filter(|(record, id)| record.id != id.to_string()).count();
            let renumbered = if renumbered > 0 {
                format!("; {} under another id", counted(renumbered as u64, "entity"))
            } else {
                String::new()
            };
            Ok(format!(
                "imported {} and {} from {name}{renumbered}",
                counted(ids.len() as u64, "entity"),
                counted(links, "link")
            ))
        })?;
        let imported_ids = texts(records.iter().map(|record| Some(&record.id)));
        let names = texts(records.iter().map(|record| Some(&record.entity.name)));
        Ok((
            Table::from_columns([
                ("id", numbers(ids.into_iter().map(Some))),
                ("imported_id", imported_ids),
                ("name", names),
            ])?,
            change,
        ))
    }
}

impl Edit<'_> {
    fn import(&mut self, records: &[Record], name: &str, job: &Job) -> Vec<Slot> {
        let number = |record: &Record| record.id.parse::<Id>().ok().filter(|id| (0..1 << 53).contains(id));
        let (mut matched, mut slots) = (HashSet::new(), Vec::new());
        // Those that keep their ids go first, or the others might be given them.
        for record in records {
            let holders = record.prefixes.iter().filter_map(|prefix| self.state.boundaries.holder(prefix));
            let known = holders
                .filter(|slot| !matched.contains(slot))
                .min_by_key(|&slot| self.state.entity(slot).is_automatic());
            matched.extend(known);
            let id = number(record).filter(|id| !self.state.slots.contains_key(id));
            slots.push(known.or_else(|| Some(self.create(String::new(), Some(id?)))));
        }
        let slots: Vec<_> =
            slots.into_iter().map(|slot| slot.unwrap_or_else(|| self.create(String::new(), None))).collect();
        // So that no other record takes an automatic entity's prefix before its own record has it.
        matched
            .into_iter()
            .for_each(|slot| self.replace(slot, Entity { pinned: true, ..self.state.entity(slot).clone() }));

        let (mut taken, mut clashes) = (Cases::default(), Cases::default());
        for (Record { prefixes, entity: given, .. }, &slot) in records.iter().zip(&slots) {
            let is_free = |prefix: &&Prefix| {
                let other = self
                    .state
                    .boundaries
                    .holder(prefix)
                    .filter(|&other| other != slot)
                    .map(|other| self.state.entity(other));
                let other = other.filter(|other| !other.is_automatic());
                other
                    .inspect(|other| taken.add(|| format!("{prefix} of {} stays with {other}", quoted(&given.name))))
                    .is_none()
            };
            let prefixes: Vec<_> = prefixes.iter().filter(is_free).collect();
            let is_new = self.before.get(&slot).is_some_and(|before| before.gone || before.is_automatic());
            self.decide(slot, |entity| {
                if is_new {
                    entity.name.clone_from(&given.name);
                    entity.created = if given.created > 0 { given.created } else { entity.created };
                }
                if entity.status == Status::Discovered {
                    entity.status = given.status;
                }
                entity.home_page = entity.home_page.take().or_else(|| given.home_page.clone());
                entity.crawled_elsewhere |= given.crawled_elsewhere;
                entity.hold(prefixes);
                entity.add_start_pages(&given.start_pages);
                given.tags.iter().for_each(|(category, value)| entity.tag_unless_coded(category, value, &mut clashes));
            });
        }
        taken.report(job, name, "prefix", "claimed twice");
        clashes.report(job, name, "tag", "in a clash");
        slots
    }

    fn import_links(&mut self, network: &Network, known: &HashMap<&str, Id>, path: &Path, job: &Job) -> Result<u64> {
        let graph = network.graph();
        let ids: Vec<_> = graph.ids().iter().map(|id| known.get(id).copied()).collect();
        if !ids.is_empty() && ids.iter().all(Option::is_none) {
            let cause =
                format!("none of its nodes, such as {}, has the id of one of the entities", quoted(graph.ids().get(0)));
            return Err(Error::input(path.display(), cause));
        }
        let mut strangers = Cases::default();
        graph
            .ids()
            .iter()
            .zip(&ids)
            .filter(|(_, id)| id.is_none())
            .for_each(|(node, _)| strangers.add(|| quoted(node)));
        strangers.report(
            job,
            &path.display().to_string(),
            "node",
            "not among the entities, and left out with their links",
        );
        let (mut insert, mut count) = (self.db.prepare("INSERT INTO imported_links VALUES (?, ?, ?, ?)")?, 0);
        for link in graph.links() {
            if let (Some(source), Some(target)) = (ids[link.source as usize], ids[link.target as usize]) {
                count += insert.execute((self.entry, source, target, link.weight.round().max(1.0) as u32))? as u64;
            }
        }
        self.state.ties = None;
        Ok(count)
    }
}

fn read(input: Input, job: &Job) -> Result<(String, Vec<Record>)> {
    let json =
        input.as_path().filter(|path| path.to_string_lossy().to_lowercase().trim_end_matches(".gz").ends_with(".json"));
    let is_guarded = json.is_none();
    let input = match json {
        Some(path) => Input::table(path.display().to_string(), table_of_json(path, job)?),
        None => input,
    };
    let role = Role::new("the prefixes", None, &[&["prefixesasurl"], &["prefixes"], &["prefixesaslru"]]);
    let reader = input.open(&[role], job)?;
    let (prefix_column, loaded) = (reader.layout.find(role)?, reader.load(job)?);
    let (layout, batch) = (&loaded.layout, loaded.table.to_batch()?);
    let cells = |at: Option<usize>| -> Result<Vec<String>> {
        let Some(column) = at.map(|at| batch.column(at)) else { return Ok(vec![String::new(); batch.num_rows()]) };
        let column = if is_guarded { guard_formulas(column, false)? } else { column.clone() };
        Ok(lists_in(&column)?.into_iter().map(|items| items.join(" ").trim().to_owned()).collect())
    };
    let named = |name| cells(find_column(&layout.name, &layout.columns, name).ok());
    let (ids, names, statuses, prefixes) =
        (named("ID")?, named("NAME")?, named("STATUS")?, cells(Some(prefix_column))?);
    let (homes, starts, crawled, created) =
        (named("HOME PAGE")?, named("START PAGES")?, named("CRAWLED")?, named("CREATION TIMESTAMP")?);
    let columns = layout.columns.iter().map(|name| name.trim()).zip(batch.columns());
    let codes = Codes::new(columns.filter(|(name, _)| name.to_uppercase().ends_with(HYPHE_ENDING)))?;

    let (mut records, mut seen, mut unreadable) = (Vec::new(), HashSet::new(), Cases::default());
    for row in 0..batch.num_rows() {
        let fault = |cause: String| layout.fault(loaded.row_number(row), cause);
        if !ids[row].is_empty() && !seen.insert(&ids[row]) {
            return Err(fault(format!("the id {} is also that of an earlier row", quoted(&ids[row]))));
        }
        let read = |text| {
            outdated(text)
                .map_or_else(|| written(text), Ok)
                .inspect_err(|_| {
                    unreadable.add(|| format!("{} ({})", quoted(text), layout.row_name(loaded.row_number(row))))
                })
                .ok()
        };
        let mut own: Vec<_> = split_prefixes(&prefixes[row], None).into_iter().filter_map(read).collect();
        let mut distinct = HashSet::new();
        own.retain(|prefix| distinct.insert(prefix.clone()));
        let first = own.first().ok_or_else(|| fault("the entity has no prefix that can be read".into()))?;
        let mut entity = Entity {
            name: if names[row].is_empty() { first.name() } else { names[row].clone() },
            status: if statuses[row].is_empty() {
                Status::In
            } else {
                statuses[row].parse().map_err(|error: Error| fault(error.to_string()))?
            },
            home_page: page_address(&homes[row]).ok(),
            start_pages: starts[row].split_whitespace().filter_map(|url| page_address(url).ok()).collect(),
            // As Hyphe writes it, and as spreadsheets save it again.
            crawled_elsewhere: ["true", "1", "yes", "vrai", "wahr", "verdadero"]
                .contains(&crawled[row].to_lowercase().as_str()),
            created: created[row].parse::<f64>().unwrap_or_default() as i64,
            ..Entity::default()
        };
        codes.of_row(row).into_iter().for_each(|(category, value)| entity.tag(category, value));
        records.push(Record { id: ids[row].clone(), prefixes: own, entity });
    }
    unreadable.report(job, &layout.name, "prefix", "that cannot be read");
    Ok((layout.name.clone(), records))
}

/// The JSON export as the table that the CSV export is.
fn table_of_json(path: &Path, job: &Job) -> Result<Table> {
    let document: Value = read_json(path, job)?;
    let rows = document.get("webentities").unwrap_or(&document).as_array();
    let rows = rows.ok_or_else(|| {
        Error::input(path.display(), "this is not an export of entities: it has no list `webentities`")
    })?;
    fn items(value: Option<&Value>) -> Vec<String> {
        match value {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::Array(values)) => values.iter().flat_map(|value| items(Some(value))).collect(),
            Some(Value::String(text)) => vec![text.clone()],
            Some(other) => vec![other.to_string()],
        }
    }
    fn field<'v>(row: &'v Value, name: &str) -> Option<&'v Value> {
        row.get(name)
            .or_else(|| row.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value))
    }
    let column = |cell: &dyn Fn(&Value) -> Vec<String>| -> ArrayRef { lists(rows.iter().map(cell)) };
    let is_there =
        |name: &&str| rows.iter().any(|row| field(row, name).is_some()) || (rows.is_empty() && *name == "PREFIXES");
    let own = export::COLUMNS
        .into_iter()
        .chain(["PREFIXES"])
        .filter(is_there)
        .map(|name| Table::field(name, column(&|row| items(field(row, name)))));
    let categories: BTreeSet<_> =
        rows.iter().filter_map(|row| field(row, "TAGS")?.as_object()).flat_map(|tags| tags.keys()).collect();
    let tags = categories.into_iter().map(|category| {
        Table::field(
            &[category, HYPHE_ENDING].concat(),
            column(&|row| items(field(row, "TAGS").and_then(|tags| tags.get(category)))),
        )
    });
    let columns: Vec<_> = own.chain(tags).collect();
    if columns.is_empty() {
        return Err(Error::input(path.display(), "this is not an export of entities: they have no `PREFIXES AS URL`"));
    }
    Table::from_fields(columns)
}
