//! Reading a table of links.

use arrow_schema::DataType;
use linkweave_linkgraph::{self as linkgraph, trim_id};

use super::kept::KeptCells;
use super::plain::{IntegerLinks, plain_weights};
use crate::WarningKind;
use crate::job::{Cases, quoted};
use crate::table::{
    Batch, Decimals, Doubt, Input, Layout, Reader, Request, Role, Row, Selection, Signs, as_text, find_column, is_list,
    is_text, item_type, parse_number,
};
use crate::{Error, Job, Result};

/// How to read a table of links. A column that is not named is found by its usual names.
///
/// A row whose source or target is a list gives a link for each item. A row whose `Type` is `Undirected` in any letter
/// case, as in Gephi's edge tables, is an undirected link. An edge list of SNAP's needs no header.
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
    /// Takes every row as directed, whatever its `Type`. Set it before [`to_undirected`](super::Network::to_undirected).
    pub ignore_types: bool,
    /// The columns to keep as the links' attributes.
    pub keep: Vec<String>,
    /// Keeps every column that has no other use.
    pub keep_all: bool,
    /// Reads a negative weight, which is then an error only where the weights are used.
    pub allow_negative: bool,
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
    /// The columns to keep as attributes.
    pub kept: Vec<usize>,
}

/// Where one thread puts the links of a block of rows.
pub(super) trait Sink: Default {
    fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), linkgraph::Error>;

    fn push_undirected(&mut self, one: &str, other: &str, weight: f64) -> Result<(), linkgraph::Error>;

    /// Where to put the block's links whole if they are between integers, unless the sink wants text.
    fn integer_links(&mut self) -> Option<&mut Option<IntegerLinks>> {
        None
    }
}

#[derive(Default)]
struct Piece<S> {
    sink: S,
    cells: KeptCells,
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
                self.sink
                    .push(source, target, weights.as_ref().map_or(1.0, |weights| weights[row]))?;
            }
        }
        Ok(true)
    }
}

pub(super) struct LinkTable<'o> {
    reader: Reader,
    pub columns: LinkColumns,
    options: &'o LinkOptions,
}

impl<'o> LinkTable<'o> {
    pub fn open(input: Input, options: &'o LinkOptions, job: &Job) -> Result<Self> {
        let source = Role::new(
            "the links' sources",
            options.source.as_deref(),
            &[
                &["source", "startid", "from", "src", "sourceid"],
                &["fromnodeid", "node1", "id1", "numericid1"],
            ],
        )
        .of_ends();
        let target = Role::new(
            "the links' targets",
            options.target.as_deref(),
            &[
                &["target", "endid", "to", "dst", "targetid"],
                &["tonodeid", "node2", "id2", "numericid2"],
            ],
        )
        .of_ends();
        let others: Vec<_> = options.weight.iter().chain(&options.keep).map(String::as_str).collect();
        let reader = input.open_for(
            Request {
                others: &others,
                ..Request::of(&[source, target])
            },
            job,
        )?;
        let columns = LinkColumns::find(&reader.layout, source, target, options)?;
        let table = Self {
            reader,
            columns,
            options,
        };
        for column in [table.columns.source, table.columns.target] {
            let layout = &table.reader.layout;
            if item_type(layout.data_type(column)).is_nested() {
                let cause = format!(
                    "the cells of {} are records: name one of their fields",
                    quoted(&layout.columns[column])
                );
                return Err(Error::input(&layout.name, cause));
            }
        }
        let layout = &table.reader.layout;
        for &column in table.columns.weight.iter().chain(&table.columns.kept) {
            let parents = &layout.nesting[column].parents;
            let is_beside = |end: usize| !parents.is_empty() && layout.nesting[end].parents.starts_with(parents);
            let is_beside = is_beside(table.columns.source) || is_beside(table.columns.target);
            if is_list(layout.data_type(column)) && !is_beside {
                let is_weight = table.columns.weight == Some(column);
                let cells = if is_weight {
                    "weights".to_owned()
                } else {
                    format!("cells of {}", quoted(&layout.columns[column]))
                };
                let cause =
                    format!("the {cells} are lists, and nothing says which is whose: give each link a row or a record");
                return Err(Error::input(&layout.name, cause));
            }
        }
        let is_unread = |column| table.columns.weight.is_none() && !table.columns.kept.contains(&column);
        if !options.ignore_weights && layout.columns.iter().take(3).eq(["source", "target", "column_3"]) && is_unread(2)
        {
            job.warn(
                WarningKind::Skipped,
                format!(
                    "{}: the third column has no name, and is not read; if it holds weights, name it as \"column_3\"",
                    layout.name
                ),
            );
        }
        Ok(table)
    }

