//! Nodes' attributes: attaching them from tables, and finding them by name.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Float64Array, UInt32Array};
use arrow_schema::{DataType, Field, FieldRef};
use arrow_select::take::take;
use hashbrown::HashMap;
use linkweave_linkgraph::Node;

use super::columns::{as_numbers, columns_of, integers, keep_where_absent, select};
use super::computed::{COMPUTED, MEASURES};
use super::{Column, Network};
use crate::job::{counted, quoted};
use crate::table::{Input, Loaded, Role, Table, Texts, as_text, find_column, free_name, is_text};
use crate::warning::Message;
use crate::{ColumnFault, ColumnRole, Error, Job, Result, WarningKind};

const USUAL_ID_COLUMNS: &[&[&str]] = &[&["id"], &["node", "nodeid", "identifier", "key"], &["url"], &["name"]];

/// A table with a row for each of some nodes.
pub(super) struct NodeTable {
    name: String,
    pub ids: Texts,
    pub id_type: DataType,
    columns: Vec<Column>,
}

impl NodeTable {
    pub fn read(input: Input, id_column: Option<&str>, job: &Job) -> Result<Self> {
        let role = Role::new(ColumnRole::NodeIds, id_column, USUAL_ID_COLUMNS);
        let reader = input.open(&[role], job)?;
        let names = &reader.layout.columns;
        let is_first = names.len() == 1 || names.first().is_some_and(|name| name == "id");
        let id_position = if is_first && id_column.is_none() {
            0
        } else {
            reader.layout.find(role)?
        };

        let loaded = reader.load(job)?;
        let mut columns = columns_of(&loaded.table.to_batch()?);
        let (id_field, ids) = columns.remove(id_position);
        let ids = as_text(&ids)?;
        check_ids(&ids, &loaded, id_position)?;
        Ok(Self {
            name: loaded.layout.name,
            ids,
            id_type: id_field.data_type().clone(),
            columns,
        })
    }
}

/// Fails at the first id that is empty or repeated.
fn check_ids(ids: &Texts, loaded: &Loaded, column: usize) -> Result<()> {
    let mut first_rows = HashMap::with_capacity(ids.len());
    for (row, id) in ids.iter().map(str::trim).enumerate() {
        if id.is_empty() {
            return Err(loaded
                .layout
                .cell_fault(loaded.row_number(row), column, "the node has no id"));
        }
        if let Some(first) = first_rows.insert(id, row) {
            let first = loaded.layout.row_name(loaded.row_number(first));
            let cause = format!("the id {} is also that of {first}", quoted(id));
            return Err(loaded.layout.cell_fault(loaded.row_number(row), column, cause));
        }
    }
    Ok(())
}

