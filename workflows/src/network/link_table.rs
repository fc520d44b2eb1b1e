//! Opening a table of links, and checking its columns.

use arrow_schema::DataType;

use super::kept::KeptCells;
use super::link_reader::{LinkReader, Piece, Sink, Totals};
use super::{LinkColumns, LinkOptions};
use crate::job::quoted;
use crate::table::{Batch, Input, Layout, Reader, Request, Row, Selection, is_list, is_text, item_type};
use crate::warning::Message;
use crate::{Error, Job, Result, WarningKind};

/// A table of links whose columns have been chosen.
pub(super) struct LinkTable<'o> {
    reader: Reader,
    pub columns: LinkColumns,
    options: &'o LinkOptions,
}

impl<'o> LinkTable<'o> {
    pub fn open(input: Input, options: &'o LinkOptions, job: &Job) -> Result<Self> {
        let ends = [options.source_role(), options.target_role()];
        let others: Vec<_> = options.weight.iter().chain(&options.keep).map(String::as_str).collect();
        let request = Request {
            others: &others,
            ..Request::of(&ends)
        };
        let reader = input.open_for(request, job)?;

        let columns = LinkColumns::find(&reader.layout, options)?;
        refuse_records(&reader.layout, &columns)?;
        refuse_unrelated_lists(&reader.layout, &columns)?;
        if !options.ignore_weights {
            warn_of_unnamed_weights(&reader.layout, &columns, job);
        }
        Ok(Self {
            reader,
            columns,
            options,
        })
    }

    /// The names and the types of the columns to keep.
    pub fn kept(&self) -> Vec<(&str, &DataType)> {
        let layout = &self.reader.layout;
        let mut kept = Vec::new();
        for &column in &self.columns.kept {
            let mut data_type = item_type(layout.data_type(column));
            if is_text(data_type) {
                data_type = &DataType::LargeUtf8;
            }
            kept.push((layout.schema.field(column).name().as_str(), data_type));
        }
        kept
    }

    /// The types of the sources and of the targets.
    pub fn end_types(&self) -> [&DataType; 2] {
        [self.columns.source, self.columns.target].map(|column| item_type(self.reader.layout.data_type(column)))
    }

    /// Whether each link is one row, with its ends in two of the table's own columns.
    pub fn is_flat(&self) -> bool {
        let layout = &self.reader.layout;
        let is_flat = |column| !is_list(layout.data_type(column)) && layout.nesting[column].outer.is_none();
        is_flat(self.columns.source) && is_flat(self.columns.target)
    }

    /// Whether the columns are typed, and each row is one link with nothing to parse or to decide.
    fn can_be_read_by_column(&self) -> bool {
        let layout = &self.reader.layout;
        let is_number = |column| layout.data_type(column).is_integer() || layout.data_type(column).is_floating();
        !layout.is_delimited
            && self.is_flat()
            && self.end_types().iter().all(|end| end.is_integer() || is_text(end))
            && self.columns.weight.is_none_or(is_number)
            && self.columns.relation.is_none()
            && self.columns.types.is_empty()
            && self.columns.kept.is_empty()
    }

    /// Reads the links on all threads, and gives `take` each block's sink and kept cells, in order. It must empty both.
    ///
    /// Rows that lack an end are skipped, and reported in one warning.
    pub fn read<S: Sink>(
        self,
        job: &Job,
        mut take: impl FnMut(&mut S, &mut KeptCells) -> Result<()> + Send,
    ) -> Result<()> {
        let is_read_by_column = self.can_be_read_by_column();
        let layout = self.reader.layout.clone();
        let needed = self.columns.needed();
        let links = LinkReader::new(&layout, &self.columns, self.options);

        let mut totals = Totals::default();
        let mut finish = |piece: &mut Piece<S>| {
            totals.absorb(&mut piece.totals);
            take(&mut piece.sink, &mut piece.cells)
        };
        if is_read_by_column {
            let selection = Selection {
                only: Some(&needed),
                ..Selection::default()
            };
            let read_batch = |piece: &mut Piece<S>, batch: Batch| links.read_batch(piece, batch, &needed);
            self.reader.for_each_batch(selection, job, &read_batch, &mut finish)?;
        } else {
            let read_row = |piece: &mut Piece<S>, row: &Row<'_>| links.read_row(piece, row);
            self.reader.for_each_row(Some(&needed), job, read_row, finish)?;
        }
        links.report(totals, job)
    }
}

fn refuse_records(layout: &Layout, columns: &LinkColumns) -> Result<()> {
    for column in [columns.source, columns.target] {
        if item_type(layout.data_type(column)).is_nested() {
            let name = quoted(&layout.columns[column]);
            let cause = format!("the cells of {name} are records: name one of their fields");
            return Err(Error::input(&layout.name, cause));
        }
    }
    Ok(())
}

/// A list of weights or of attributes can be read only if it comes from the same records as one of the ends.
fn refuse_unrelated_lists(layout: &Layout, columns: &LinkColumns) -> Result<()> {
    for &column in columns.weight.iter().chain(&columns.kept) {
        let parents = &layout.nesting[column].parents;
        let is_beside = |end: usize| !parents.is_empty() && layout.nesting[end].parents.starts_with(parents);
        if !is_list(layout.data_type(column)) || is_beside(columns.source) || is_beside(columns.target) {
            continue;
        }
        let cells = if columns.weight == Some(column) {
            "weights".to_owned()
        } else {
            format!("cells of {}", quoted(&layout.columns[column]))
        };
        let advice = "Give each link a row or a record of its own";
        let cause = format!("the {cells} are lists, and nothing says which item belongs to which link. {advice}");
        return Err(Error::input(&layout.name, cause));
    }
    Ok(())
}

/// The third column of an edge list with no header often holds weights, but it may hold times or signs.
fn warn_of_unnamed_weights(layout: &Layout, columns: &LinkColumns, job: &Job) {
    let has_unnamed_third = layout.columns.iter().take(3).eq(["source", "target", "column_3"]);
    if has_unnamed_third && columns.weight.is_none() && !columns.kept.contains(&2) {
        let cause = "the third column has no name, and is not read; if it holds weights, name it as \"column_3\"";
        job.warn(WarningKind::Skipped, Message::about(&layout.name, cause));
    }
}
