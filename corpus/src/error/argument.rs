//! The ways in which an argument can be wrong.

use linkweave_lru::words::quoted;
use linkweave_lru::{Boundary, Prefix};

use crate::ids::{EntityId, JobId};
use crate::record::EntityLabel;

/// Why an argument cannot be used, or does not fit the corpus as it is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ArgumentFault {
    /// A query has a form that a search [cannot answer](linkweave_pages::Query::is_unsupported).
    #[error(
        "the search cannot read this query. Write it in this form: salmon dam OR weir NOT (jobs OR price). \
         Put NOT only once before a word. After NOT or beside OR, parentheses may only hold words with OR between them. \
         For (a b) OR (c d), make two searches"
    )]
    UnsupportedQuery,
    /// A seed is neither a URL nor a prefix.
    #[error("cannot read {}", unreadable_seed(text.as_deref(), cause.as_ref()))]
    UnreadableSeed {
        /// The seed's text. It is left out if it may hold a password.
        text: Option<String>,
        /// Why the text is not a URL.
        cause: Option<linkweave_lru::Error>,
    },
    /// The address of a page is not a web URL.
    #[error("cannot read the page's URL: {0}")]
    UnreadablePageUrl(linkweave_lru::Error),
    /// The address of a start page is not a web URL.
    #[error("cannot read the start page: {0}")]
    UnreadableStartPage(linkweave_lru::Error),
    /// A text is not a prefix.
    #[error("cannot read the prefix {}: {cause}", quoted(text))]
    UnreadablePrefix {
        /// The text.
        text: String,
        /// What is wrong with the text.
        cause: linkweave_lru::Error,
    },
    /// A prefix in the scope of a crawl cannot be used.
    #[error(transparent)]
    UnreadableScope(linkweave_prefix_trie::Error),
    /// This boundary of a seed is neither a prefix nor the name of a rule.
    #[error("the boundary {} is neither a prefix nor auto, domain, subdomain, path-N or page", quoted(.0))]
    UnknownBoundary(String),
    /// This boundary of a seed does not cover the seed's URL.
    #[error("the URL does not lie under its boundary {}", quoted(.0))]
    OutsideBoundary(String),
    /// This text is not the name of a status.
    #[error("{} is not a status. The statuses are IN, UNDECIDED, OUT and DISCOVERED", quoted(.0))]
    UnknownStatus(String),
    /// The status DISCOVERED cannot be set by hand.
    #[error("only a crawl makes an entity DISCOVERED. Set the entity UNDECIDED, or undo the edit")]
    SetDiscovered,
    /// An entity's new name is empty.
    #[error("a name cannot be empty")]
    EmptyName,
    /// No entity has this prefix.
    #[error("no entity has the prefix {}", quoted(.0))]
    UnownedPrefix(String),
    /// Taking a prefix would remove an entity that the user has edited.
    #[error("{prefix} is the only prefix of {owner}: merge the two entities instead")]
    OnlyPrefix {
        /// The prefix.
        prefix: Prefix,
        /// The entity that has the prefix.
        owner: EntityLabel,
    },
    /// A new start page is not under any prefix of its entity.
    #[error("the start page {url} is not in {entity}. {}", start_page_advice(owner.as_ref()))]
    StartPageOutside {
        /// The start page.
        url: String,
        /// The entity that was to have the start page.
        entity: EntityLabel,
        /// The entity that the page is in.
        owner: Option<EntityLabel>,
    },
    /// A start page that was to be removed is not there.
    #[error("{entity} has no start page {url}")]
    NoStartPage {
        /// The start page.
        url: String,
        /// The entity.
        entity: EntityLabel,
    },
    /// A rule would make entities that are wider than the rule's own prefix.
    #[error("the rule {boundary} for {prefix} would make entities wider than {prefix}, as paths count from the host")]
    RuleTooWide {
        /// The rule's prefix.
        prefix: String,
        /// The rule's boundary.
        boundary: Boundary,
    },
    /// The user has set no rule for this prefix.
    #[error("the corpus has no rule for {0}")]
    NoRule(String),
    /// A tag's value is empty.
    #[error("a tag cannot be empty")]
    EmptyTag,
    /// A category's name is empty.
    #[error("a category needs a name")]
    EmptyCategory,
    /// No entity has a value in a category.
    #[error("there is no category {}; the categories are: {}", quoted(name), quoted_list(known))]
    NoCategory {
        /// The name that was given.
        name: String,
        /// The corpus's categories.
        known: Vec<String>,
    },
    /// A category was given several values, or none.
    #[error("an entity has one value in the category {category}, not {count}")]
    NotOneValue {
        /// The category.
        category: String,
        /// How many values were given.
        count: usize,
    },
    /// Two codings give one entity different values in a category.
    #[error("{entity} gets both {} and {} in {category}", quoted(first), quoted(second))]
    ConflictingValues {
        /// The entity.
        entity: EntityLabel,
        /// The category.
        category: String,
        /// The value in the earlier coding.
        first: String,
        /// The value in the later coding.
        second: String,
    },
    /// No entity has this name or this URL.
    #[error("the corpus has no entity for {}", quoted(.0))]
    NoEntityFor(String),
    /// A name was used to choose one entity, but several have that name.
    #[error("several entities are called {}; use their ids", quoted(name))]
    AmbiguousName {
        /// The name.
        name: String,
        /// The entities that have the name.
        ids: Vec<EntityId>,
    },
    /// An imported entity has no prefix.
    #[error("the entity has no prefix that can be read")]
    NoPrefix,
    /// One end of an imported link is past the end of the list of entities.
    #[error("a link names an entity that is not among those imported")]
    LinkToUnknownEntity,
    /// The entities chosen for archive files match none in the corpus.
    #[error("the corpus has none of the entities asked for: add them first")]
    NoEntityChosen,
    /// The saved page at this URL has a date in the future.
    #[error("{0} cannot have been saved on a date in the future")]
    SavedInTheFuture(String),
    /// A crawl's options cannot be written as JSON, as when a path is not Unicode.
    #[error("the crawl's options cannot be stored: {detail}")]
    UnstorableOptions {
        /// The message of the JSON writer.
        detail: String,
    },
    /// The list of jobs to undo is empty.
    #[error("no job was given to undo")]
    NoJobGiven,
    /// This job is undone already.
    #[error("job {0} is undone already")]
    JobAlreadyUndone(JobId),
    /// This job cannot be undone until it ends.
    #[error("job {0} is still running: cancel it first")]
    JobStillRunning(JobId),
    /// A period starts after its end.
    #[error("the date given as since is later than the end of the period")]
    ReversedPeriod,
    /// The first of two dates to compare is the later one.
    #[error("the first date is later than the second: give the earlier one first")]
    ReversedDates,
    /// The two states to compare come from different files.
    #[error("the two dates must be of one corpus")]
    DifferentCorpora,
}

fn unreadable_seed(text: Option<&str>, cause: Option<&linkweave_lru::Error>) -> String {
    let subject = text.map_or_else(|| "the URL".to_owned(), quoted);
    match cause {
        Some(cause) => format!("{subject}: {cause}"),
        None => subject,
    }
}

fn start_page_advice(owner: Option<&EntityLabel>) -> String {
    match owner {
        Some(owner) => format!("It is in {owner}. Either merge the two entities, or add a prefix that covers the page"),
        None => "First add a prefix that covers the page".to_owned(),
    }
}

fn quoted_list(names: &[String]) -> String {
    if names.is_empty() {
        return "none".to_owned();
    }
    names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ")
}
