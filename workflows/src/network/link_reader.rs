//! From the rows of a table to links.

use arrow_schema::DataType;
use linkweave_linkgraph::{self as linkgraph, trim_id};

use super::integer_links::IntegerLinks;
use super::kept::KeptCells;
use super::link_cells::{numeric_weights, unreadable_weight};
use super::{LinkColumns, LinkOptions};
use crate::job::quoted;
use crate::table::{Batch, Decimals, Doubt, Layout, Row, Signs, as_text, is_list, item_type, parse_number};
use crate::warning::{Cases, Message};
use crate::{Job, Result, WarningKind};

/// From this number on, a float cannot hold every integer.
const FIRST_INEXACT_FLOAT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Where one thread puts the links of a block of rows.
pub(super) trait Sink: Default {
    fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), linkgraph::Error>;

    fn push_undirected(&mut self, one: &str, other: &str, weight: f64) -> Result<(), linkgraph::Error>;

    /// Where to put a whole block of links between integers. It is `None` for a sink that wants text.
    fn integer_links(&mut self) -> Option<&mut Option<IntegerLinks>> {
        None
    }
}

/// What one thread has read of a block of rows.
#[derive(Default)]
pub(super) struct Piece<S> {
    pub sink: S,
    pub cells: KeptCells,
    pub totals: Totals,
}

/// What the warnings at the end of a table need to know.
#[derive(Default)]
pub(super) struct Totals {
    kept_rows: usize,
    incomplete: Cases,
    signs: Signs,
}

impl Totals {
    /// Moves the totals of later rows into these.
    pub fn absorb(&mut self, later: &mut Self) {
        self.kept_rows += later.kept_rows;
        later.kept_rows = 0;
        self.incomplete.absorb(&mut later.incomplete);
        self.signs.absorb(&mut later.signs);
    }
}

/// What the type of the sources, or of the targets, means for their cells.
struct EndType {
    is_list: bool,
    is_float: bool,
}

impl EndType {
    fn of(data_type: &DataType) -> Self {
        Self {
            is_list: is_list(data_type),
            is_float: item_type(data_type).is_floating(),
        }
    }

    /// An empty list is a post with no link, and no fault.
    #[inline(always)]
    fn is_missing(&self, id: &str) -> bool {
        id.is_empty() && !self.is_list
    }

    #[inline(always)]
    fn has_lost_digits(&self, id: &str) -> bool {
        self.is_float && id.parse().is_ok_and(|number: f64| number.abs() >= FIRST_INEXACT_FLOAT)
    }
}

/// The rules for the rows of one table, which all threads share.
pub(super) struct LinkReader<'a> {
    layout: &'a Layout,
    columns: &'a LinkColumns,
    relations: Option<&'a [String]>,
    allows_negative: bool,
    /// Whether anything is kept of a row besides its ends and the size of its weight.
    keeps_cells: bool,
    decimals: Decimals,
    source_type: EndType,
    target_type: EndType,
}

impl<'a> LinkReader<'a> {
    pub fn new(layout: &'a Layout, columns: &'a LinkColumns, options: &'a LinkOptions) -> Self {
        Self {
            layout,
            columns,
            relations: options.relations.as_deref(),
            allows_negative: options.allow_negative,
            keeps_cells: options.allow_negative || !columns.kept.is_empty(),
            decimals: columns
                .weight
                .map_or(Decimals::Unknown, |column| layout.decimals(column)),
            source_type: EndType::of(layout.data_type(columns.source)),
            target_type: EndType::of(layout.data_type(columns.target)),
        }
    }

