//! Reading a table of links.

use arrow_schema::DataType;
use linkweave_linkgraph::{self as linkgraph, trim_id};

use super::plain::{IntegerLinks, plain_weights};
use crate::job::{Cases, quoted};
use crate::table::{
    Batch, Decimals, Doubt, Input, Layout, Reader, Request, Role, Row, Selection, Signs, as_text, is_list, is_text,
    item_type, parse_number,
};
use crate::{Error, Job, Result};

/// How to read a table of links. A column that is not named is found by its usual names.
///
/// A row whose source or target is a list gives a link for each item. A row whose `Type` is `Undirected` in any letter case, as in Gephi's edge tables, becomes a link each way.
#[derive(Debug, Clone, Default)]
pub struct LinkOptions {
    /// The column of the links' starts: usually `source`, `start_id` or `from`.
    pub source: Option<String>,
    /// The column of their ends: usually `target`, `end_id` or `to`.
    pub target: Option<String>,
    /// The column of their weights: usually `weight` or `count`. With none, each row weighs 1.
    pub weight: Option<String>,
    /// Reads no weight column, whatever the table has.
    pub ignore_weights: bool,
    /// Keeps only the rows whose `link_rel` is one of these.
    pub relations: Option<Vec<String>>,
}

/// The positions of a link table's columns.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkColumns {
    /// The links' starts.
    pub source: usize,
    /// Their ends.
    pub target: usize,
    /// Their weights, if they are read.
    pub weight: Option<usize>,
    /// Their relations, if only some are kept.
    pub relation: Option<usize>,
    /// The columns of text called `Type`, in which `Undirected` marks a row that goes both ways.
    pub types: Vec<usize>,
}

/// Where one thread puts the links of a block of rows.
pub(super) trait Sink: Default {
    fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), linkgraph::Error>;

    /// Where to put the block's links whole if they are between integers, unless the sink wants text.
    fn integer_links(&mut self) -> Option<&mut Option<IntegerLinks>> {
        None
    }
}

#[derive(Default)]
struct Piece<S> {
    sink: S,
    kept: usize,
    incomplete: Cases,
    signs: Signs,
}

impl<S: Sink> Piece<S> {
    /// Takes a batch of a [plain](LinkTable::is_plain) table. `position` finds a column in it.
    ///
    /// Says no, and takes nothing, if a weight is bad: reading by rows tells the user where and why.
    fn take_columns(
        &mut self,
        batch: &Batch,
        columns: &LinkColumns,
        position: impl Fn(usize) -> usize,
        layout: &Layout,
    ) -> Result<bool> {
        let cells = |column| batch.cells.column(position(column));
        let weights = columns.weight.map(|column| plain_weights(cells(column))).transpose()?;
        if weights == Some(None) {
            return Ok(false);
        }
        let weights = weights.flatten();
        let ends = [cells(columns.source), cells(columns.target)];
        let mut skip = |row| self.incomplete.add(|| layout.row_name(batch.number(row)));
        if let Some(common_type) = IntegerLinks::common_type(ends[0].data_type(), ends[1].data_type())
            && let Some(links) = self.sink.integer_links()
        {
            *links = Some(IntegerLinks::new(ends, &common_type, weights, skip)?);
            return Ok(true);
        }
        let sources = as_text(ends[0])?;
        let targets = as_text(ends[1])?;
        for row in 0..batch.cells.num_rows() {
            let source = trim_id(sources.get(row));
            let target = trim_id(targets.get(row));
            if source.is_empty() || target.is_empty() {
                skip(row);
            } else {
                self.sink.push(source, target, weights.as_ref().map_or(1.0, |weights| weights[row]))?;
            }
        }
        Ok(true)
    }
}

pub(super) struct LinkTable<'o> {
    reader: Reader,
    pub columns: LinkColumns,
    relations: Option<&'o [String]>,
}

