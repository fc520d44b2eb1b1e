//! Reading the URLs that a user brings, and making entities of them.

use linkweave_lru::{Boundary, Key, Prefix, has_known_suffix, parse, past_login, split_prefixes};

use super::boundaries::{covers, key, written};
use super::edit::{Change, Edit};
use super::entity::{Id, Status};
use super::state::Slot;
use super::tags::{Codes, code_columns};
use super::{Corpus, proposal};
use crate::crawl::page_address;
use crate::job::{Cases, counted, quoted};
use crate::table::{Input, Role, as_text, find_column, text_array};
use crate::table::{Layout, Loaded, Table};
use crate::{Job, Result};

/// The URLs to make entities of.
pub enum Urls {
    /// A table. Its columns `name` and `boundary`, as [`Corpus::propose`] gives them, are heeded.
    Table(Input),
    /// Text that has URLs among other words.
    Text(String),
}

/// Which other columns of a table become categories of tags.
#[derive(Debug, Clone, Default)]
pub enum TagColumns {
    /// None.
    #[default]
    None,
    /// All.
    All,
    /// These.
    Named(Vec<String>),
}

/// How to make entities of URLs.
#[derive(Debug, Clone)]
pub struct AddOptions {
    /// For the rows that have no boundary of their own.
    pub boundary: Boundary,
    /// The column of URLs, if it is not to be found by itself.
    pub column: Option<String>,
    /// The columns of tags.
    pub tags: TagColumns,
}

impl Default for AddOptions {
    fn default() -> Self {
        Self { boundary: Boundary::Auto, column: None, tags: TagColumns::None }
    }
}

/// One row of the user's: usually one URL, though a cell may list all those of an entity.
pub(super) struct Candidate {
    pub start_pages: Vec<String>,
    pub prefixes: Vec<Prefix>,
    /// Unless it is one that we would give.
    pub name: Option<String>,
}

pub(super) struct Candidates {
    pub loaded: Loaded,
    pub url_column: usize,
    /// The columns that say what the entities are, and those that a proposal adds.
    pub used_columns: Vec<usize>,
    /// `None` for an empty cell; else the row, or what is wrong with it.
    pub rows: Vec<Option<Result<Candidate, String>>>,
}

impl Candidates {
    pub fn read(urls: Urls, options: &AddOptions, job: &Job) -> Result<Self> {
        let usual: &[&[&str]] =
            &[&["url", "urls", "link"], &["homepage", "website", "site", "startpage"], &["prefix", "prefixes"]];
        let role = Role::new("the URLs", options.column.as_deref(), usual).of_urls();
        let input = match urls {
            Urls::Table(input) => input,
            Urls::Text(text) => {
                Input::table("the URLs", Table::from_columns([("url", text_array(urls_in(&text, job)))])?)
            }
        };
        let reader = input.open(&[role], job)?;
        let (url_column, loaded) = (reader.layout.find(role)?, reader.load(job)?);
        let (Layout { name, columns, .. }, batch) = (&loaded.layout, loaded.table.to_batch()?);
        let position = |wanted: &str| find_column(name, columns, wanted).ok().filter(|&at| at != url_column);
        let cells = |at: Option<usize>| at.map(|at| as_text(batch.column(at))).transpose();
        let (names, boundaries) = (cells(position("name"))?, cells(position("boundary"))?);
        let row = |(row, cell): (usize, &str)| {
            let [name, boundary] =
                [&names, &boundaries].map(|cells| cells.as_ref().map_or("", |cells| cells.get(row).trim()));
            (!cell.trim().is_empty()).then(|| Candidate::new(cell, name, boundary, options.boundary))
        };
        let rows = joined(batch.column(url_column))?.iter().map(String::as_str).enumerate().map(row).collect();
        let own = if position("stems").is_some() { &proposal::COLUMNS[..] } else { &["name", "boundary"] };
        let used_columns = own.iter().filter_map(|name| position(name)).chain([url_column]).collect();
        Ok(Self { loaded, url_column, used_columns, rows })
    }
}

/// A column's cells, with the items of a list side by side.
fn joined(column: &arrow_array::ArrayRef) -> Result<Vec<String>> {
    Ok(super::tags::lists_in(column)?.into_iter().map(|items| items.join(" ")).collect())
}

