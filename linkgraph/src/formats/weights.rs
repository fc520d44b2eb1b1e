//! Finding the weight of each edge in a file.
//!
//! A weight is the edge's `weight`, or else its `count`, as Hyphe writes it, or else a default.

use hashbrown::HashMap;

use super::columns::Columns;
use crate::Cause;
use crate::xml::Element;

/// An attribute of edges that can give their weights.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Weight,
    Count,
}

impl Role {
    pub fn of(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case("weight") {
            Some(Self::Weight)
        } else if name.eq_ignore_ascii_case("count") {
            Some(Self::Count)
        } else {
            None
        }
    }
}

#[derive(Default)]
pub(super) struct Weights {
    /// The keys that can give a weight, by their id in the file.
    roles: HashMap<String, Role>,
    default_weight: Option<f64>,
    default_count: Option<f64>,
    /// The weight that a child of the open edge has given.
    weight: Option<f64>,
    /// The count that a child of the open edge has given.
    count: Option<Count>,
}

/// A count. It keeps its key and its text, because it becomes an attribute if the edge also has a weight.
struct Count {
    value: f64,
    key: String,
    text: String,
}

impl Weights {
    pub fn declare(&mut self, key: &str, role: Role, default: Option<&str>) -> Result<(), Cause> {
        self.roles.insert(key.to_owned(), role);
        if let Some(text) = default {
            let default = Some(parse_weight(text)?);
            match role {
                Role::Weight => self.default_weight = default,
                Role::Count => self.default_count = default,
            }
        }
        Ok(())
    }

    /// Keeps a value of the open edge if it is a weight or a count, and returns whether it was one.
    pub fn accept(&mut self, key: &str, text: &str, edges: &Columns) -> Result<bool, Cause> {
        let role = match self.roles.get(key) {
            Some(&role) => role,
            // Neo4j uses this key without declaring it.
            None if key == "weight" && edges.name_of(key).is_none() => Role::Weight,
            None => return Ok(false),
        };
        match role {
            Role::Weight => self.weight = Some(parse_weight(text)?),
            Role::Count => {
                let Ok(value) = text.trim().parse() else {
                    return Ok(false);
                };
                self.count = Some(Count {
                    value,
                    key: key.to_owned(),
                    text: text.to_owned(),
                });
            }
        }
        Ok(true)
    }

    /// The weight of the edge that has just closed. A count beside a weight goes to the edge's `row` in `edges`.
    pub fn take(&mut self, edge: &Element, edges: &mut Columns, row: u32) -> Result<f64, Cause> {
        let mut weight = self.weight.take();
        if let Some(text) = edge.get("weight") {
            weight = Some(parse_weight(text)?);
        }
        if let Some(count) = self.count.take() {
            match weight {
                Some(_) => edges.set(&count.key, row, &count.text)?,
                None => weight = Some(count.value),
            }
        }
        // igraph writes NaN where a number is missing.
        let weight = weight.filter(|weight| !weight.is_nan());
        Ok(weight.or(self.default_weight).or(self.default_count).unwrap_or(1.0))
    }
}

fn parse_weight(text: &str) -> Result<f64, Cause> {
    text.trim()
        .parse()
        .map_err(|_| Cause::WeightNotANumber { text: text.to_owned() })
}
