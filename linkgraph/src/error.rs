/// What can go wrong with a graph.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A weight is negative, huge or not a number.
    #[error("a weight must be a number from 0 to 1e100, not {0:?}")]
    BadWeight(f64),
    /// An option is out of range.
    #[error("{0}")]
    BadOption(String),
    /// Nodes and links are numbered in 32 bits.
    #[error("the graph is past the limit of {limit} {0}", limit = crate::builder::LIMIT)]
    TooLarge(&'static str),
    /// PageRank could not reach its promised accuracy, as happens with a damping very close to 1.
    #[error("PageRank did not converge in {0} iterations; lower the damping")]
    NotConverged(usize),
    /// HITS could not tell the best group of authorities from the next.
    #[error("HITS did not converge: several groups of nodes have nearly the same claim to be the authorities")]
    HitsNotConverged,
    /// Betweenness counts paths in floating point, which a very large lattice overflows.
    #[error("two nodes are joined by more than 1e308 shortest paths, which cannot be counted")]
    TooManyPaths,
    /// A projection would have more links than its [limit](crate::Projection::max_links).
    #[error("the projection is past the limit of {limit} links")]
    TooManyPairs {
        /// The limit.
        limit: usize,
        /// The node that joins the most others.
        hub: crate::Node,
        /// How many it joins.
        degree: usize,
    },
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("interrupted")]
    Cancelled,
    /// A file's content is not what its format allows.
    #[error("{place}: {cause}")]
    Malformed {
        /// The member of an archive, the line, or both.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[cfg(any(feature = "dwca", feature = "formats"))]
impl Error {
    pub(crate) fn malformed(place: impl ToString, cause: impl ToString) -> Self {
        Self::Malformed {
            place: place.to_string(),
            cause: cause.to_string(),
        }
    }
}
