//! The crate's errors.

mod malformed;
mod option;

pub use malformed::{Cause, Place};
pub use option::BadOption;

use crate::Node;
use crate::builder::MAX_COUNT;

/// What can go wrong when a graph is built, measured, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A weight is negative, over 1e100 or not a number.
    #[error("a weight must be a number from 0 to 1e100, not {0:?}")]
    BadWeight(f64),
    /// An option is out of range, or an argument does not fit the graph.
    #[error(transparent)]
    BadOption(#[from] BadOption),
    /// The graph would have more nodes than 32 bits can number.
    #[error("the graph is past the limit of {MAX_COUNT} nodes")]
    TooManyNodes,
    /// The graph would have more links than 32 bits can number.
    #[error("the graph is past the limit of {MAX_COUNT} links")]
    TooManyLinks,
    /// PageRank did not reach its promised accuracy in this many iterations. The damping is usually very close to 1.
    #[error("PageRank did not converge in {0} iterations; lower the damping")]
    NotConverged(usize),
    /// HITS did not converge, because the largest eigenvalues are nearly equal.
    #[error("HITS did not converge: several groups of nodes are almost equally good authorities")]
    HitsNotConverged,
    /// Betweenness counts paths in floating point, and the count overflowed. A very large lattice can do that.
    #[error("two nodes are joined by more than 1e308 shortest paths, which cannot be counted")]
    TooManyPaths,
    /// A projection would have more links than its [limit](crate::Projection::max_links).
    #[error("the projection is past the limit of {limit} links")]
    TooManyPairs {
        /// The limit.
        limit: usize,
        /// The node that joins the most nodes of the projection.
        hub: Node,
        /// How many nodes the hub joins.
        degree: usize,
    },
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("interrupted")]
    Cancelled,
    /// A GEXF file, a GraphML file or a Darwin Core archive cannot be read.
    #[error("{place}{}{cause}", if place.is_unknown() { "" } else { ": " })]
    Malformed {
        /// Where the problem is.
        place: Box<Place>,
        /// What the problem is.
        cause: Cause,
    },
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[cfg(any(feature = "dwca", feature = "formats"))]
impl Error {
    pub(crate) fn at(place: Place, cause: Cause) -> Self {
        Self::Malformed {
            place: Box::new(place),
            cause,
        }
    }
}

#[cfg(feature = "dwca")]
impl Error {
    /// A problem with an archive as a whole.
    pub(crate) fn in_archive(cause: Cause) -> Self {
        Self::at(Place::default(), cause)
    }

    /// A problem with one of an archive's files as a whole.
    pub(crate) fn in_file(file: &str, cause: Cause) -> Self {
        let place = Place {
            file: Some(file.to_owned()),
            ..Place::default()
        };
        Self::at(place, cause)
    }
}
