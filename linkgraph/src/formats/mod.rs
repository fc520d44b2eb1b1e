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
//!
//! For the links' attributes too, use [`Document`] and [`Writer`].

mod attribute;
mod columns;
mod declaration;
mod gexf;
mod graphml;
mod lines;
mod looks;
mod read;
mod weights;
mod write;

pub use attribute::{Attribute, LinkTable, Values};
pub use read::{Document, read};
pub use write::{Writer, write_gexf, write_graphml};