impl<'o> LinkTable<'o> {
    pub fn open(input: Input, options: &'o LinkOptions, job: &Job) -> Result<Self> {
        let source = Role::new(
            "the links' sources",
            options.source.as_deref(),
            &[&["source", "startid", "from", "src", "sourceid"]],
        );
        let target = Role::new(
            "the links' targets",
            options.target.as_deref(),
            &[&["target", "endid", "to", "dst", "targetid"]],
        );
        let others: Vec<_> = options.weight.as_deref().into_iter().collect();
        let reader = input.open_for(Request { others: &others, ..Request::of(&[source, target]) }, job)?;
        let columns = LinkColumns::find(&reader.layout, source, target, options)?;
        let table = Self { reader, columns, relations: options.relations.as_deref() };
        for column in [table.columns.source, table.columns.target] {
            let layout = &table.reader.layout;
            if item_type(layout.data_type(column)).is_nested() {
                let cause =
                    format!("the cells of {} are records: name one of their fields", quoted(&layout.columns[column]));
                return Err(Error::input(&layout.name, cause));
            }
        }
        let layout = &table.reader.layout;
        if let Some(weight) = table.columns.weight.filter(|&column| is_list(layout.data_type(column))) {
            let parents = &layout.nesting[weight].parents;
            let is_beside = |end: usize| !parents.is_empty() && layout.nesting[end].parents.starts_with(parents);
            if !is_beside(table.columns.source) && !is_beside(table.columns.target) {
                let cause = "the weights are lists, and nothing says which is whose: give each link a row or a record";
                return Err(Error::input(&layout.name, cause));
            }
        }
        Ok(table)
    }

    pub fn end_types(&self) -> [&DataType; 2] {
        [self.columns.source, self.columns.target].map(|column| item_type(self.reader.layout.data_type(column)))
    }

    /// Whether each link is one row, with its ends in two of the table's own columns.
    pub fn is_flat(&self) -> bool {
        let layout = &self.reader.layout;
        let is_flat = |column| !is_list(layout.data_type(column)) && layout.nesting[column].outer.is_none();
        is_flat(self.columns.source) && is_flat(self.columns.target)
    }

    /// Whether its columns are typed, and each row is one link with nothing to parse or to decide.
    fn is_plain(&self) -> bool {
        let layout = &self.reader.layout;
        let is_number = |column| layout.data_type(column).is_integer() || layout.data_type(column).is_floating();
        !layout.is_delimited
            && self.is_flat()
            && self.end_types().iter().all(|end| end.is_integer() || is_text(end))
            && self.columns.weight.is_none_or(is_number)
            && self.columns.relation.is_none()
            && self.columns.types.is_empty()
    }

