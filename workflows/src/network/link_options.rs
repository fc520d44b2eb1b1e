//! How to read a table of links, and which of its columns that comes to.

use super::link_cells::says_undirected;
use crate::table::{Layout, Role, Row, find_column, is_text};
use crate::{ColumnRole, Result};

const USUAL_SOURCES: &[&[&str]] = &[
    &["source", "startid", "from", "src", "sourceid"],
    &["fromnodeid", "node1", "id1", "numericid1"],
];
const USUAL_TARGETS: &[&[&str]] = &[
    &["target", "endid", "to", "dst", "targetid"],
    &["tonodeid", "node2", "id2", "numericid2"],
];
const USUAL_WEIGHTS: &[&[&str]] = &[&["weight"], &["count"]];
const USUAL_RELATIONS: &[&[&str]] = &[&["linkrel"], &["relation", "rel", "type"]];

/// How to read a table of links. A column that is not named is found by its usual names.
///
/// A row whose source or target is a list gives a link for each item. A row whose `Type` is `Undirected` in any letter
/// case, as in Gephi's edge tables, is an undirected link. An edge list of SNAP's needs no header.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct LinkOptions {
    pub(super) source: Option<String>,
    pub(super) target: Option<String>,
    pub(super) weight: Option<String>,
    pub(super) ignore_weights: bool,
    pub(super) relations: Option<Vec<String>>,
    ignore_types: bool,
    pub(super) keep: Vec<String>,
    keep_all: bool,
    pub(super) allow_negative: bool,
}

impl LinkOptions {
    /// The defaults: every row is a link, and no attribute is kept.
    pub fn new() -> Self {
        Self::default()
    }

    /// The column of the links' starts. By default it is `source`, `start_id`, `from` or the like.
    pub fn source(mut self, column: impl Into<String>) -> Self {
        self.source = Some(column.into());
        self
    }

    /// The column of the links' ends. By default it is `target`, `end_id`, `to` or the like.
    pub fn target(mut self, column: impl Into<String>) -> Self {
        self.target = Some(column.into());
        self
    }

    /// The column of the links' weights. By default it is `weight` or `count`. If there is none, each row weighs 1.
    pub fn weight(mut self, column: impl Into<String>) -> Self {
        self.weight = Some(column.into());
        self
    }

    /// Reads no column of weights, whatever the table has.
    pub fn ignore_weights(mut self, ignore: bool) -> Self {
        self.ignore_weights = ignore;
        self
    }

    /// Keeps only the rows whose `link_rel` is one of these.
    pub fn relations(mut self, relations: impl IntoIterator<Item: Into<String>>) -> Self {
        self.relations = Some(relations.into_iter().map(Into::into).collect());
        self
    }

    /// Takes every row as directed, whatever its `Type`. Set it before
    /// [`to_undirected`](super::Network::to_undirected).
    pub fn ignore_types(mut self, ignore: bool) -> Self {
        self.ignore_types = ignore;
        self
    }

    /// The columns to keep as the links' attributes.
    pub fn keep(mut self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.keep = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Keeps every column that has no other use as an attribute.
    pub fn keep_all(mut self, keep_all: bool) -> Self {
        self.keep_all = keep_all;
        self
    }

    /// Reads a negative weight, which is then an error only where the weights are used.
    pub fn allow_negative(mut self, allow: bool) -> Self {
        self.allow_negative = allow;
        self
    }

    pub(super) fn source_role(&self) -> Role<'_> {
        Role::new(ColumnRole::Sources, self.source.as_deref(), USUAL_SOURCES).of_ends()
    }

    pub(super) fn target_role(&self) -> Role<'_> {
        Role::new(ColumnRole::Targets, self.target.as_deref(), USUAL_TARGETS).of_ends()
    }
}

/// The positions of a link table's columns.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkColumns {
    /// The links' starts.
    pub source: usize,
    /// The links' ends.
    pub target: usize,
    /// The weights, if they are read.
    pub weight: Option<usize>,
    /// The relations, if only some are kept.
    pub relation: Option<usize>,
    /// The columns of text called `Type`, in which `Undirected` marks a row that goes both ways.
    pub types: Vec<usize>,
    /// The columns to keep as attributes.
    pub kept: Vec<usize>,
}

impl LinkColumns {
    pub(super) fn find(layout: &Layout, options: &LinkOptions) -> Result<Self> {
        let names_an_end = options.source.is_some() || options.target.is_some();
        let is_bare_pair = !layout.has_header && layout.columns.len() == 2 && !names_an_end;
        // In a file that we wrote, all other columns are attributes, even one called `from`.
        let is_ours = options.keep_all && layout.columns.iter().take(3).eq(["source", "target", "weight"]);

        let mut columns = Self {
            source: 0,
            target: 1,
            weight: None,
            relation: None,
            types: Vec::new(),
            kept: Vec::new(),
        };
        if !is_bare_pair && !is_ours {
            columns.source = layout.find(options.source_role())?;
            columns.target = layout.find(options.target_role())?;
        }
        columns.types = columns.find_types(layout);
        if is_ours {
            columns.types.truncate(1);
        }
        if !options.ignore_weights {
            let role = Role::new(ColumnRole::Weights, options.weight.as_deref(), USUAL_WEIGHTS);
            columns.weight = role.find_optional(&layout.name, &layout.columns)?;
        }

        for name in &options.keep {
            let column = find_column(&layout.name, &layout.columns, name)?;
            if !columns.kept.contains(&column) {
                columns.kept.push(column);
            }
        }
        if options.keep_all {
            columns.kept = (0..layout.columns.len())
                .filter(|&column| !columns.has_a_use(column, layout))
                .collect();
        }

        if options.ignore_types {
            columns.types.clear();
        }
        if options.relations.is_some() {
            columns.relation = Some(layout.find(Role::new(ColumnRole::Relations, None, USUAL_RELATIONS))?);
        }
        Ok(columns)
    }

    fn find_types(&self, layout: &Layout) -> Vec<usize> {
        let mut types = Vec::new();
        for (column, name) in layout.columns.iter().enumerate() {
            let is_an_end = column == self.source || column == self.target;
            let holds_text = is_text(layout.schema.field(column).data_type());
            if name.trim().eq_ignore_ascii_case("type") && holds_text && !is_an_end {
                types.push(column);
            }
        }
        types
    }

    /// Whether a column gives the links' ends, weights or directions.
    fn has_a_use(&self, column: usize, layout: &Layout) -> bool {
        if column == self.source || column == self.target || Some(column) == self.weight {
            return true;
        }
        let is_direction = |cell: &str| says_undirected(cell) || cell.trim().eq_ignore_ascii_case("directed");
        self.types.contains(&column) && layout.first_cells(column).all(is_direction)
    }

    /// The columns that have to be read, in order.
    pub(super) fn needed(&self) -> Vec<usize> {
        let mut needed = vec![self.source, self.target];
        needed.extend(self.weight);
        needed.extend(self.relation);
        needed.extend(&self.types);
        needed.extend(&self.kept);
        needed.sort_unstable();
        needed.dedup();
        needed
    }

    #[inline(always)]
    pub(super) fn is_undirected(&self, row: &Row<'_>) -> bool {
        self.types.iter().any(|&column| says_undirected(row.cell(column)))
    }
}