    /// The names and the types of the columns to keep.
    pub fn kept(&self) -> impl Iterator<Item = (&str, &DataType)> {
        let layout = &self.reader.layout;
        self.columns.kept.iter().map(|&column| {
            let data_type = item_type(layout.data_type(column));
            let data_type = if is_text(data_type) {
                &DataType::LargeUtf8
            } else {
                data_type
            };
            (layout.schema.field(column).name().as_str(), data_type)
        })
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
            && self.columns.kept.is_empty()
    }

    /// `take` must empty each sink and its cells. Rows that lack an end are skipped, and reported in one warning.
    pub fn read<S: Sink>(
        self,
        job: &Job,
        mut take: impl FnMut(&mut S, &mut KeptCells) -> Result<()> + Send,
    ) -> Result<()> {
        let list_ends =
            [self.columns.source, self.columns.target].map(|end| is_list(self.reader.layout.data_type(end)));
        let is_plain = self.is_plain();
        let float_ends = self.end_types().map(DataType::is_floating);
        let (
            layout,
            Self {
                reader,
                columns,
                options,
            },
        ) = (self.reader.layout.clone(), self);
        let relations = options.relations.as_deref();
        let notes_cells = options.allow_negative || !columns.kept.is_empty();
        let decimals = columns
            .weight
            .map_or(Decimals::Unknown, |column| layout.decimals(column));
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
            let weight = columns
                .weight
                .map_or(Ok(1.0), |column| parse_number(row.cell(column), decimals));
            let weight = weight.map_err(|cause| {
                layout.fault(
                    row.number,
                    format!("cannot read the weight: {cause}; mend it, or ask for no weights"),
                )
            })?;
            if decimals != Decimals::Unknown
                && let Some(column) = columns.weight
            {
                piece.signs.note(row.number, row.cell(column));
            }
            piece.kept += 1;
            let is_negative = options.allow_negative && weight < 0.0;
            let weight = if is_negative { -weight } else { weight };
            let is_undirected = columns.is_undirected(row);
            let pushed = match is_undirected {
                true => piece.sink.push_undirected(source, target, weight),
                false => piece.sink.push(source, target, weight),
            };
            pushed.map_err(|error| layout.fault(row.number, error))?;
            if notes_cells {
                let ways = if is_undirected && source != target { 2 } else { 1 };
                for _ in 0..ways {
                    piece
                        .cells
                        .push(columns.kept.iter().map(|&column| row.cell(column)), is_negative);
                }
            }
            Ok(())
        };
        let mut only = vec![columns.source, columns.target];
        only.extend(columns.weight);
        only.extend(columns.relation);
        only.extend(&columns.types);
        only.extend(&columns.kept);
        only.sort_unstable();
        only.dedup();
        let mut incomplete = Cases::default();
        let mut signs = Signs::default();
        let mut kept = 0;
        let mut finish = |piece: &mut Piece<S>| {
            incomplete.absorb(&mut piece.incomplete);
            signs.absorb(&mut piece.signs);
            kept += std::mem::take(&mut piece.kept);
            take(&mut piece.sink, &mut piece.cells)
        };
        if is_plain {
            let position = |column| only.partition_point(|&other| other < column);
            let work =
                |piece: &mut Piece<S>, batch: Batch| match piece.take_columns(&batch, &columns, position, &layout)? {
                    true => Ok(()),
                    false => batch.for_each_row(&layout, Some(&only), |row| visit(piece, row)),
                };
            reader.for_each_batch(
                Selection {
                    only: Some(&only),
                    ..Selection::default()
                },
                job,
                &work,
                &mut finish,
            )?;
        } else {
            reader.for_each_row(Some(&only), job, visit, finish)?;
        }
        match signs.doubt(decimals) {
            Some(Doubt::Contradicted(row, cause)) => {
                let advice = "write all the weights with one decimal sign, and no sign for thousands";
                return Err(layout.fault(row, format!("cannot read the weight: {cause}; {advice}")));
            }
            Some(Doubt::Unsettled(row, cause)) => {
                job.warn(
                    WarningKind::Skipped,
                    format!(
                        "{}, {}: {cause}, and was read as decimals",
                        layout.name,
                        layout.row_name(row)
                    ),
                );
            }
            None => {}
        }
        incomplete.report(
            job,
            WarningKind::Skipped,
            &layout.name,
            "row",
            "skipped for lack of a source or a target",
        );
        warn_if_none_kept(&layout.name, kept, relations, job);
        Ok(())
    }
}

