//! Nodes' attributes: attaching them from tables, and finding them by name.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, Float64Array, UInt32Array};
use arrow_schema::{DataType, Field};
use arrow_select::take::take;
use hashbrown::HashMap;
use linkweave_linkgraph::Node;

use super::computed::{COMPUTED, MEASURES};
use super::{Column, Network};
use crate::WarningKind;
use crate::job::{counted, quoted};
use crate::table::{Decimals, Input, Role, Table, Texts, as_text, find_column, free_name, is_text, parse_number};
use crate::{Error, Job, Result};

/// A table with a row for each of some nodes.
pub(super) struct NodeTable {
    name: String,
    pub ids: Texts,
    pub id_type: DataType,
    columns: Vec<Column>,
}

impl NodeTable {
    pub fn read(input: Input, id_column: Option<&str>, job: &Job) -> Result<Self> {
        let role = Role::new(
            "the nodes' ids",
            id_column,
            &[&["id"], &["node", "nodeid", "identifier", "key"], &["url"], &["name"]],
        );
        let reader = input.open(&[role], job)?;
        let columns = &reader.layout.columns;
        let is_first = columns.len() == 1 || columns.first().is_some_and(|name| name == "id");
        let id = if is_first && id_column.is_none() {
            0
        } else {
            reader.layout.find(role)?
        };
        let loaded = reader.load(job)?;
        let rows = loaded.table.to_batch()?;
        let ids = as_text(rows.column(id))?;
        let mut first_rows = HashMap::with_capacity(rows.num_rows());
        for (row, id) in ids.iter().map(str::trim).enumerate() {
            let cause = match first_rows.insert(id, row) {
                _ if id.is_empty() => "the node has no id".to_owned(),
                Some(first) => format!(
                    "the id {} is also that of {}",
                    quoted(id),
                    loaded.layout.row_name(loaded.row_number(first))
                ),
                None => continue,
            };
            return Err(loaded.layout.fault(loaded.row_number(row), cause));
        }
        drop(first_rows);
        let mut columns: Vec<_> = rows
            .schema()
            .fields()
            .iter()
            .cloned()
            .zip(rows.columns().iter().cloned())
            .collect();
        let id_type = columns.remove(id).0.data_type().clone();
        Ok(Self {
            name: loaded.layout.name,
            ids,
            id_type,
            columns,
        })
    }
}

impl Network {
    /// The same graph, with a table's columns as attributes. Nodes that the table lacks keep the values that they had.
    ///
    /// If none of the table's ids is a node's, they are taken as the nodes' names.
    pub fn with_nodes(&self, input: Input, id_column: Option<&str>, job: &Job) -> Result<Self> {
        self.attach(&NodeTable::read(input, id_column, job)?, job)
    }

    fn attach(&self, table: &NodeTable, job: &Job) -> Result<Self> {
        let mut nodes = self.graph.ids().find_all(table.ids.iter());
        if nodes.iter().all(Option::is_none) {
            nodes = self.nodes_with_names(table.ids.iter())?;
        }
        let mut rows = vec![None; self.graph.node_count()];
        for (node, row) in nodes.into_iter().zip(0..) {
            if let Some(node) = node
                && let Some(earlier) = rows[node as usize].replace(row)
            {
                let [one, other] = [earlier, row].map(|row| quoted(table.ids.get(row as usize)));
                return Err(Error::input(
                    &table.name,
                    format!("{one} and {other} name the same node"),
                ));
            }
        }
        self.attach_rows(table, rows, job)
    }

    /// `rows` has each node's row in the table.
    pub(super) fn attach_rows(&self, table: &NodeTable, rows: Vec<Option<u32>>, job: &Job) -> Result<Self> {
        let (rows, mut network) = (UInt32Array::from(rows), self.clone());
        if rows.null_count() == rows.len() && !rows.is_empty() {
            let ids = counted(table.ids.iter().len() as u64, "id");
            job.warn(
                WarningKind::Skipped,
                format!(
                    "{}: none of its {ids} is in the graph, whose ids are like {}",
                    table.name,
                    quoted(self.graph.ids().get(0))
                ),
            );
        }
        for (field, array) in &table.columns {
            let mut values = take(array, &rows, None)?;
            if let Some((_, old)) = self.attached(field.name()).filter(|_| rows.null_count() > 0) {
                values = keep_where_absent(old, values, &rows)?;
            }
            network.set_attribute(field.as_ref().clone(), values)?;
        }
        Ok(network)
    }

