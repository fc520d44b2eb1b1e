//! Links taken straight from Arrow columns, so that no number is turned into text and back.

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_buffer::{NullBuffer, ScalarBuffer};
use arrow_cast::cast;
use arrow_schema::DataType;
use arrow_select::filter::filter;
use linkweave_linkgraph::GraphBuilder;

use crate::Result;

/// Links between integers.
pub(super) struct IntegerLinks {
    /// The sources and the targets are both `Int64` or both `UInt64`, and have no null.
    sources: ArrayRef,
    targets: ArrayRef,
    weights: Option<ScalarBuffer<f64>>,
}

impl IntegerLinks {
    /// The type that holds the identifiers of two such columns, if they are integers and there is one.
    pub fn common_type(source: &DataType, target: &DataType) -> Option<DataType> {
        let fits_signed = |end: &DataType| end.is_integer() && *end != DataType::UInt64;
        if source.is_unsigned_integer() && target.is_unsigned_integer() {
            Some(DataType::UInt64)
        } else {
            (fits_signed(source) && fits_signed(target)).then_some(DataType::Int64)
        }
    }

    /// Leaves out the rows that lack an end, and calls `skip` with each of them.
    pub fn new(
        ends: [&ArrayRef; 2],
        common_type: &DataType,
        mut weights: Option<ScalarBuffer<f64>>,
        mut skip: impl FnMut(usize),
    ) -> Result<Self> {
        let mut sources = cast(ends[0], common_type)?;
        let mut targets = cast(ends[1], common_type)?;
        if let Some(complete) = NullBuffer::union(sources.nulls(), targets.nulls()) {
            for row in (!complete.inner()).set_indices() {
                skip(row);
            }
            weights = weights.map(|weights| complete.valid_indices().map(|row| weights[row]).collect());
            let complete = BooleanArray::new(complete.into_inner(), None);
            sources = filter(&sources, &complete)?;
            targets = filter(&targets, &complete)?;
        }
        Ok(Self {
            sources,
            targets,
            weights,
        })
    }

    pub fn add_to(&self, graph: &mut GraphBuilder) -> Result<()> {
        let ends = [&self.sources, &self.targets];
        let weights = self.weights.as_deref();
        if *self.sources.data_type() == DataType::UInt64 {
            let [sources, targets] = ends.map(|end| end.as_primitive::<UInt64Type>().values());
            graph.add_integer_links(sources, targets, weights)?;
        } else {
            let [sources, targets] = ends.map(|end| end.as_primitive::<Int64Type>().values());
            graph.add_integer_links(sources, targets, weights)?;
        }
        Ok(())
    }
}
