//! Options and arguments that are refused.

/// Which option or argument was refused. A variant that has a number holds the value that was given.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BadOption {
    /// The damping of [`PageRank`](crate::PageRank).
    #[error("the damping must be at least 0 and below 1, not {0}")]
    Damping(f64),
    /// The personalization of [`PageRank`](crate::PageRank).
    #[error("the personalization's shares must be zero or more, and not all zero")]
    Personalization,
    /// The resolution of [`Leiden`](crate::Leiden).
    #[error("the resolution must be above 0, not {0}")]
    Resolution(f64),
    /// The number of runs of [`Leiden::consensus`](crate::Leiden::consensus).
    #[error("there must be from 1 to {max} runs, not {0}", max = crate::communities::MAX_RUNS)]
    Runs(usize),
    /// The number of samples of [`Betweenness`](crate::Betweenness).
    #[error("there must be at least 1 sample")]
    Samples,
    /// The number of permutations of [`Graph::modularity_p_value`](crate::Graph::modularity_p_value).
    #[error("there must be at least 1 permutation")]
    Permutations,
    /// The significance level of [`Graph::backbone`](crate::Graph::backbone).
    #[error("alpha must be above 0 and at most 1, not {0}")]
    Alpha(f64),
    /// The value of [`Projection::min_shared`](crate::Projection::min_shared).
    #[error("min_shared must be at least 1")]
    MinShared,
    /// The scaling of [`ForceAtlas2`](crate::ForceAtlas2).
    #[error("the scaling must be from 0.000001 to 1,000,000, not {0}")]
    Scaling(f64),
    /// The gravity of [`ForceAtlas2`](crate::ForceAtlas2).
    #[error("the gravity must be from 0 to 1,000,000, not {0}")]
    Gravity(f64),
    /// The radii of [`ForceAtlas2::arrange`](crate::ForceAtlas2::arrange).
    #[error("each node needs a radius from 0 to 1e12")]
    Radii,
    /// The lengths of the columns of [`GraphBuilder::add_integer_links`](crate::GraphBuilder::add_integer_links).
    #[error("there must be as many targets and weights as sources")]
    ColumnLengths,
    /// The number of identifiers in [`GraphBuilder::rename`](crate::GraphBuilder::rename).
    #[error("each node needs an identifier of its own")]
    IdCount,
    /// The groups of [`Graph::group_by`](crate::Graph::group_by).
    #[error("each node needs one of the groups, or none")]
    Groups,
    /// A part of a Darwin Core archive, which the archive does not have.
    #[error("the part does not belong to this archive")]
    Part,
}