    /// Adds or replaces an attribute. One that bears the name of a column of [`nodes`](Self::nodes) is
    /// dropped if it only repeats that column, and otherwise gets the suffix `_given`.
    pub(super) fn set_attribute(&mut self, field: Field, values: ArrayRef) -> Result<()> {
        let mut name = field.name().clone();
        let built_in = match name.as_str() {
            "id" => Some(self.ids(self.graph.nodes())?),
            _ if name.ends_with("degree") => self
                .degrees()
                .into_iter()
                .find(|(degree, _)| *degree.name() == name)
                .map(|(_, array)| array),
            _ => None,
        };
        if let Some(built_in) = built_in {
            if as_text(&built_in)?.iter().eq(as_text(&values)?.iter()) {
                return Ok(());
            }
            name = free_name(&name, "_given", |taken| taken == name || self.attached(taken).is_some());
        }
        // New numbers have a range of their own. Texts keep the colours that they had.
        self.origins
            .retain(|(old, before)| *old.name() != name || is_text(before.data_type()) && is_text(values.data_type()));
        let column = (
            Arc::new(
                field
                    .with_name(&name)
                    .with_data_type(values.data_type().clone())
                    .with_nullable(true),
            ),
            values,
        );
        match self.attributes.iter_mut().find(|(field, _)| *field.name() == name) {
            Some(old) => *old = column,
            None => self.attributes.push(column),
        }
        Ok(())
    }

    pub(super) fn attached(&self, name: &str) -> Option<&Column> {
        self.attributes.iter().find(|(field, _)| field.name() == name)
    }

    /// An attached attribute, or else one that is worked out with default options: `indegree`, `outdegree`, `degree`,
    /// `rank`, `community`, `component`, `betweenness`, `harmonic`, `hub`, `authority` or `core`.
    pub fn attribute(&self, name: &str, job: &Job) -> Result<Column> {
        let mut names = self.attribute_names();
        names.extend(self.computed_names());
        if name == "stability" && self.called(name).is_none() {
            let cause = "the graph's nodes have no stability yet: attach the communities of several runs first";
            return Err(Error::Column(cause.into()));
        }
        let position = find_column("the graph's nodes", &names, name)?;
        match self.attributes.get(position) {
            Some(attached) => Ok(attached.clone()),
            None => Ok(Table::field(&names[position], self.computed(&names[position], job)?)),
        }
    }

    /// The names of the [attributes](Self::attribute) that would be worked out.
    pub fn computed_names(&self) -> Vec<String> {
        let computed = COMPUTED.into_iter().filter(|name| self.attached(name).is_none());
        let measures = MEASURES.into_iter().filter(|name| self.called(name).is_none());
        computed.chain(measures).map(String::from).collect()
    }

    /// An [`attribute`](Self::attribute) as a table of one column, for these nodes or all. Read `as_numbers`, it is
    /// null where a node has none.
    pub fn attribute_table(&self, name: &str, nodes: Option<&[Node]>, as_numbers: bool, job: &Job) -> Result<Table> {
        let (mut field, mut all) = self.attribute(name, job)?;
        if as_numbers {
            let numbers = self
                .scores(name, job)?
                .into_iter()
                .map(|score| score.is_finite().then_some(score));
            (field, all) = Table::field(field.name(), Arc::new(numbers.collect::<Float64Array>()));
        }
        let some = nodes
            .map(|nodes| take(&all, &UInt32Array::from(nodes.to_vec()), None))
            .transpose()?;
        Table::from_fields([(field, some.unwrap_or(all))])
    }

    /// An attribute as numbers, with minus infinity where a node has none.
    pub(super) fn scores(&self, name: &str, job: &Job) -> Result<Vec<f64>> {
        as_numbers(name, &self.attribute(name, job)?.1)
    }
}

/// With minus infinity where there is no value. Numbers may be written as text.
pub(super) fn as_numbers(name: &str, values: &ArrayRef) -> Result<Vec<f64>> {
    if values.data_type().is_integer() || values.data_type().is_floating() {
        let numbers = arrow_cast::cast(values, &DataType::Float64)?;
        let score = |number: Option<f64>| number.filter(|number| !number.is_nan()).unwrap_or(f64::NEG_INFINITY);
        return Ok(numbers.as_primitive::<Float64Type>().iter().map(score).collect());
    }
    let texts = as_text(values)?;
    let score = |text: &str| {
        if text.trim().is_empty() {
            Ok(f64::NEG_INFINITY)
        } else {
            parse_number(text, Decimals::Unknown)
        }
    };
    let scores = texts.iter().map(score).collect::<Result<_, _>>();
    scores.map_err(|cause| Error::input(format!("the attribute {}", quoted(name)), cause))
}

/// The new values, with the old ones for nodes that have no row, in a type that holds both.
pub(super) fn keep_where_absent(old: &ArrayRef, new: ArrayRef, rows: &UInt32Array) -> Result<ArrayRef> {
    let common = match (old.data_type(), new.data_type()) {
        (old, new) if old == new && !is_text(old) => old.clone(),
        (old, new) if old.is_integer() && new.is_integer() => DataType::Int64,
        (old, new) if old.is_numeric() && new.is_numeric() => DataType::Float64,
        _ => DataType::LargeUtf8,
    };
    let has_row = (0..rows.len()).map(|node| Some(rows.is_valid(node))).collect();
    Ok(arrow_select::zip::zip(
        &has_row,
        &arrow_cast::cast(&new, &common)?,
        &arrow_cast::cast(old, &common)?,
    )?)
}
