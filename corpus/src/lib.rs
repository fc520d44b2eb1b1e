#![doc = include_str!("../README.md")]

mod corpus;
mod curate;
mod error;
mod ids;
mod job;
mod listings;
mod period;
mod plan;
mod prefixes;
mod questions;
mod record;
mod rows;
mod session;
mod sources;
mod step;
mod store;
mod text;
mod time;
mod view;
mod warning;

pub use corpus::Corpus;
pub use curate::add::Added;
pub use curate::pasted::Pasted;
pub use curate::proposal::{Doubt, Proposal};
pub use curate::seed::Seed;
pub use curate::tags::{Coding, Lookup};
pub use error::{ArgumentFault, Error, FileFault, RedoFault, Result, UndoFault};
pub use ids::{EntityId, JobId, StepId};
pub use job::{CrawlJob, CrawlReport, JobCounts, JobStatus};
pub use linkweave_crawl_core::{Archive, ArchiveTarget, Options, Rendering, Settings};
pub use linkweave_linkgraph::Progress;
pub use linkweave_lru::{Boundary, Prefix, Rules};
pub use linkweave_pages::{ArchiveFiles, Capture, Difference, Outcome, Place, Query, Source, Terms, Url, Zone};
pub use linkweave_prefix_trie::UrlMatcher;
pub use period::Period;
pub use plan::Plan;
pub use prefixes::{boundaries_along, exported_prefix};
pub use questions::TextFilter;
pub use questions::changes::{Changes, LinkChange, LinkDifference, PageChange, PageDifference};
pub use questions::passages::{Mentions, Passage};
pub use questions::search::{Hit, Hits, Search};
pub use record::{EntityLabel, Status, Tag};
pub use rows::Rows;
pub use sources::import::{Imported, ImportedEntity, ImportedLink};
pub use sources::live::{ArchiveCheck, CheckResult, CrawlOptions, Runs, StartPageCheck};
pub use sources::saved::SavedPage;
pub use sources::warc::{AddedWarc, WarcCounts, WarcOptions};
pub use step::{Action, Change, Step};
pub use view::entity_filter::EntityFilter;
pub use view::entity_list::{Entity, EntityList, Overview};
pub use view::jobs::JobChoice;
pub use view::link_list::{Link, LinkFilter};
pub use view::network::{EntityNetwork, GraphFilter, PageNetwork};
pub use view::page_list::{Page, PageFilter, StoredCapture};
pub use view::tie_list::{EntityTies, Tie};
pub use warning::{Cases, SharedPrefix, Warning};

// Types of these crates appear in the API, so a program can name them with no further dependency.
pub use {
    linkweave_crawl_core as crawl_core, linkweave_linkgraph as linkgraph, linkweave_lru as lru,
    linkweave_pages as pages, linkweave_prefix_trie as prefix_trie,
};
