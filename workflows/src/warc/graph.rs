//! The network between the groups of the pages in archive files.
//!
//! Which capture of a page counts, and where a link's redirects end, is known only after the last record. Until then,
//! each link waits in a temporary file as the hash of its target and that target's group.

use std::time::SystemTime;

use hashbrown::HashMap;
use linkweave_linkgraph::Node;
use linkweave_lru::is_short_link;
use linkweave_pages::{Capture, Place, Record, Source, Summary};

use super::WarcFiles;
use super::captures::{CaptureIndex, Page, RedirectUrls, page_of};
use super::ends::{End, EndFile};
use super::groups::{Grouper, Grouping, NO_GROUP, Names};
use super::tally::Tally;
use crate::job::counted;
use crate::network::Network;
use crate::network::entity_nodes::EntityNodes;
use crate::warning::Message;
use crate::{ArgumentFault, Job, Result, WarningKind};

/// Which captures and links a graph of archive files is made of. By default it is all of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[must_use]
pub struct GraphOptions {
    since: Option<SystemTime>,
    until: Option<SystemTime>,
    place: Option<Place>,
}

impl GraphOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out what was captured before this time.
    pub fn since(self, time: SystemTime) -> Self {
        Self {
            since: Some(time),
            ..self
        }
    }

    /// Leaves out what was captured after this time.
    pub fn until(self, time: SystemTime) -> Self {
        Self {
            until: Some(time),
            ..self
        }
    }

    /// Keeps only the links in one part of their pages.
    pub fn place(self, place: Place) -> Self {
        Self {
            place: Some(place),
            ..self
        }
    }

    fn takes(&self, record: &Record) -> bool {
        let time = record.time();
        record.answers_a_get()
            && !record.is_in_the_future()
            && self.since.is_none_or(|since| since <= time)
            && self.until.is_none_or(|until| time <= until)
    }
}

/// What a graph needs of a capture.
struct GroupedCapture {
    summary: Summary,
    /// The page itself, and then its links or its redirect's target.
    ends: Vec<End>,
    redirect: Option<RedirectUrls>,
}

/// What one thread makes of a run of records.
struct GroupedRun {
    captures: Vec<GroupedCapture>,
    /// The names that the run's own group numbers stand for. It is empty if the groups are entities.
    names: Vec<String>,
    /// How many records were left out for being dated in the future.
    in_the_future: usize,
}

/// All that is kept while the files are read.
struct Collected {
    captures: CaptureIndex,
    names: Names,
    /// The groups of the redirects' targets.
    groups: HashMap<Page, Node>,
    ends: EndFile,
    in_the_future: usize,
}

impl WarcFiles {
    /// The network between the pages' groups, and how many links were dropped because an end is in no group.
    ///
    /// Each page counts once, by its latest informative capture, and a link counts for the page at which its recorded
    /// redirects end. A weight is a number of page links. Links inside a group are its attribute `internal_links`.
    /// Actors and domains also have `pages`, the number of their pages that count.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be read, if a temporary file cannot be written, or if the job is cancelled. It gives
    /// [`Error::Argument`](crate::Error::Argument) for a WAT file if the options choose a [place](GraphOptions::place).
    pub fn network(&self, grouping: Grouping<'_>, options: GraphOptions, job: &Job) -> Result<(Network, u64)> {
        let entity_nodes = match grouping {
            Grouping::Entities(entities) => Some(EntityNodes::new(entities, job)?),
            Grouping::Actor | Grouping::Domain => None,
        };

        let mut collected = Collected::new();
        let group = |records: Vec<Record>| GroupedRun::new(&records, grouping, options);
        let report = self.read(job, group, |run| collected.add(run))?;
        if collected.in_the_future > 0 {
            let records = counted(collected.in_the_future as u64, "record");
            job.warn(
                WarningKind::Skipped,
                Message::from(format!("{records} left out for being dated in the future"))
                    .counting(collected.in_the_future as u64),
            );
        }

        job.progress().begin("counting links", "pages", None)?;
        let choices = collected.captures.choose_copies();
        let has_period = options.since.is_some() || options.until.is_some();
        if has_period && choices.counts.is_empty() && report.answers > 0 {
            job.warn(
                WarningKind::Empty,
                "the files have no capture in that period, so the graph has no link",
            );
        }

        let tally = Tally::new(collected.ends, &choices, &collected.groups, job)?;
        let network = match entity_nodes {
            Some(nodes) => {
                let (graph, internal) = tally.graph(nodes.builder()?, nodes.ids.len(), |group| group);
                nodes.network(graph, internal)?
            }
            None => tally.named_network(&collected.names.into_list())?,
        };
        Ok((network, tally.dropped))
    }
}

impl GroupedRun {
    fn new(records: &[Record], grouping: Grouping<'_>, options: GraphOptions) -> Result<Self> {
        let mut grouper = Grouper::new(grouping);
        let mut captures = Vec::new();
        for record in records.iter().filter(|record| options.takes(record)) {
            let capture = record.capture();
            // A shortener's own page, such as "no such link", cites nobody.
            let is_shorteners_page = capture.document().is_some() && is_short_link(&capture.url);
            if !is_shorteners_page {
                captures.push(GroupedCapture::new(&capture, options.place, &mut grouper)?);
            }
        }
        Ok(Self {
            captures,
            names: grouper.names.into_list(),
            in_the_future: records.iter().filter(|record| record.is_in_the_future()).count(),
        })
    }
}

impl GroupedCapture {
    fn new(capture: &Capture, place: Option<Place>, grouper: &mut Grouper<'_>) -> Result<Self> {
        if place.is_some() && capture.source == Source::Wat {
            return Err(ArgumentFault::PlaceInWatFile.into());
        }

        let url = capture.url.as_str();
        let redirect = capture.redirect().map(|target| RedirectUrls {
            from: url.to_owned(),
            to: target.into(),
        });
        let mut end_at = |url: &str| End {
            page: page_of(url),
            group: grouper.group_of(url),
        };
        let mut ends = Vec::new();
        if let Some(document) = capture.document() {
            ends.push(end_at(url));
            for link in &document.links {
                if place.is_none_or(|place| link.place == place) {
                    ends.push(end_at(link.url.as_str()));
                }
            }
        } else {
            ends.push(End {
                page: page_of(url),
                group: NO_GROUP,
            });
            if let Some(redirect) = &redirect {
                ends.push(end_at(&redirect.to));
            }
        }
        Ok(Self {
            summary: capture.summary(),
            ends,
            redirect,
        })
    }
}

impl Collected {
    fn new() -> Self {
        Self {
            captures: CaptureIndex::default(),
            names: Names::default(),
            groups: HashMap::new(),
            ends: EndFile::new(),
            in_the_future: 0,
        }
    }

    fn add(&mut self, run: GroupedRun) -> Result<()> {
        self.in_the_future += run.in_the_future;
        let mut shared_numbers = Vec::with_capacity(run.names.len());
        for name in &run.names {
            shared_numbers.push(self.names.number(name));
        }

        for mut capture in run.captures {
            for end in &mut capture.ends {
                // Entities and `NO_GROUP` keep their numbers.
                if let Some(&number) = shared_numbers.get(end.group as usize) {
                    end.group = number;
                }
            }
            if capture.redirect.is_some()
                && let Some(target) = capture.ends.last()
            {
                self.groups.insert(target.page, target.group);
            }
            self.captures
                .add(capture.ends[0].page, capture.summary, capture.redirect);
            if !capture.summary.outcome.is_read() {
                capture.ends.clear();
            }
            self.ends.add(&capture.ends)?;
        }
        Ok(())
    }
}