impl Candidate {
    fn new(cell: &str, name: &str, boundary: &str, default: Boundary) -> Result<Self, String> {
        let pieces = split_prefixes(cell, None);
        let is_list = pieces.len() > 1 && pieces.iter().all(|piece| written(piece).is_ok());
        let (mut start_pages, mut prefixes) = (Vec::new(), Vec::new());
        for piece in if is_list { pieces } else { vec![cell.trim()] } {
            let url = start_page(piece).filter(|_| !piece.starts_with('*'));
            let Some((url, key)) = url.as_deref().and_then(|url| Some((url, key(url)?))) else {
                // The cell is not shown if it may hold a password.
                let shown = if piece.contains('@') { "the URL".to_owned() } else { quoted(piece) };
                let cause = page_address(piece).err().map(|cause| cause.to_string()).unwrap_or_default();
                prefixes.push(written(piece).map_err(|_| format!("cannot read {shown}: {cause}"))?);
                continue;
            };
            prefixes.push(match boundary.parse::<Boundary>() {
                Ok(rule) => rule.cut(&key),
                Err(_) if boundary.is_empty() => default.cut(&key),
                // A boundary that was proposed and left as it was gives way to a rule that is named now.
                Err(_) => (chosen(boundary, &key, is_list)?.filter(|prefix| *prefix != Boundary::Auto.cut(&key)))
                    .unwrap_or_else(|| default.cut(&key)),
            });
            start_pages.push(url.to_owned());
        }
        // A name that was proposed for another boundary follows the boundary.
        let is_ours =
            |url: &String| key(url).is_some_and(|key| proposal::cuts(&key).iter().any(|cut| cut.name() == name));
        let name = (!name.is_empty() && !start_pages.first().is_some_and(is_ours)).then(|| name.to_owned());
        Ok(Self { start_pages, prefixes, name })
    }

    pub fn name(&self) -> String {
        self.name.clone().or_else(|| self.prefixes.first().map(Prefix::name)).unwrap_or_default()
    }
}

/// A link that was copied from a platform's login form stands for the page behind it.
fn start_page(text: &str) -> Option<String> {
    page_address(past_login(parse(text).ok()?).as_str()).ok()
}

/// The prefix in a `boundary` cell that covers a URL.
fn chosen(cell: &str, key: &Key<'_>, is_list: bool) -> Result<Option<Prefix>, String> {
    let neither =
        |_| format!("the boundary {} is neither a prefix nor auto, domain, subdomain, path-N or page", quoted(cell));
    let prefixes = split_prefixes(cell, None).into_iter().map(written).collect::<Result<Vec<_>>>().map_err(neither)?;
    match prefixes.into_iter().filter(|prefix| covers(prefix, key)).max_by_key(Prefix::specificity) {
        None if !is_list => Err(format!("the URL does not lie under its boundary {}", quoted(cell))),
        found => Ok(found),
    }
}

/// The URLs in pasted text. A line that is one word is taken for one, to be refused if it is not.
fn urls_in<'t>(text: &'t str, job: &Job) -> Vec<&'t str> {
    let (mut urls, mut skipped) = (Vec::new(), Cases::default());
    let is_one_line = text.trim().lines().count() == 1;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let words = line.split(|c: char| c.is_whitespace() || "<>\"".contains(c)).flat_map(|word| word.split("]("));
        let words: Vec<_> = words.flat_map(|word| split_prefixes(word, None)).collect();
        let is_url = |word: &&str| {
            page_address(word).is_ok()
                && (words.len() == 1
                    || word.contains('/')
                    || word.starts_with("www.")
                    || has_known_suffix(word)
                    || words.iter().all(|word| written(word).is_ok()))
        };
        let count = urls.len();
        urls.extend(words.iter().map(|word| without_punctuation(word)).filter(is_url));
        match urls.len() - count {
            0 if is_one_line || written(line).is_ok() => urls.push(line),
            0 => skipped.add(|| quoted(line)),
            _ => {}
        }
    }
    skipped.report(job, "the text", "line", "with no URL");
    urls
}

fn without_punctuation(word: &str) -> &str {
    let mut word = word.trim_start_matches(['(', '[', '\'', '«', '“', '‘']);
    loop {
        let is_unopened =
            |close, open| word.ends_with(close) && word.matches(close).count() > word.matches(open).count();
        let is_prose = word.ends_with(['.', ',', ';', ':', '!', '?', '\'', '»', '”', '’'])
            || is_unopened(')', '(')
            || is_unopened(']', '[');
        match word.char_indices().next_back() {
            Some((last, _)) if is_prose => word = &word[..last],
            _ => return word,
        }
    }
}

