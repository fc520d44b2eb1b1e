//! The options of matching.

/// Which differences between URLs count.
///
/// ```
/// use linkweave_lru::{Prefix, Rules};
///
/// let same = |rules| Prefix::new("https://www.a.example", rules) == Prefix::new("http://a.example", rules);
/// assert!(same(Rules::new()));
/// assert!(!same(Rules::new().strict(true)));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Rules {
    /// Whether `http` and `https`, ports, `www.`, aliases and wrappers are told apart.
    pub strict: bool,
    /// Whether letter case is ignored after the host too.
    pub ignore_case: bool,
}

impl Rules {
    /// The default rules, which are not strict and keep the case of a path.
    pub const fn new() -> Self {
        Self {
            strict: false,
            ignore_case: false,
        }
    }

    /// Tells apart what usually leads to the same site: `http` and `https`, ports, `www.`, aliases and wrappers.
    #[must_use]
    pub const fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Ignores letter case in the path, the query and the fragment. The case of a host never counts.
    #[must_use]
    pub const fn ignore_case(mut self, ignore_case: bool) -> Self {
        self.ignore_case = ignore_case;
        self
    }
}
