//! From tables of links to a network.

use arrow_schema::DataType;
use linkweave_linkgraph::{Graph, GraphBuilder, LinkBatch, trim_id};

use super::Network;
use super::attributes::NodeTable;
use crate::job::{Cases, quoted};
use crate::table::{Decimals, Input, Layout, Role, Row, parse_number};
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

/// Collects the links of one or more tables, and perhaps a table of nodes.
#[derive(Default)]
pub struct NetworkBuilder {
    pub(super) graph: GraphBuilder,
    /// The type of every identifier column so far, if all are integers.
    pub(super) id_type: Option<DataType>,
    nodes: Option<NodeTable>,
}

struct LinkColumns {
    source: usize,
    target: usize,
    weight: Option<usize>,
    relation: Option<usize>,
}

#[derive(Default)]
struct Piece {
    batch: LinkBatch,
    incomplete: Cases,
}

impl NetworkBuilder {
    /// No node and no link.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts with the nodes of this table, linked or not, and gives them its other columns as attributes.
    pub fn with_nodes(input: Input, id_column: Option<&str>, job: &Job) -> Result<Self> {
        let (nodes, mut builder) = (NodeTable::read(input, id_column, job)?, Self::new());
        nodes.ids.iter().try_for_each(|id| builder.graph.add_node(id).map(drop))?;
        // A CSV of nodes has only text, and takes the type of the links' ends if it can.
        let is_integer = |id: &str| id.trim().parse::<i64>().is_ok_and(|number| number.to_string() == id.trim());
        if nodes.id_type.is_integer() || !nodes.ids.iter().all(is_integer) {
            builder.meet_ids(&nodes.id_type);
        }
        Ok(Self { nodes: Some(nodes), ..builder })
    }

    /// Adds a table's links. Rows that lack an end are skipped, and reported in one warning.
    pub fn add_links(&mut self, input: Input, options: &LinkOptions, job: &Job) -> Result<()> {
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
        let layout = reader.layout.clone();
        let columns = LinkColumns::find(&layout, source, target, options)?;
        [columns.source, columns.target]
            .iter()
            .for_each(|&column| self.meet_ids(layout.schema.field(column).data_type()));

        let decimals = columns.weight.map_or(Decimals::Unknown, |column| layout.decimals(column));
        let end_types = [columns.source, columns.target].map(|column| layout.schema.field(column).data_type());
        if end_types.iter().any(|data_type| data_type.is_nested()) {
            return Err(Error::input(
                &layout.name,
                "each cell must hold one identifier, not a list or a record: explode the column first",
            ));
        }
        let float_ends = end_types.map(DataType::is_floating);

        let visit = |piece: &mut Piece, row: &Row<'_>| {
            let (source, target) = (trim_id(row.cell(columns.source)), trim_id(row.cell(columns.target)));
            if source.is_empty() || target.is_empty() {
                piece.incomplete.add(|| layout.row_name(row.number));
                return Ok(());
            }
            if (float_ends[0] && has_lost_digits(source)) || (float_ends[1] && has_lost_digits(target)) {
                return Err(layout.fault(
                    row.number,
                    "an identifier this large has lost digits as a float: read the column as text or integers",
                ));
            }
            if let (Some(column), Some(kept)) = (columns.relation, &options.relations)
                && !kept.iter().any(|relation| relation == row.cell(column).trim())
            {
                return Ok(());
            }
            let weight = columns.weight.map_or(Ok(1.0), |column| parse_number(row.cell(column), decimals));
            let weight = weight.map_err(|cause| {
                layout.fault(row.number, format!("cannot read the weight: {cause}; mend it, or ask for no weights"))
            })?;
            piece.batch.push(source, target, weight).map_err(|error| layout.fault(row.number, error))
        };
        let only: Vec<_> = [Some(columns.source), Some(columns.target), columns.weight, columns.relation]
            .into_iter()
            .flatten()
            .collect();
        let (mut incomplete, mut kept) = (Cases::default(), 0);
        reader.for_each_row(Some(&only), job, visit, |piece| {
            incomplete.absorb(&mut piece.incomplete);
            kept += piece.batch.len();
            Ok(self.graph.append(&mut piece.batch)?)
        })?;
        incomplete.report(job, &layout.name, "row", "skipped for lack of a source or a target");
        warn_if_none_kept(&layout.name, kept, options.relations.as_deref(), job);
        Ok(())
    }

    /// The finished network.
    pub fn build(self, job: &Job) -> Result<Network> {
        self.finish(GraphBuilder::build, job)
    }

    /// The finished network, in less memory, with a weight of 1 on every link.
    pub fn build_unweighted(self, job: &Job) -> Result<Network> {
        self.finish(GraphBuilder::build_unweighted, job)
    }

    fn finish(mut self, build: fn(GraphBuilder) -> Graph, job: &Job) -> Result<Network> {
        job.progress().begin("sorting links", "", None)?;
        let id_type = self.id_type.unwrap_or(DataType::LargeUtf8);
        self.graph.integer_ids(id_type.is_integer());
        let network = Network::new(build(self.graph), id_type, Vec::new());
        self.nodes.map_or(Ok(network.clone()), |nodes| network.attach(&nodes, job))
    }

    pub(super) fn meet_ids(&mut self, met: &DataType) {
        self.id_type = Some(match self.id_type.take().unwrap_or(met.clone()) {
            known if !known.is_integer() || !met.is_integer() => DataType::LargeUtf8,
            known if known == *met => known,
            known if known.is_unsigned_integer() && met.is_unsigned_integer() => DataType::UInt64,
            // No integer type holds both these and negative numbers.
            known if [&known, met].contains(&&DataType::UInt64) => DataType::LargeUtf8,
            _ => DataType::Int64,
        });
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