impl Corpus {
    /// Makes an entity of each URL, with that URL as a start page, and gives the ids in order: `None` for an empty
    /// cell. New and DISCOVERED entities are set IN; other decisions stay. If a row cannot be read, nothing is added.
    pub fn add(&self, urls: Urls, options: &AddOptions, job: &Job) -> Result<(Vec<Option<Id>>, Change)> {
        let Candidates { loaded, used_columns, rows, .. } = Candidates::read(urls, options, job)?;
        let (layout, batch) = (&loaded.layout, loaded.table.to_batch()?);
        let checked = |(at, row): (usize, Option<Result<Candidate, String>>)| {
            row.transpose().map_err(|cause| layout.fault(loaded.row_number(at), cause))
        };
        let rows = rows.into_iter().enumerate().map(checked).collect::<Result<Vec<_>>>()?;
        let tag_columns = match &options.tags {
            TagColumns::None => Vec::new(),
            TagColumns::All => code_columns(&layout.columns, &used_columns),
            TagColumns::Named(names) => {
                names.iter().map(|name| find_column(&layout.name, &layout.columns, name)).collect::<Result<_>>()?
            }
        };
        let codes = Codes::new(tag_columns.iter().map(|&at| (layout.columns[at].as_str(), batch.column(at))))?;
        let mut ids = Vec::new();
        let change = self.edit("add", job, |edit| {
            let (mut report, mut start_pages) = (Report::default(), hashbrown::HashMap::<_, Vec<_>>::new());
            for (at, row) in rows.iter().enumerate() {
                let slot = row.as_ref().map(|row| edit.admit(row, &codes.of_row(at), &mut report));
                ids.push(slot.map(|slot| edit.state.entity(slot).id));
                slot.zip(row.as_ref())
                    .into_iter()
                    .for_each(|(slot, row)| start_pages.entry(slot).or_default().extend(&row.start_pages));
            }
            // An export is somebody's corpus, and gives no leave by whichever call it comes in.
            if !layout.columns.iter().any(|name| name.trim().to_uppercase().starts_with("PREFIXES AS ")) {
                edit.given_start_pages.extend(rows.iter().flatten().flat_map(|row| row.start_pages.iter().cloned()));
            }
            // Once for each entity, which may have thousands.
            start_pages
                .into_iter()
                .for_each(|(slot, urls)| _ = edit.decide(slot, |entity| entity.add_start_pages(urls)));
            report.out.report(job, &layout.name, "entity", "left OUT, as decided before");
            report.taken.report(job, &layout.name, "prefix", "left to the entity that has it");
            report.clashes.report(job, &layout.name, "tag", "in a clash");
            let known = ids.iter().flatten().count() - report.added.len();
            let known = if known > 0 {
                format!("; {} for an entity already there", counted(known as u64, "row"))
            } else {
                String::new()
            };
            Ok(format!("added {}{known}", edit.state.named(&report.added)))
        })?;
        Ok((ids, change))
    }
}

#[derive(Default)]
struct Report {
    added: Vec<Slot>,
    out: Cases,
    taken: Cases,
    clashes: Cases,
}

impl Edit<'_> {
    fn admit(&mut self, row: &Candidate, tags: &[(&str, &str)], report: &mut Report) -> Slot {
        let holder = |edit: &Self, prefix: &Prefix| edit.state.boundaries.holder(prefix);
        let slot = row
            .prefixes
            .first()
            .and_then(|prefix| holder(self, prefix))
            .unwrap_or_else(|| self.create(row.name(), None));
        let is_free = |prefix: &&Prefix| {
            let other = holder(self, prefix).filter(|&other| other != slot).map(|other| self.state.entity(other));
            other
                .filter(|other| !other.is_automatic())
                .inspect(|other| report.taken.add(|| format!("{prefix} of {other}")))
                .is_none()
        };
        let prefixes: Vec<_> = row.prefixes.iter().filter(is_free).collect();
        self.decide(slot, |entity| {
            match entity.status {
                Status::Discovered => {
                    entity.name = row.name.clone().filter(|_| !entity.pinned).unwrap_or(entity.name.clone());
                    entity.status = Status::In;
                    report.added.push(slot);
                }
                Status::Out => report.out.add(|| entity.to_string()),
                Status::In | Status::Undecided => {}
            }
            entity.hold(prefixes);
            tags.iter().for_each(|(category, value)| entity.tag_unless_coded(category, value, &mut report.clashes));
        });
        slot
    }
}
