//! What the user can do about an error or a warning.

use std::fmt;

use crate::job::quoted;

/// An option or a function that may solve the problem in an [`Error`](crate::Error) or a [`Warning`](crate::Warning).
///
/// It displays as a sentence. A program that has its own names for the options, such as flags on a command line, can
/// match on the advice and write its own sentence.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Advice {
    /// The cells seem to be prose. Set [`JoinOptions::in_text`](crate::join::JoinOptions::in_text).
    FindUrlsInText,
    /// Commas or semicolons seem to separate URLs. Set [`JoinOptions::in_text`](crate::join::JoinOptions::in_text).
    SplitAtCommas,
    /// Set [`EntityOptions::id_column`](crate::join::EntityOptions::id_column).
    NameIdColumn,
    /// Quotes may be plain text. Use [`Quoting::None`](crate::table::Quoting::None).
    IgnoreQuotes,
    /// Use [`Quoting::None`](crate::table::Quoting::None) or [`Quoting::Double`](crate::table::Quoting::Double).
    ChooseQuoting,
    /// Use [`Quoting::Backslash`](crate::table::Quoting::Backslash).
    UseBackslashQuoting,
    /// The rows may be a list inside the JSON. Set [`TextOptions::records`](crate::table::TextOptions::records).
    NameRecords,
    /// Set [`TextOptions::records`](crate::table::TextOptions::records) to this list.
    UseRecords {
        /// The path of the list that seems to hold the rows.
        list: String,
    },
    /// Write another format. For Excel, use [`Output::for_excel`](crate::table::Output::for_excel).
    ChooseOutputFormat,
    /// The file may be GEXF or GraphML. Read it with the module [`network`](crate::network).
    ReadAsNetwork,
    /// The file may be a Darwin Core archive. Read it with the module [`network`](crate::network).
    ReadAsDarwinCore,
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence = match self {
            Self::FindUrlsInText => "To find URLs in text, set the option `in_text`",
            Self::SplitAtCommas => "To split there too, set the option `in_text`",
            Self::NameIdColumn => "To say which rows are one entity, name the column of ids",
            Self::IgnoreQuotes => "If quotes are plain text in this file, set the option `quoting` to none",
            Self::ChooseQuoting => {
                "If quotes are plain text in this file, set the option `quoting` to none. \
                 If the lines are one cell, set it to double"
            }
            Self::UseBackslashQuoting => "Set the option `quoting` to backslash",
            Self::NameRecords => "If the rows are the items of a list in it, name that list in the option `records`",
            Self::UseRecords { list } => &format!(
                "If the posts are the items of {}, name that list in the option `records`",
                quoted(list)
            ),
            Self::ChooseOutputFormat => {
                "Use .csv, .tsv, .jsonl or .json. The feature `parquet` adds .parquet. For Excel, write a .csv and mark the output as for Excel"
            }
            Self::ReadAsNetwork => "If it is GEXF or GraphML, read it as a network",
            Self::ReadAsDarwinCore => "If it is a Darwin Core archive, read it as one",
        };
        f.write_str(sentence)
    }
}

/// Writes a message, and then its advice as a sentence of its own.
pub(crate) fn with_advice(message: &str, advice: Option<&Advice>) -> String {
    match advice {
        Some(advice) => format!("{message}. {advice}"),
        None => message.to_owned(),
    }
}
