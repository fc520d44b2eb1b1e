//! The network between the groups of the pages in archive files.
//!
//! Which capture of a page counts, and where a link's redirects end, is known only after the last record. Until then,
//! each link waits in a temporary file as the hash of its target and that target's group.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use hashbrown::HashMap;
use linkweave_linkgraph::Node;
use linkweave_lru::is_short_link;
use linkweave_pages::{Capture, Place, Record, Source, Summary};

use super::WarcFiles;
use super::census::{Census, Page, page_of};
use super::ends::{End, EndFile};
use super::groups::{Grouper, Grouping, NO_GROUP, Names};
use super::tally::Tally;
use crate::WarningKind;
use crate::job::counted;
use crate::network::Network;
use crate::network::entity_nodes::EntityNodes;
use crate::{Error, Job, Result};

/// Which captures and links a graph of archive files is made of. By default it is all.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct GraphOptions {
    since: Option<SystemTime>,
    until: Option<SystemTime>,
    place: Option<Place>,
}

impl GraphOptions {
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
struct Grouped {
    summary: Summary,
    /// The page itself, and then its links or its redirect's target.
    ends: Vec<End>,
    redirect: Option<[String; 2]>,
}

/// All that is kept while the files are read.
struct Collected {
    census: Census,
    names: Names,
    /// The groups of the redirects' targets.
    groups: HashMap<Page, Node>,
    ends: EndFile,
}

impl WarcFiles {
    /// The network between the pages' groups, and how many links were dropped because an end is in none.
    ///
    /// Each page counts once, by its latest informative capture, and a link counts for the page at which its recorded
    /// redirects end. A weight is a number of page links. Links inside a group are its attribute `internal_links`.
    /// Actors and domains also have `pages`, the number of their pages that count.
    pub fn network(&self, grouping: Grouping<'_>, options: GraphOptions, job: &Job) -> Result<(Network, u64)> {
        let entity_nodes = match grouping {
            Grouping::Entities(entities) => Some(EntityNodes::new(entities, job)?),
            _ => None,
        };
        let ends = EndFile::new();
        let mut collected = Collected {
            census: Census::default(),
            names: Names::default(),
            groups: HashMap::new(),
            ends,
        };
        let in_the_future = AtomicUsize::new(0);
        let group_run = |records: Vec<Record>| {
            let mut grouper = Grouper::new(grouping);
            in_the_future.fetch_add(
                records.iter().filter(|record| record.is_in_the_future()).count(),
                Relaxed,
            );
            // A shortener's own page, such as "no such link", cites nobody.
            let is_a_notice = |capture: &Capture| capture.document().is_some() && is_short_link(&capture.url);
            let captures = records
                .iter()
                .filter(|record| options.takes(record))
                .map(Record::capture);
            let captures = captures.filter(|capture| !is_a_notice(capture));
            let run: Result<Vec<_>> = captures
                .map(|capture| Grouped::new(&capture, options.place, &mut grouper))
                .collect();
            Ok((run?, grouper.names.into_list()))
        };
        let report = self.read(job, group_run, |(run, names)| collected.add(run, &names))?;
        if let count @ 1.. = in_the_future.into_inner() {
            job.warn(
                WarningKind::Skipped,
                format!("{} left out for being dated in the future", counted(count, "record")),
            );
        }

        job.progress().begin("counting links", "pages", None)?;
        let verdicts = collected.census.judge();
        if verdicts.counts.is_empty() && report.answers > 0 && options.since.or(options.until).is_some() {
            job.warn(
                WarningKind::Skipped,
                "the files have no capture in that period, so the graph has no link",
            );
        }
        let tally = Tally::new(collected.ends, &verdicts, &collected.groups, job)?;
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

impl Grouped {
    fn new(capture: &Capture, place: Option<Place>, grouper: &mut Grouper<'_>) -> Result<Self> {
        if place.is_some() && capture.source == Source::Wat {
            return Err(Error::Argument(
                "a WAT file does not tell content from navigation, so all links count".into(),
            ));
        }
        let url = capture.url.as_str();
        let mut end = |url: &str| (page_of(url), grouper.group_of(url));
        let mut ends = vec![(page_of(url), NO_GROUP)];
        let redirect = capture.redirect().map(|target| [url.to_owned(), target.into()]);
        if let Some(document) = capture.document() {
            ends[0] = end(url);
            let links = document
                .links
                .iter()
                .filter(|link| place.is_none_or(|place| link.place == place));
            ends.extend(links.map(|link| end(link.url.as_str())));
        } else if let Some([_, target]) = &redirect {
            ends.push(end(target));
        }
        Ok(Self {
            summary: capture.summary(),
            ends,
            redirect,
        })
    }
}

impl Collected {
    /// `names` are those that the run's groups stand for, unless they are entities.
    fn add(&mut self, run: Vec<Grouped>, names: &[String]) -> Result<()> {
        let numbers: Vec<_> = names.iter().map(|name| self.names.number(name)).collect();
        for Grouped {
            summary,
            mut ends,
            redirect,
        } in run
        {
            for (_, group) in &mut ends {
                *group = numbers.get(*group as usize).copied().unwrap_or(*group);
            }
            if redirect.is_some() {
                self.groups.extend(ends.last().copied());
            }
            self.census.add(ends[0].0, summary, redirect);
            self.ends.add(if summary.outcome.is_read() { &ends } else { &[] })?;
        }
        Ok(())
    }
}