impl Network {
    /// The same graph, with a table's columns as attributes. Nodes that the table lacks keep the values that they had.
    ///
    /// If none of the table's ids is a node's, they are taken as the nodes' names.
    ///
    /// # Errors
    ///
    /// Fails if the table cannot be read or has no column of ids, if an id is empty or repeated, or if two rows name
    /// one node.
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
            let Some(node) = node else { continue };
            if let Some(earlier) = rows[node as usize] {
                let one = quoted(table.ids.get(earlier as usize));
                let other = quoted(table.ids.get(row as usize));
                return Err(Error::input(
                    &table.name,
                    format!("{one} and {other} name the same node"),
                ));
            }
            rows[node as usize] = Some(row);
        }
        self.attach_rows(table, rows, job)
    }

    /// Attaches the table's columns. `rows` has each node's row in the table.
    pub(super) fn attach_rows(&self, table: &NodeTable, rows: Vec<Option<u32>>, job: &Job) -> Result<Self> {
        let rows = UInt32Array::from(rows);
        if rows.null_count() == rows.len() && !rows.is_empty() {
            let ids = counted(table.ids.len() as u64, "id");
            let example = quoted(self.graph.ids().get(0));
            let cause = format!("none of its {ids} is in the graph, whose ids are like {example}");
            job.warn(WarningKind::Unused, Message::about(&table.name, cause));
        }

        let mut network = self.clone();
        for (field, array) in &table.columns {
            let mut values = take(array, &rows, None)?;
            if rows.null_count() > 0
                && let Some((_, old)) = self.attached(field.name())
            {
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
        if let Some(built_in) = self.built_in_column(&name)? {
            if as_text(&built_in)?.iter().eq(as_text(&values)?.iter()) {
                return Ok(());
            }
            name = free_name(&name, "_given", |taken| taken == name || self.attached(taken).is_some());
        }

        // New numbers have a range of their own. Texts keep the colours that they had.
        let is_new_text = is_text(values.data_type());
        self.origins
            .retain(|(old, before)| *old.name() != name || (is_new_text && is_text(before.data_type())));

        let field = field
            .with_name(&name)
            .with_data_type(values.data_type().clone())
            .with_nullable(true);
        let column = (Arc::new(field), values);
        match self.attributes.iter_mut().find(|(field, _)| *field.name() == name) {
            Some(old) => *old = column,
            None => self.attributes.push(column),
        }
        Ok(())
    }

    /// The column of this name that [`nodes`](Self::nodes) gives before the attributes, if there is one.
    fn built_in_column(&self, name: &str) -> Result<Option<ArrayRef>> {
        Ok(match name {
            "id" => Some(self.ids(self.graph.nodes())?),
            "indegree" => Some(integers(self.graph.indegrees())),
            "outdegree" => Some(integers(self.graph.outdegrees())),
            _ => None,
        })
    }

    /// An attached attribute, or else one that is worked out with default options: `indegree`, `outdegree`, `degree`,
    /// `rank`, `community`, `component`, `betweenness`, `harmonic`, `hub`, `authority` or `core`.
    ///
    /// # Errors
    ///
    /// [`Error::ColumnNotFound`] if the nodes have no such attribute. A computed one fails if the job is cancelled, and
    /// `betweenness` and `harmonic` are refused for a very large graph.
    pub fn attribute(&self, name: &str, job: &Job) -> Result<(FieldRef, ArrayRef)> {
        let mut names = self.attribute_names();
        names.extend(self.computed_names());
        if name == "stability" && self.attached_in_any_case(name).is_none() {
            return Err(ColumnFault::NoStability.in_table("the graph's nodes", &names));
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
        let measures = MEASURES
            .into_iter()
            .filter(|name| self.attached_in_any_case(name).is_none());
        computed.chain(measures).map(String::from).collect()
    }

    /// An [`attribute`](Self::attribute) as a table of one column, for these nodes or for all.
    ///
    /// # Errors
    ///
    /// As [`attribute`](Self::attribute).
    pub fn attribute_table(&self, name: &str, nodes: Option<&[Node]>, job: &Job) -> Result<Table> {
        self.check_nodes(nodes.unwrap_or_default())?;
        let (field, values) = self.attribute(name, job)?;
        Table::from_fields([(field, select(values, nodes)?)])
    }

    /// As [`attribute_table`](Self::attribute_table), with the values as floats. Numbers may be written as text.
    /// A node that has no finite number gets a null.
    ///
    /// # Errors
    ///
    /// As [`attribute`](Self::attribute), or [`Error::Input`] if a value is no number.
    pub fn numeric_attribute_table(&self, name: &str, nodes: Option<&[Node]>, job: &Job) -> Result<Table> {
        self.check_nodes(nodes.unwrap_or_default())?;
        let (field, values) = self.attribute(name, job)?;
        let numbers = as_numbers(name, &values)?.into_iter();
        let numbers: Float64Array = numbers.map(|number| number.is_finite().then_some(number)).collect();
        Table::from_columns([(field.name().as_str(), select(Arc::new(numbers), nodes)?)])
    }

    /// An attribute as numbers, with minus infinity where a node has none.
    pub(super) fn scores(&self, name: &str, job: &Job) -> Result<Vec<f64>> {
        as_numbers(name, &self.attribute(name, job)?.1)
    }
}
