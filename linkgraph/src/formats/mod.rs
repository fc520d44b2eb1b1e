//! GEXF and GraphML, read and written.
//!
//! ```
//! use linkweave_linkgraph::{GraphBuilder, formats};
//!
//! let mut builder = GraphBuilder::new();
//! builder.add_link("a", "b", 2.0)?;
//! let mut file = Vec::new();
//! formats::write_gexf(&builder.build(), &[], &mut file)?;
//!
//! let (graph, _attributes) = formats::read(&file[..])?;
//! assert_eq!(graph.links().map(|link| link.weight).sum::<f64>(), 2.0);
//! # Ok::<(), linkweave_linkgraph::Error>(())
//! ```

mod attribute;
mod lines;
mod read;
mod write;

pub use attribute::{Attribute, Values};
pub use read::read;
pub use write::{write_gexf, write_graphml};