    /// `take` must empty each sink. Rows that lack an end are skipped, and reported in one warning.
    pub fn read<S: Sink>(self, job: &Job, mut take: impl FnMut(&mut S) -> Result<()> + Send) -> Result<()> {
        let list_ends =
            [self.columns.source, self.columns.target].map(|end| is_list(self.reader.layout.data_type(end)));
        let is_plain = self.is_plain();
        let float_ends = self.end_types().map(DataType::is_floating);
        let (layout, Self { reader, columns, relations }) = (self.reader.layout.clone(), self);
        let decimals = columns.weight.map_or(Decimals::Unknown, |column| layout.decimals(column));
        let visit = |piece: &mut Piece<S>, row: &Row<'_>| {
            let (source, target) = (trim_id(row.cell(columns.source)), trim_id(row.cell(columns.target)));
            if source.is_empty() || target.is_empty() {
                // An empty list is a post with no link, and no fault.
                if (source.is_empty() && !list_ends[0]) || (target.is_empty() && !list_ends[1]) {
                    piece.incomplete.add(|| layout.row_name(row.number));
                }
                return Ok(());
            }
            if (float_ends[0] && has_lost_digits(source)) || (float_ends[1] && has_lost_digits(target)) {
                let cause = "an identifier this large has lost digits as a float: read the column as text or integers";
                return Err(layout.fault(row.number, cause));
            }
            if let (Some(column), Some(kept)) = (columns.relation, relations)
                && !kept.iter().any(|relation| relation == row.cell(column).trim())
            {
                return Ok(());
            }
            let weight = columns.weight.map_or(Ok(1.0), |column| parse_number(row.cell(column), decimals));
            let weight = weight.map_err(|cause| {
                layout.fault(row.number, format!("cannot read the weight: {cause}; mend it, or ask for no weights"))
            })?;
            if decimals != Decimals::Unknown
                && let Some(column) = columns.weight
            {
                piece.signs.note(row.number, row.cell(column));
            }
            piece.kept += 1;
            piece.sink.push(source, target, weight).map_err(|error| layout.fault(row.number, error))?;
            if columns.is_undirected(row) && source != target {
                piece.sink.push(target, source, weight).map_err(|error| layout.fault(row.number, error))?;
            }
            Ok(())
        };
        let mut only = vec![columns.source, columns.target];
        only.extend(columns.weight);
        only.extend(columns.relation);
        only.extend(&columns.types);
        only.sort_unstable();
        only.dedup();
        let mut incomplete = Cases::default();
        let mut signs = Signs::default();
        let mut kept = 0;
        let mut finish = |piece: &mut Piece<S>| {
            incomplete.absorb(&mut piece.incomplete);
            signs.absorb(&mut piece.signs);
            kept += std::mem::take(&mut piece.kept);
            take(&mut piece.sink)
        };
        if is_plain {
            let position = |column| only.partition_point(|&other| other < column);
            let work =
                |piece: &mut Piece<S>, batch: Batch| match piece.take_columns(&batch, &columns, position, &layout)? {
                    true => Ok(()),
                    false => batch.for_each_row(&layout, Some(&only), |row| visit(piece, row)),
                };
            reader.for_each_batch(Selection { only: Some(&only), ..Selection::default() }, job, &work, &mut finish)?;
        } else {
            reader.for_each_row(Some(&only), job, visit, finish)?;
        }
        match signs.doubt(decimals) {
            Some(Doubt::Contradicted(row, cause)) => {
                let advice = "write all the weights with one decimal sign, and no sign for thousands";
                return Err(layout.fault(row, format!("cannot read the weight: {cause}; {advice}")));
            }
            Some(Doubt::Unsettled(row, cause)) => {
                job.warn(format!("{}, {}: {cause}, and was read as decimals", layout.name, layout.row_name(row)));
            }
            None => {}
        }
        incomplete.report(job, &layout.name, "row", "skipped for lack of a source or a target");
        warn_if_none_kept(&layout.name, kept, relations, job);
        Ok(())
    }
}

fn has_lost_digits(float: &str) -> bool {
    float.parse().is_ok_and(|number: f64| number.abs() >= (1u64 << f64::MANTISSA_DIGITS) as f64)
}

pub(super) fn warn_if_none_kept(name: &str, kept: usize, relations: Option<&[String]>, job: &Job) {
    if let Some(relations) = relations.filter(|_| kept == 0) {
        job.warn(format!("{name}: no link has the relation {}", quoted(&relations.join(" or "))));
    }
}

impl LinkColumns {
    fn find(layout: &Layout, source: Role<'_>, target: Role<'_>, options: &LinkOptions) -> Result<Self> {
        let is_bare_pair =
            !layout.has_header && layout.columns.len() == 2 && source.named.is_none() && target.named.is_none();
        let weight = Role::new("the weights", options.weight.as_deref(), &[&["weight"], &["count"]]);
        let relation = Role::new("the links' relations", None, &[&["linkrel"], &["relation", "rel", "type"]]);
        let source = if is_bare_pair { 0 } else { layout.find(source)? };
        let target = if is_bare_pair { 1 } else { layout.find(target)? };
        let mut types = Vec::new();
        for (column, name) in layout.columns.iter().enumerate() {
            let is_an_end = column == source || column == target;
            let holds_text = is_text(layout.schema.field(column).data_type());
            if name.trim().eq_ignore_ascii_case("type") && holds_text && !is_an_end {
                types.push(column);
            }
        }
        Ok(Self {
            source,
            target,
            weight: if options.ignore_weights { None } else { weight.find_optional(&layout.name, &layout.columns)? },
            relation: options.relations.as_ref().map(|_| layout.find(relation)).transpose()?,
            types,
        })
    }

    /// Gephi's own rule: any other word leaves a row directed, so a `type` that means something else does no harm.
    #[inline(always)]
    fn is_undirected(&self, row: &Row<'_>) -> bool {
        self.types.iter().any(|&column| row.cell(column).trim().eq_ignore_ascii_case("undirected"))
    }
}
