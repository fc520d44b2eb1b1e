//! How to join.

use crate::urls::UrlFunction;

/// Which rows a join gives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum How {
    /// Rows that match, with their entity's columns.
    #[default]
    Inner,
    /// Every row; the entity's columns are empty where there is none.
    Left,
    /// Rows of which any URL matches, as they are.
    Semi,
    /// Rows of which no URL matches, as they are.
    Anti,
}

/// What to do when different entities claim one prefix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// Give a row for each, as SQL does, and warn once.
    #[default]
    All,
    /// Give the first.
    First,
    /// Fail.
    Error,
}

/// How to join.
#[derive(Debug, Clone)]
pub struct JoinOptions {
    /// The column of URLs, if it is not to be found by itself. It may be a path, as in `entities.urls[].expanded_url`.
    pub url_column: Option<String>,
    /// Other columns of URLs. Each adds to a row the URLs that the columns before it do not have.
    pub more_url_columns: Vec<String>,
    /// The cells are prose, Markdown or HTML, in which to find the URLs.
    pub in_text: bool,
    /// Adds the column `reason`: `matched`, `unmatched`, `short-link`, `unreadable` or `empty`.
    pub reason: bool,
    /// Adds a column for each of these functions of the URL.
    pub functions: Vec<UrlFunction>,
    /// Which rows to give.
    pub how: How,
    /// What to do with contested prefixes.
    pub on_conflict: OnConflict,
    /// The entities' columns to add, if not all.
    pub keep: Option<Vec<String>>,
    /// Goes before the name of each column of the URL table.
    pub left_prefix: String,
    /// Goes before the name of each column of the entities.
    pub right_prefix: String,
    /// Goes after the name of an entities' column when that name is taken.
    pub suffix: String,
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
