//! Reading a table of links.

use arrow_schema::DataType;
use linkweave_linkgraph::{self as linkgraph, LinkBatch, trim_id};

use crate::job::{Cases, quoted};
use crate::table::{Decimals, Input, Layout, Reader, Role, Row, parse_number};
use crate::{Error, Job, Result};

/// How to read a table of links. A column that is not named is found by its usual names.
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

pub(super) struct LinkColumns {
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
    pub relation: Option<usize>,
}

/// Where one thread puts the links of a block of rows.
pub(super) trait Sink: Default {
    fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), linkgraph::Error>;
}

impl Sink for LinkBatch {
    #[inline(always)]
    fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), linkgraph::Error> {
        LinkBatch::push(self, source, target, weight)
    }
}

#[derive(Default)]
struct Piece<S> {
    sink: S,
    kept: usize,
    incomplete: Cases,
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
        let reader = input.open(&[source, target], job)?;
        let columns = LinkColumns::find(&reader.layout, source, target, options)?;
        let table = Self { reader, columns, relations: options.relations.as_deref() };
        if table.end_types().iter().any(|data_type| data_type.is_nested()) {
            let cause = "each cell must hold one identifier, not a list or a record: explode the column first";
            return Err(Error::input(&table.reader.layout.name, cause));
        }
        Ok(table)
    }

    pub fn end_types(&self) -> [&DataType; 2] {
        [self.columns.source, self.columns.target].map(|column| self.reader.layout.schema.field(column).data_type())
    }

    /// `take` must empty each sink. Rows that lack an end are skipped, and reported in one warning.
    pub fn read<S: Sink>(self, job: &Job, mut take: impl FnMut(&mut S) -> Result<()> + Send) -> Result<()> {
        let float_ends = self.end_types().map(DataType::is_floating);
        let (layout, Self { reader, columns, relations }) = (self.reader.layout.clone(), self);
        let decimals = columns.weight.map_or(Decimals::Unknown, |column| layout.decimals(column));
        let visit = |piece: &mut Piece<S>, row: &Row<'_>| {
            let (source, target) = (trim_id(row.cell(columns.source)), trim_id(row.cell(columns.target)));
            if source.is_empty() || target.is_empty() {
                piece.incomplete.add(|| layout.row_name(row.number));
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
            piece.kept += 1;
            piece.sink.push(source, target, weight).map_err(|error| layout.fault(row.number, error))
        };
        let only: Vec<_> = [Some(columns.source), Some(columns.target), columns.weight, columns.relation]
            .into_iter()
            .flatten()
            .collect();
        let (mut incomplete, mut kept) = (Cases::default(), 0);
        reader.for_each_row(Some(&only), job, visit, |piece| {
            incomplete.absorb(&mut piece.incomplete);
            kept += std::mem::take(&mut piece.kept);
            take(&mut piece.sink)
        })?;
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
        Ok(Self {
            source: if is_bare_pair { 0 } else { layout.find(source)? },
            target: if is_bare_pair { 1 } else { layout.find(target)? },
            weight: if options.ignore_weights { None } else { weight.find_optional(&layout.name, &layout.columns)? },
            relation: options.relations.as_ref().map(|_| layout.find(relation)).transpose()?,
        })
    }
}
