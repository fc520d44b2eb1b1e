//! The options for reading a table of entities.

use linkweave_lru::Rules;

/// How to read a table of entities.
///
/// ```
/// use linkweave::join::EntityOptions;
///
/// let options = EntityOptions::new().prefix_column("homepage").id_column("outlet_id");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EntityOptions {
    pub(crate) prefix_column: Option<String>,
    pub(crate) id_column: Option<String>,
    pub(crate) merge_equal_rows: bool,
    pub(crate) stored: bool,
    pub(crate) given_prefixes: Option<Vec<String>>,
    pub(crate) separator: Option<String>,
    pub(crate) rules: Rules,
}

impl EntityOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the column of prefixes. By default it is found by its name, such as `prefix`, or by its content.
    #[must_use]
    pub fn prefix_column(mut self, name: impl Into<String>) -> Self {
        self.prefix_column = Some(name.into());
        self
    }

    /// Names the column of ids. Rows that have the same id are one entity.
    ///
    /// By default each row is an entity, with two exceptions:
    ///
    /// - Rows that differ only in their prefixes are one entity if they have a value in a column called `id`, `*_id`,
    ///   `name`, `media`, `outlet`, `label` or `title`, in upper or lower case.
    /// - Rows that repeat a prefix with equal cells are one entity.
    #[must_use]
    pub fn id_column(mut self, name: impl Into<String>) -> Self {
        self.id_column = Some(name.into());
        self
    }

    /// Whether rows that differ only in their prefixes are one entity even if no column names them.
    ///
    /// It is for a stored table whose entities were made by this rule. It has no effect if there is an
    /// [`id_column`](Self::id_column).
    #[must_use]
    pub fn merge_equal_rows(mut self, merge: bool) -> Self {
        self.merge_equal_rows = merge;
        self
    }

    /// Whether the prefixes were [stored](linkweave_lru::Prefix::stored) by a program, and so are never widened.
    ///
    /// A stored prefix that ends in an index file covers that file alone, and not its folder.
    #[must_use]
    pub fn stored(mut self, stored: bool) -> Self {
        self.stored = stored;
        self
    }

    /// For a table that comes from a corpus, sets the prefixes that the corpus's user gave.
    ///
    /// URLs are then matched as that corpus matches them.
    #[must_use]
    pub fn given_prefixes(mut self, prefixes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.given_prefixes = Some(prefixes.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the text that splits a cell into prefixes. By default white space, `|`, `,` and `;` do.
    ///
    /// An empty separator makes each cell one prefix.
    #[must_use]
    pub fn separator(mut self, separator: impl Into<String>) -> Self {
        self.separator = Some(separator.into());
        self
    }

    /// Sets which differences between URLs count.
    #[must_use]
    pub fn rules(mut self, rules: Rules) -> Self {
        self.rules = rules;
        self
    }
}
