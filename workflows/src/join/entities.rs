//! A table of entities, and the matcher of their prefixes.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field};
use hashbrown::{HashMap, HashSet};
use linkweave_lru::{Prefix, Rules, split_prefixes};
use linkweave_prefix_trie::{Error as PrefixError, UrlMatcher};

use crate::job::{Cases, quoted};
use crate::table::{Input, Layout, Loaded, Role, Table, Texts, as_text, find_column, text_array};
use crate::{Error, Job, Result};

const USUAL_PREFIX_COLUMNS: &[&[&str]] = &[
    &["prefix", "prefixes", "prefixesasurl"],
    &["url", "urls", "link", "homepage", "website", "site", "domain", "lru", "prefixesaslru"],
];

/// How to read a table of entities.
#[derive(Debug, Clone, Default)]
pub struct EntityOptions {
    /// The column of prefixes, if it is not to be found by itself.
    pub prefix_column: Option<String>,
    /// The column by which rows are one entity. With none, they are if they differ only in their prefixes.
    pub id_column: Option<String>,
    /// What splits a cell into prefixes, in place of white space, `|`, `,` and `;`.
    pub separator: Option<String>,
    /// Which differences between URLs count.
    pub rules: Rules,
}

/// Entities, each with its rows and their prefixes. The matcher gives the row of the winning prefix.
#[derive(Debug)]
pub struct Entities {
    pub(super) layout: Layout,
    rows: RecordBatch,
    row_numbers: Vec<u64>,
    matcher: UrlMatcher,
    /// Each row's entity, and each entity's first row.
    entity_of: Vec<u32>,
    first_rows: Vec<u32>,
    prefix_column: usize,
    id_column: Option<usize>,
}

impl Entities {
    /// Reads a table of entities. Prefixes that cannot be read give one warning, with their rows.
    pub fn read(input: Input, options: &EntityOptions, job: &Job) -> Result<Self> {
        let role = Role::new("the prefixes", options.prefix_column.as_deref(), USUAL_PREFIX_COLUMNS).of_urls();
        let reader = input.open(&[role], job)?;
        let prefix_column = reader.layout.find(role)?;
        let find_id = |name| find_column(&reader.layout.name, &reader.layout.columns, name);
        let id_column = options.id_column.as_deref().map(find_id).transpose()?;
        let loaded = reader.load(job)?;
        let mut rows = loaded.table.to_batch()?;
        let mut row_numbers: Vec<_> = (0..rows.num_rows()).map(|row| loaded.row_number(row)).collect();
        let Loaded { layout, .. } = loaded;

        let cells = Cells::of(rows.column(prefix_column))?;
        let mut prefixes: Vec<_> =
            (0..rows.num_rows()).flat_map(|row| cells.prefixes(row, options).map(move |p| (row, p))).collect();
        let is_bare_list = layout.columns.len() == 1 && id_column.is_none();
        if is_bare_list {
            let mut seen = HashSet::new();
            prefixes.retain(|(_, text)| Prefix::new(text, options.rules).map_or(true, |prefix| seen.insert(prefix)));
            row_numbers = prefixes.iter().map(|&(row, _)| row_numbers[row]).collect();
            rows = Table::from_columns([(&*layout.columns[0], text_array(prefixes.iter().map(|(_, text)| text)))])?
                .to_batch()?;
            prefixes.iter_mut().enumerate().for_each(|(position, (row, _))| *row = position);
        }
        let identity: Vec<_> = match id_column {
            Some(column) => vec![column],
            None => (0..layout.columns.len()).filter(|&column| column != prefix_column || is_bare_list).collect(),
        };
        let identity = identity.iter().map(|&column| as_text(rows.column(column))).collect::<Result<Vec<_>>>()?;
        if let Some(row) = id_column.and_then(|_| identity[0].iter().position(|id| id.trim().is_empty())) {
            return Err(layout.fault(row_numbers[row], "the entity has no id"));
        }
        let (entity_of, first_rows) = number_entities(&identity, rows.num_rows());

        job.progress().begin("indexing prefixes", "prefixes", Some(prefixes.len() as u64))?;
        let (mut builder, mut unreadable) = (UrlMatcher::builder(options.rules), Cases::default());
        for run in prefixes.chunks(4096) {
            for &(row, prefix) in run {
                match builder.add(prefix, row) {
                    Ok(()) => {}
                    Err(PrefixError::Unreadable { cause, .. }) => {
                        unreadable
                            .add(|| format!("{}, {}: {cause}", layout.row_name(row_numbers[row]), quoted(prefix)));
                    }
                    Err(other) => return Err(Error::input(&layout.name, other)),
                }
            }
            job.progress().advance(run.len() as u64)?;
        }
        unreadable.report(job, &layout.name, "unreadable prefix", "ignored");
        let matcher = builder.build_with_owners(|row| entity_of[row] as usize);
        Ok(Self { layout, rows, row_numbers, matcher, entity_of, first_rows, prefix_column, id_column })
    }

