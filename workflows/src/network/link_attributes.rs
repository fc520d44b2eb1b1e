//! Links that carry more than a weight, and the networks that have the same nodes and other links.

use std::sync::Arc;

use arrow_array::UInt32Array;
use arrow_select::take::take;
use hashbrown::HashMap;
use linkweave_linkgraph::{Link, Node};

use super::{Column, Network};
use crate::table::{Table, as_text, free_name};
use crate::{ArgumentFault, Result};

/// The columns of [`Network::links`] that are no attribute.
pub(super) const OWN_COLUMNS: [&str; 3] = ["source", "target", "weight"];

/// Whether the links of a network have a direction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directedness {
    Directed,
    Undirected,
}

/// A network's links, where they have attributes or negative weights. Two nodes have a row for each distinct set of
/// values, and the graph has one link for all of those.
#[derive(Debug)]
pub(super) struct LinkAttributes {
    /// By source, then target.
    rows: Vec<Row>,
    columns: Vec<Column>,
}

#[derive(Debug, Clone, Copy)]
struct Row {
    link: Link,
    /// The first row of the columns that has its values.
    values: u32,
}

impl LinkAttributes {
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.rows.iter().map(|row| row.link)
    }

    /// With a value for each link.
    pub fn columns(&self) -> Result<Vec<Column>> {
        let rows = UInt32Array::from_iter_values(self.rows.iter().map(|row| row.values));
        self.columns
            .iter()
            .map(|(field, values)| Ok((field.clone(), take(values, &rows, None)?)))
            .collect()
    }
}

impl Network {
    /// The names of the links' attributes.
    pub fn link_attribute_names(&self) -> Vec<String> {
        let columns = self.link_attributes.iter().flat_map(|attributes| &attributes.columns);
        columns.map(|(field, _)| field.name().clone()).collect()
    }

    /// All the nodes, with the links whose rows in [`links`](Self::links) are true in `keep`.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`](crate::Error::Argument) if `keep` does not have one value for each row.
    pub fn keep_links(&self, keep: &[bool]) -> Result<Self> {
        let count = self
            .link_attributes
            .as_ref()
            .map_or(self.graph.link_count(), |own| own.rows.len());
        if keep.len() != count {
            let fault = ArgumentFault::NotOneConditionPerLink {
                links: count,
                conditions: keep.len(),
            };
            return Err(fault.into());
        }
        self.with_links_of(self, self.directedness(), |row, link| {
            keep[row].then_some([link.source, link.target])
        })
    }

    /// The network with one row for each pair of nodes, whose weight is the sum of theirs.
    ///
    /// # Errors
    ///
    /// Fails if a sum of weights is out of range.
    pub fn without_link_attributes(&self) -> Result<Self> {
        match &self.link_attributes {
            Some(own) => self.with_link_table(own.links().collect(), Vec::new()),
            None => Ok(self.clone()),
        }
    }

    /// The network with no directions. The weights of two opposite links add up.
    ///
    /// # Errors
    ///
    /// Fails if a sum of weights is out of range.
    pub fn to_undirected(&self) -> Result<Self> {
        if !self.graph.is_directed() {
            return Ok(self.clone());
        }
        let network = self.with_links_of(self, Directedness::Undirected, |_, link| {
            Some([link.source, link.target])
        })?;
        Ok(Self {
            two_mode: None,
            ..network
        })
    }

    /// The network with a link each way for each undirected one.
    ///
    /// # Errors
    ///
    /// Fails if the graph would have too many links.
    pub fn to_directed(&self) -> Result<Self> {
        if self.graph.is_directed() {
            return Ok(self.clone());
        }
        let Some(own) = &self.link_attributes else {
            return Ok(self.with_graph(self.graph.to_directed()));
        };
        let mut rows = own.rows.clone();
        for &Row { link, values } in own.rows.iter().filter(|row| row.link.source != row.link.target) {
            rows.push(Row {
                link: Link {
                    source: link.target,
                    target: link.source,
                    ..link
                },
                values,
            });
        }
        self.with_rows(rows, own.columns.clone(), Directedness::Directed)
    }

    pub(super) fn directedness(&self) -> Directedness {
        if self.graph.is_directed() {
            Directedness::Directed
        } else {
            Directedness::Undirected
        }
    }

