//! Errors and warnings in words. The crates give typed advice, and here it names Python's options and the command's
//! flags.

use linkweave::table::printable;
use linkweave::{Advice, ColumnFault, ColumnRole, Error, Job, Warning, WarningKind, corpus};
use pyo3::prelude::*;

pub fn of_error(error: &Error) -> String {
    match error.advice() {
        // This advice names no option, so it suits a screen too.
        Some(Advice::ReadAsNetwork) if is_for_a_screen() => printable(&error.to_string()).into_owned(),
        Some(advice) => with_advice(&error.message(), Some(python_advice(advice))),
        None => with_advice(&error.message(), how_to_name_the_column(error)),
    }
}

pub fn of_warning(warning: &Warning) -> String {
    let advice = match warning.kind() {
        WarningKind::Corpus(warning) => call_for(warning).map(|call| format!("In Python, call {call}")),
        _ => warning.advice().map(python_advice),
    };
    with_advice(warning.message(), advice)
}

/// The job's warnings since the last call.
pub fn take_warnings(job: &Job) -> Vec<String> {
    job.take_warnings().iter().map(of_warning).collect()
}

fn with_advice(message: &str, advice: Option<String>) -> String {
    match advice {
        Some(advice) if !is_for_a_screen() => printable(&format!("{message}. {advice}")).into_owned(),
        _ => printable(message).into_owned(),
    }
}

/// The explorer's user has buttons, and no use for advice on options.
fn is_for_a_screen() -> bool {
    let ask = |py: Python<'_>| {
        let feedback = py.import("linkweave._feedback")?;
        feedback.call_method0("is_for_a_screen")?.is_truthy()
    };
    Python::attach(ask).unwrap_or(false)
}

/// For a column that could not be guessed, the option that names it.
fn how_to_name_the_column(error: &Error) -> Option<String> {
    let Error::ColumnNotFound { fault, .. } = error else {
        return None;
    };
    let (ColumnFault::NoCandidate { role } | ColumnFault::SeveralCandidates { role }) = fault else {
        return None;
    };
    let option = match role {
        ColumnRole::UrlsToJoin | ColumnRole::TextToJoin => "left_on= in url_join, on= in unmatched, or --select",
        ColumnRole::Prefixes => "right_on= in url_join, or --pattern-column. Elsewhere, give a Matcher with prefix=",
        ColumnRole::Sources => "source= in Graph.from_links, or --source",
        ColumnRole::Targets => "target= in Graph.from_links, or --target",
        ColumnRole::Weights => "weight= in Graph.from_links, or --weight",
        ColumnRole::NodeIds => "id=",
        ColumnRole::EntityIds => "id= or --id",
        ColumnRole::StartPages | ColumnRole::Seeds => "column= or --select",
        _ => return None,
    };
    Some(format!("The option for that is {option}"))
}

/// The call that a corpus's warning advises in words.
fn call_for(warning: &corpus::Warning) -> Option<String> {
    let call = match warning {
        corpus::Warning::SharedPrefixes(shared) => {
            let first = shared.first()?;
            &format!("merge({}, into={})", first.entity.id, first.into.id)
        }
        corpus::Warning::KeptForTheirCrawl(_) => "undo(job=…)",
        corpus::Warning::JobsReopened(_) | corpus::Warning::CrawledInPart(_) => "retry()",
        corpus::Warning::PagesWithNoPlaces(_) => "crawl(refresh=True)",
        corpus::Warning::PagesWithNoText(_) => "crawl(text=True) or add_warc(text=True)",
        _ => return None,
    };
    Some(call.to_owned())
}

fn python_advice(advice: &Advice) -> String {
    const IGNORE_QUOTES: &str = r#"If quotes are plain text in this file, give quoting="none" or --quoting none"#;
    let sentence = match advice {
        Advice::FindUrlsInText => "To find URLs in text, give in_text=True or --in-text",
        Advice::SplitAtCommas => "To split there too, give in_text=True or --in-text",
        Advice::NameIdColumn => "To say which rows are one entity, give the Matcher id=",
        Advice::IgnoreQuotes => IGNORE_QUOTES,
        Advice::ChooseQuoting => &format!(r#"{IGNORE_QUOTES}. If the lines are one cell, give "double""#),
        Advice::UseBackslashQuoting => r#"To read it, give quoting="backslash" or --quoting backslash"#,
        Advice::NameRecords => "If the rows are the items of a list in it, name that list with records= or --records",
        Advice::UseRecords { list } => {
            &format!("If the posts are the items of {list:?}, give records={list:?} in a TextFile, or --records")
        }
        Advice::ChooseOutputFormat => {
            "Use .csv, .tsv, .jsonl, .json or .parquet. For Excel, write a .csv with excel=True or --excel"
        }
        Advice::ReadAsNetwork => "GEXF and GraphML are for Graph.read",
        Advice::ReadAsDarwinCore => "If it is a Darwin Core archive, give its path to rank or dwca_links",
        other => &other.to_string(),
    };
    sentence.to_owned()
}