    /// The matcher, whose entities are this table's rows.
    pub fn matcher(&self) -> &UrlMatcher {
        &self.matcher
    }

    /// The table. If it had only prefixes, it now has one distinct prefix to a row.
    pub fn rows(&self) -> &RecordBatch {
        &self.rows
    }

    /// Each row's entity, as a number from 0.
    pub fn entity_of_rows(&self) -> &[u32] {
        &self.entity_of
    }

    /// Each entity's first row.
    pub fn first_rows(&self) -> &[u32] {
        &self.first_rows
    }

    /// The position of the column of prefixes.
    pub fn prefix_column(&self) -> usize {
        self.prefix_column
    }

    /// The position of the column of ids, if there is one.
    pub fn id_column(&self) -> Option<usize> {
        self.id_column
    }

    /// The contested prefixes and their claimants in words, if there are any.
    pub fn describe_conflicts(&self) -> Option<String> {
        let named_by =
            Role::new("", None, &[&["name"], &["media"], &["label"], &["id"]]).find_optional("", &self.layout.columns);
        let other = (0..self.layout.columns.len()).find(|&column| column != self.prefix_column);
        let label_column = self.id_column.or(named_by.ok().flatten()).or(other).unwrap_or(self.prefix_column);
        let claimant = |&row: &u32| {
            let label =
                as_text(&self.rows.column(label_column).slice(row as usize, 1)).map(|label| quoted(label.get(0)));
            format!("{} ({})", label.unwrap_or_default(), self.layout.row_name(self.row_numbers[row as usize]))
        };
        let mut cases = Cases::default();
        for conflict in self.matcher.conflicts() {
            cases.add(|| {
                let claimants: Vec<_> = conflict.entities.iter().take(5).map(claimant).collect();
                let more = if conflict.entities.len() > claimants.len() { " and others" } else { "" };
                format!("{} by {}{more}", quoted(&conflict.prefix), claimants.join(" and "))
            });
        }
        (cases.count > 0).then(|| cases.describe(&self.layout.name, "prefix", "claimed by several entities"))
    }
}

/// Numbers rows by their cells in these columns. Gives each row's number, and each number's first row.
fn number_entities(columns: &[Texts], rows: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut numbers, mut first_rows) = (HashMap::with_capacity(rows), Vec::new());
    let number = |row| {
        let cells: Vec<_> = columns.iter().map(|column| column.get(row).trim()).collect();
        *numbers.entry(cells).or_insert_with(|| {
            first_rows.push(row as u32);
            first_rows.len() as u32 - 1
        })
    };
    ((0..rows).map(number).collect(), first_rows)
}

/// A column whose cells are texts or lists of texts.
struct Cells {
    texts: Texts,
    list_bounds: Option<Vec<std::ops::Range<usize>>>,
}

impl Cells {
    fn of(column: &ArrayRef) -> Result<Self> {
        if !matches!(column.data_type(), DataType::List(_) | DataType::LargeList(_) | DataType::FixedSizeList(..)) {
            return Ok(Self { texts: as_text(column)?, list_bounds: None });
        }
        let lists =
            arrow_cast::cast(column, &DataType::LargeList(Field::new_list_field(DataType::LargeUtf8, true).into()))?;
        let lists = lists.as_list::<i64>();
        let bounds =
            |(row, ends): (usize, &[i64])| if lists.is_valid(row) { ends[0] as usize..ends[1] as usize } else { 0..0 };
        Ok(Self {
            texts: as_text(lists.values())?,
            list_bounds: Some(lists.offsets().windows(2).enumerate().map(bounds).collect()),
        })
    }

    fn prefixes<'a>(&'a self, row: usize, options: &'a EntityOptions) -> impl Iterator<Item = &'a str> {
        let items = self.list_bounds.as_ref().map_or(row..row + 1, |bounds| bounds[row].clone());
        items.flat_map(|item| split_prefixes(self.texts.get(item), options.separator.as_deref()))
    }
}