    /// Fails if a link has a negative weight.
    pub(super) fn check_weights(&self) -> Result<()> {
        let Some(own) = &self.link_attributes else {
            return Ok(());
        };
        let Some(link) = own.links().find(|link| link.weight < 0.0) else {
            return Ok(());
        };
        let ids = self.graph.ids();
        let fault = ArgumentFault::NegativeWeight {
            from: ids.get(link.source).to_owned(),
            to: ids.get(link.target).to_owned(),
            weight: link.weight,
        };
        Err(fault.into())
    }

    pub(super) fn check_weights_if(&self, weighted: bool) -> Result<()> {
        if weighted { self.check_weights() } else { Ok(()) }
    }

    /// These nodes, with the links of another network.
    ///
    /// `new_ends` gets each link and its row. It gives the source and the target of each link that takes its place.
    pub(super) fn with_links_of<Ends: IntoIterator<Item = [Node; 2]>>(
        &self,
        other: &Self,
        directedness: Directedness,
        new_ends: impl Fn(usize, Link) -> Ends,
    ) -> Result<Self> {
        let moved = |row: usize, link: Link| {
            let ends = new_ends(row, link).into_iter();
            ends.map(move |[source, target]| Link { source, target, ..link })
        };
        let Some(theirs) = &other.link_attributes else {
            let links = other.graph.links().enumerate().flat_map(|(row, link)| moved(row, link));
            return Ok(self.with_graph(self.graph.with_links(links, directedness == Directedness::Directed)?));
        };

        let mut rows = Vec::new();
        for (position, &row) in theirs.rows.iter().enumerate() {
            for link in moved(position, row.link) {
                rows.push(Row { link, ..row });
            }
        }
        self.with_rows(rows, theirs.columns.clone(), directedness)
    }

    /// The same nodes with these links, each of which has a row in the columns. An undirected link must come once.
    pub(super) fn with_link_table(&self, links: Vec<Link>, columns: Vec<Column>) -> Result<Self> {
        // For each row, the first row that equals it in all the columns so far.
        let mut first_equal = vec![0; links.len()];
        let mut named = Vec::<Column>::new();
        for (field, values) in columns {
            let texts = as_text(&values)?;
            let mut first_rows = HashMap::new();
            for (row, (first, text)) in (0..).zip(first_equal.iter_mut().zip(texts.iter())) {
                *first = *first_rows.entry((*first, text)).or_insert(row);
            }
            // Files do not tell `Weight` from `weight`.
            let is_taken = |name: &str| {
                OWN_COLUMNS.iter().any(|own| own.eq_ignore_ascii_case(name))
                    || named.iter().any(|(own, _)| own.name() == name)
            };
            named.push(Table::field(&free_name(field.name(), "_given", is_taken), values));
        }
        let rows = links
            .into_iter()
            .zip(first_equal)
            .map(|(link, values)| Row { link, values })
            .collect();
        self.with_rows(rows, named, self.directedness())
    }

    /// The same nodes with these links. Rows with the same ends and the same values are merged, and their weights add
    /// up.
    fn with_rows(&self, mut rows: Vec<Row>, columns: Vec<Column>, directedness: Directedness) -> Result<Self> {
        let directed = directedness == Directedness::Directed;
        for Row { link, .. } in &mut rows {
            if !directed && link.source > link.target {
                std::mem::swap(&mut link.source, &mut link.target);
            }
        }
        let key = |row: &Row| (row.link.source, row.link.target, row.values);
        rows.sort_by_key(key);
        rows.dedup_by(|later, earlier| {
            let is_repeat = key(later) == key(earlier);
            if is_repeat {
                earlier.link.weight += later.link.weight;
            }
            is_repeat
        });
        let unsigned = rows.iter().map(|row| Link {
            weight: row.link.weight.abs(),
            ..row.link
        });
        let mut network = self.with_graph(self.graph.with_links(unsigned, directed)?);
        if !columns.is_empty() || rows.iter().any(|row| row.link.weight < 0.0) {
            network.link_attributes = Some(Arc::new(LinkAttributes { rows, columns }));
        }
        Ok(network)
    }
}
