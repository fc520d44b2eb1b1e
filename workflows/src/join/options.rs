//! The options of a join.

use crate::urls::UrlFunction;

/// Which rows a join gives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum How {
    /// The rows that match, with their entity's columns.
    #[default]
    Inner,
    /// Every row. The entity's columns are empty where nothing matches.
    Left,
    /// The rows in which any URL matches, unchanged.
    Semi,
    /// The rows in which no URL matches, unchanged.
    Anti,
}

impl How {
    /// Whether the join only keeps or drops rows, and adds no entity's columns.
    #[inline]
    pub(super) fn is_filter(self) -> bool {
        matches!(self, Self::Semi | Self::Anti)
    }
}

/// What to do when different entities claim one prefix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OnConflict {
    /// Give a row for each entity, as SQL does, and warn once.
    #[default]
    All,
    /// Give a row for the first entity only.
    First,
    /// Fail with [`Error::Conflict`](crate::Error::Conflict).
    Error,
}

/// How to join a table of URLs to entities.
///
/// ```
/// use linkweave::join::{How, JoinOptions};
///
/// let options = JoinOptions::new().url_column("text").in_text(true).how(How::Left).keep(["media"]);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JoinOptions {
    pub(super) url_column: Option<String>,
    pub(super) more_url_columns: Vec<String>,
    pub(super) in_text: bool,
    pub(super) reason: bool,
    pub(super) functions: Vec<UrlFunction>,
    pub(super) how: How,
    pub(super) on_conflict: OnConflict,
    pub(super) keep: Option<Vec<String>>,
    pub(super) left_prefix: String,
    pub(super) right_prefix: String,
    pub(super) suffix: String,
}

impl Default for JoinOptions {
    fn default() -> Self {
        Self {
            url_column: None,
            more_url_columns: Vec::new(),
            in_text: false,
            reason: false,
            functions: Vec::new(),
            how: How::default(),
            on_conflict: OnConflict::default(),
            keep: None,
            left_prefix: String::new(),
            right_prefix: String::new(),
            suffix: "_right".into(),
        }
    }
}

impl JoinOptions {
    /// The options of an inner join that adds all the columns of the entities.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the column of URLs. By default it is found by its name, such as `url`, or by its content.
    ///
    /// The name may be a path into records, as in `entities.urls[].expanded_url`.
    #[must_use]
    pub fn url_column(mut self, name: impl Into<String>) -> Self {
        self.url_column = Some(name.into());
        self
    }

    /// Names other columns of URLs. Each adds to a row the URLs that the columns before it do not have.
    #[must_use]
    pub fn more_url_columns(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.more_url_columns = names.into_iter().map(Into::into).collect();
        self
    }

    /// Whether the cells are prose, Markdown or HTML in which to find the URLs.
    ///
    /// By default each cell is a URL or a list.
    #[must_use]
    pub fn in_text(mut self, in_text: bool) -> Self {
        self.in_text = in_text;
        self
    }

    /// Whether to add the column `reason`: `matched`, `unmatched`, `short-link`, `unreadable` or `empty`.
    #[must_use]
    pub fn reason(mut self, reason: bool) -> Self {
        self.reason = reason;
        self
    }

    /// Adds a column for each of these functions of the URL.
    #[must_use]
    pub fn functions(mut self, functions: impl IntoIterator<Item = UrlFunction>) -> Self {
        self.functions = functions.into_iter().collect();
        self
    }

    /// Sets which rows the join gives. The default is [`How::Inner`].
    #[must_use]
    pub fn how(mut self, how: How) -> Self {
        self.how = how;
        self
    }

    /// Sets what to do when different entities claim one prefix. The default is [`OnConflict::All`].
    #[must_use]
    pub fn on_conflict(mut self, on_conflict: OnConflict) -> Self {
        self.on_conflict = on_conflict;
        self
    }

    /// Adds only these columns of the entities. By default all are added.
    #[must_use]
    pub fn keep(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.keep = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Puts a text before the name of each column that comes from the table of URLs.
    #[must_use]
    pub fn left_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.left_prefix = prefix.into();
        self
    }

    /// Puts a text before the name of each column that comes from the entities.
    #[must_use]
    pub fn right_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.right_prefix = prefix.into();
        self
    }

    /// Sets what is added to the name of an entities' column when that name is taken. The default is `_right`.
    #[must_use]
    pub fn suffix(mut self, suffix: impl Into<String>) -> Self {
        self.suffix = suffix.into();
        self
    }
}