fn has_lost_digits(float: &str) -> bool {
    float
        .parse()
        .is_ok_and(|number: f64| number.abs() >= (1u64 << f64::MANTISSA_DIGITS) as f64)
}

pub(super) fn warn_if_none_kept(name: &str, kept: usize, relations: Option<&[String]>, job: &Job) {
    if let Some(relations) = relations.filter(|_| kept == 0) {
        job.warn(
            WarningKind::Skipped,
            format!("{name}: no link has the relation {}", quoted(&relations.join(" or "))),
        );
    }
}

impl LinkColumns {
    fn find(layout: &Layout, source: Role<'_>, target: Role<'_>, options: &LinkOptions) -> Result<Self> {
        let is_bare_pair =
            !layout.has_header && layout.columns.len() == 2 && source.named.is_none() && target.named.is_none();
        let weight = Role::new("the weights", options.weight.as_deref(), &[&["weight"], &["count"]]);
        let relation = Role::new(
            "the links' relations",
            None,
            &[&["linkrel"], &["relation", "rel", "type"]],
        );
        // In a file that we wrote, all other columns are attributes, even one called `from`.
        let is_ours = options.keep_all && layout.columns.iter().take(3).eq(["source", "target", "weight"]);
        let source = if is_bare_pair || is_ours {
            0
        } else {
            layout.find(source)?
        };
        let target = if is_bare_pair || is_ours {
            1
        } else {
            layout.find(target)?
        };
        let mut types = Vec::new();
        for (column, name) in layout.columns.iter().enumerate() {
            let is_an_end = column == source || column == target;
            let holds_text = is_text(layout.schema.field(column).data_type());
            if name.trim().eq_ignore_ascii_case("type") && holds_text && !is_an_end {
                types.push(column);
            }
        }
        if is_ours {
            types.truncate(1);
        }
        let weight = if options.ignore_weights {
            None
        } else {
            weight.find_optional(&layout.name, &layout.columns)?
        };
        let mut kept = Vec::new();
        for name in &options.keep {
            let column = find_column(&layout.name, &layout.columns, name)?;
            if !kept.contains(&column) {
                kept.push(column);
            }
        }
        if options.keep_all {
            let is_direction = |cell: &str| ["directed", "undirected"].contains(&cell.trim().to_lowercase().as_str());
            let has_a_use = |column: usize| {
                [Some(source), Some(target), weight].contains(&Some(column))
                    || types.contains(&column) && layout.first_cells(column).all(is_direction)
            };
            kept = (0..layout.columns.len()).filter(|&column| !has_a_use(column)).collect();
        }
        if options.ignore_types {
            types.clear();
        }
        let relation = options.relations.as_ref().map(|_| layout.find(relation)).transpose()?;
        Ok(Self {
            source,
            target,
            weight,
            relation,
            types,
            kept,
        })
    }

    /// Gephi's own rule: any other word leaves a row directed, so a `type` that means something else does no harm.
    #[inline(always)]
    fn is_undirected(&self, row: &Row<'_>) -> bool {
        self.types
            .iter()
            .any(|&column| row.cell(column).trim().eq_ignore_ascii_case("undirected"))
    }
}