    #[inline(always)]
    pub fn read_row<S: Sink>(&self, piece: &mut Piece<S>, row: &Row<'_>) -> Result<()> {
        let source = trim_id(row.cell(self.columns.source));
        let target = trim_id(row.cell(self.columns.target));
        if source.is_empty() || target.is_empty() {
            if self.source_type.is_missing(source) || self.target_type.is_missing(target) {
                piece.totals.incomplete.add(|| self.layout.case(row.number));
            }
            return Ok(());
        }
        if self.source_type.has_lost_digits(source) || self.target_type.has_lost_digits(target) {
            let cause = "an identifier this large has lost digits as a float: read the column as text or integers";
            return Err(self.layout.fault(row.number, cause));
        }
        if !self.has_wanted_relation(row) {
            return Ok(());
        }

        let weight = self.weight_of(row, &mut piece.totals.signs)?;
        let is_negative = self.allows_negative && weight < 0.0;
        let weight = if is_negative { -weight } else { weight };
        let is_undirected = self.columns.is_undirected(row);
        let pushed = if is_undirected {
            piece.sink.push_undirected(source, target, weight)
        } else {
            piece.sink.push(source, target, weight)
        };
        pushed.map_err(|error| match (&error, self.columns.weight) {
            (linkgraph::Error::BadWeight(_), Some(column)) => self.layout.cell_fault(row.number, column, error),
            _ => self.layout.fault(row.number, error),
        })?;
        piece.totals.kept_rows += 1;

        if self.keeps_cells {
            let ways = if is_undirected && source != target { 2 } else { 1 };
            for _ in 0..ways {
                let cells = self.columns.kept.iter().map(|&column| row.cell(column));
                piece.cells.push(cells, is_negative);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn has_wanted_relation(&self, row: &Row<'_>) -> bool {
        match (self.columns.relation, self.relations) {
            (Some(column), Some(wanted)) => wanted.iter().any(|relation| relation == row.cell(column).trim()),
            _ => true,
        }
    }

    /// Also notes the cell's decimal sign, if that had to be guessed from the first rows.
    #[inline(always)]
    fn weight_of(&self, row: &Row<'_>, signs: &mut Signs) -> Result<f64> {
        let Some(column) = self.columns.weight else {
            return Ok(1.0);
        };
        let cell = row.cell(column);
        let weight = parse_number(cell, self.decimals)
            .map_err(|cause| self.layout.cell_fault(row.number, column, unreadable_weight(cause)))?;
        if self.decimals != Decimals::Unknown {
            signs.note(row.number, cell);
        }
        Ok(weight)
    }

    /// Reads a batch of typed columns, which are the `selected` ones of the table, without going row by row.
    pub fn read_batch<S: Sink>(&self, piece: &mut Piece<S>, batch: Batch, selected: &[usize]) -> Result<()> {
        let cells = |column| batch.cells.column(selected.partition_point(|&other| other < column));
        let mut weights = None;
        if let Some(column) = self.columns.weight {
            weights = numeric_weights(cells(column))?;
            if weights.is_none() {
                // Reading by rows tells the user which weight is bad, and why.
                return batch.for_each_row(self.layout, Some(selected), |row| self.read_row(piece, row));
            }
        }

        let sources = cells(self.columns.source);
        let targets = cells(self.columns.target);
        let mut skip = |row| piece.totals.incomplete.add(|| self.layout.case(batch.number(row)));
        if let Some(common_type) = IntegerLinks::common_type(sources.data_type(), targets.data_type())
            && let Some(links) = piece.sink.integer_links()
        {
            *links = Some(IntegerLinks::new([sources, targets], &common_type, weights, skip)?);
            return Ok(());
        }

        let sources = as_text(sources)?;
        let targets = as_text(targets)?;
        for row in 0..batch.cells.num_rows() {
            let source = trim_id(sources.get(row));
            let target = trim_id(targets.get(row));
            if source.is_empty() || target.is_empty() {
                skip(row);
            } else {
                let weight = weights.as_ref().map_or(1.0, |weights| weights[row]);
                piece.sink.push(source, target, weight)?;
            }
        }
        Ok(())
    }

    /// Gives the table's warnings. It fails if later rows show that a weight was read with the wrong decimal sign.
    pub fn report(&self, totals: Totals, job: &Job) -> Result<()> {
        let name = &self.layout.name;
        match totals.signs.doubt(self.decimals) {
            Some(Doubt::Contradicted(row, cause)) => {
                let advice = "write all the weights with one decimal sign, and no sign for thousands";
                return Err(self
                    .layout
                    .fault(row, format!("cannot read the weight: {cause}; {advice}")));
            }
            Some(Doubt::Unsettled(row, cause)) => {
                let text = format!("{cause}, and was read as decimals");
                job.warn(
                    WarningKind::AmbiguousDecimals,
                    Message::about_row(name, self.layout.case(row), text),
                );
            }
            None => {}
        }
        let fault = "skipped for lack of a source or a target";
        totals
            .incomplete
            .report(job, WarningKind::LinksWithNoEnd, name, "row", fault);
        warn_if_none_kept(name, totals.kept_rows, self.relations, job);
        Ok(())
    }
}

pub(super) fn warn_if_none_kept(name: &str, kept: usize, relations: Option<&[String]>, job: &Job) {
    if kept == 0
        && let Some(relations) = relations
    {
        let relations = quoted(&relations.join(" or "));
        job.warn(
            WarningKind::Empty,
            Message::about(name, format!("no link has the relation {relations}")),
        );
    }
}
