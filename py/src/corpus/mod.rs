//! A corpus. Each method makes one call, and passes its warnings on.

mod arguments;
mod questions;

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use linkweave::corpus::tables::{self, Batches};
use linkweave::corpus::{
    self, Change, CodeOptions, EntityId, GraphFilter, JobId, Period, Search, StepId, category, watch, words,
};
use linkweave::table::Table;
use linkweave::{Job, WarningKind};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::convert::{Destination, Source, table, with};
use crate::error::exception;
use crate::network::Network;
use crate::run::{run, run_until_interrupted};
use crate::warc::WarcFiles;
use crate::wording::{of_warning, take_warnings};
use arguments::{
    Additions, CrawlRequest, EntitySelection, GivenPage, LinkSelection, PageSelection, WarcRequest, boundary,
    job_choice, saved_page, statuses,
};

pub use arguments::link_place;
pub use questions::Changes;
use questions::{GivenTopics, TextSelection};

/// A change's summary, and how many entities it touched.
type Report = (String, usize);

#[pyclass(frozen, module = "linkweave._native")]
pub struct Runs(corpus::Runs);

#[pymethods]
impl Runs {
    fn jobs(&self) -> Vec<JobId> {
        self.0.jobs()
    }
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Corpus(corpus::Corpus);

impl Corpus {
    fn call<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&corpus::Corpus) -> linkweave::Result<T> + Send,
    ) -> PyResult<T> {
        run(py, |job| watch(&self.0, job, work))
    }

    fn read(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&corpus::Corpus) -> linkweave::Result<Table> + Send,
    ) -> PyResult<PyTable> {
        table(self.call(py, work)?)
    }

    fn edit(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&corpus::Corpus) -> corpus::Result<Change> + Send,
    ) -> PyResult<Report> {
        self.call(py, |corpus| Ok(work(corpus)?)).map(report)
    }

    /// For a call that adds to the corpus. The user means the corpus to exist, so it gets its file even if the call
    /// fails.
    fn with_file<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Job) -> linkweave::Result<T> + Send,
    ) -> PyResult<T> {
        run(py, |job| {
            self.0.create_file()?;
            work(job)
        })
    }
}

fn report(change: Change) -> Report {
    (change.summary, change.entities)
}

fn write<T: Send>(batches: Batches<T>, to: Destination) -> linkweave::Result<usize> {
    batches.write(to.open()?.with_formulas_as_text())
}

/// From milliseconds since 1970.
pub fn system_time(time: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(time)
}

fn as_strs(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

#[pymethods]
impl Corpus {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, |job| {
            let corpus = corpus::Corpus::open(&path)?;
            watch(&corpus, job, |corpus| Ok(corpus.prepare()?))?;
            Ok(Self(corpus))
        })
    }

    fn create_file(&self, py: Python<'_>) -> PyResult<()> {
        self.with_file(py, |_| Ok(()))
    }

    /// Gives the warnings.
    fn close(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let job = Job::new();
        let close = |corpus: &corpus::Corpus| {
            corpus.close();
            Ok(())
        };
        py.detach(|| watch(&self.0, &job, close)).map_err(exception)?;
        Ok(take_warnings(&job))
    }

    #[staticmethod]
    fn boundaries_along(url: &str) -> Vec<String> {
        corpus::boundaries_along(url).iter().map(ToString::to_string).collect()
    }

    fn propose(&self, py: Python<'_>, additions: Additions) -> PyResult<PyTable> {
        let (urls, options) = additions.convert()?;
        table(run(py, |job| corpus::propose(&self.0, urls, &options, job))?)
    }

    fn add(&self, py: Python<'_>, additions: Additions) -> PyResult<(Vec<Option<EntityId>>, String)> {
        let (urls, options) = additions.convert()?;
        self.with_file(py, |job| corpus::add(&self.0, urls, &options, job))
            .map(|(ids, change)| (ids, change.summary))
    }

    fn set_status(&self, py: Python<'_>, ids: Vec<EntityId>, status: &str) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.set_status(&ids, status.parse()?))
    }

    fn rename(&self, py: Python<'_>, id: EntityId, name: &str) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.rename(id, name))
    }

    fn merge(&self, py: Python<'_>, ids: Vec<EntityId>, into: EntityId) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.merge(&ids, into))
    }

    fn add_prefix(&self, py: Python<'_>, id: EntityId, prefix: &str) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.add_prefix(id, prefix))
    }

    fn move_prefix(&self, py: Python<'_>, old: &str, new: &str) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.move_prefix(old, new))
    }

    fn remove_prefix(&self, py: Python<'_>, prefix: &str) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.remove_prefix(prefix))
    }

    fn add_start_page(&self, py: Python<'_>, id: EntityId, url: &str) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.add_start_page(id, url))
    }

    fn remove_start_page(&self, py: Python<'_>, id: EntityId, url: &str) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.remove_start_page(id, url))
    }

    fn add_rule(&self, py: Python<'_>, prefix: &str, rule: &str) -> PyResult<Report> {
        let rule = boundary(rule)?;
        self.edit(py, |corpus| corpus.add_rule(prefix, rule))
    }

    fn remove_rule(&self, py: Python<'_>, prefix: &str) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.remove_rule(prefix))
    }

    fn tag(&self, py: Python<'_>, ids: Vec<EntityId>, values: Vec<String>, name: Option<&str>) -> PyResult<Report> {
        self.edit(py, |corpus| {
            corpus.tag(&ids, &as_strs(&values), name.and_then(category))
        })
    }

    fn untag(&self, py: Python<'_>, ids: Vec<EntityId>, values: Vec<String>, name: Option<&str>) -> PyResult<Report> {
        self.edit(py, |corpus| {
            corpus.untag(&ids, &as_strs(&values), name.and_then(category))
        })
    }

    fn recode(
        &self,
        py: Python<'_>,
        name: &str,
        into: &str,
        mapping: Vec<(String, String)>,
        default: Option<&str>,
    ) -> PyResult<Report> {
        let mapping: Vec<_> = mapping.iter().map(|(old, new)| (old.as_str(), new.as_str())).collect();
        let [name, into] = [name, into].map(|name| category(name).unwrap_or_default());
        self.edit(py, |corpus| corpus.recode(name, into, &mapping, default))
    }

    fn tag_by_tld(&self, py: Python<'_>, ids: Option<Vec<EntityId>>, name: &str) -> PyResult<Report> {
        self.edit(py, |corpus| {
            corpus.tag_by_tld(ids.as_deref(), category(name).unwrap_or_default())
        })
    }

    fn set_tags(
        &self,
        py: Python<'_>,
        codes: Source,
        id: Option<&str>,
        columns: Option<Vec<String>>,
        skip_unknown: bool,
    ) -> PyResult<Report> {
        let input = codes.into_input()?;
        let options = with(
            CodeOptions::new().skip_unknown(skip_unknown),
            id,
            CodeOptions::id_column,
        );
        let options = with(options, columns, CodeOptions::columns);
        run(py, |job| corpus::set_tags(&self.0, input, &options, job)).map(report)
    }

    fn undo(&self, py: Python<'_>) -> PyResult<Report> {
        self.edit(py, corpus::Corpus::undo)
    }

    fn undo_jobs(&self, py: Python<'_>, jobs: Vec<JobId>) -> PyResult<Report> {
        self.edit(py, |corpus| corpus.undo_jobs(&jobs))
    }

    /// With no step, the last.
    fn undo_step(&self, py: Python<'_>, step: Option<StepId>) -> PyResult<Report> {
        self.edit(py, |corpus| match step {
            Some(step) => corpus.undo_step(step),
            None => corpus.undo_last_step(),
        })
    }

    fn redo(&self, py: Python<'_>, step: Option<StepId>) -> PyResult<Report> {
        self.edit(py, |corpus| match step {
            Some(step) => corpus.redo_step(step),
            None => corpus.redo(),
        })
    }

    fn add_pages(&self, py: Python<'_>, pages: Vec<GivenPage>, time: Option<u64>) -> PyResult<Report> {
        let time = time.map(system_time);
        self.edit(py, |corpus| {
            corpus.add_pages(pages.into_iter().map(|page| saved_page(page, time)))
        })
    }

    fn add_warc(&self, py: Python<'_>, files: &WarcFiles, request: WarcRequest<'_>) -> PyResult<Report> {
        let options = request.convert()?;
        let added = run(py, |job| corpus::add_warc(&self.0, &files.0, &options, job))?;
        Ok(report(added.change))
    }

    /// In milliseconds since 1970.
    fn days_in_files(&self, py: Python<'_>) -> PyResult<Vec<i64>> {
        self.call(py, |corpus| {
            let days = corpus.days_in_files()?;
            Ok(days.into_iter().map(linkweave::pages::milliseconds).collect())
        })
    }

    fn import_hyphe(&self, py: Python<'_>, entities: Source, network: Option<PathBuf>) -> PyResult<(PyTable, String)> {
        let input = entities.into_input()?;
        let (ids, change) = self.with_file(py, |job| corpus::import_hyphe(&self.0, input, network.as_deref(), job))?;
        Ok((table(ids)?, change.summary))
    }

    fn export(&self, py: Python<'_>, path: PathBuf, chosen: Vec<String>) -> PyResult<String> {
        let chosen = statuses(&chosen)?;
        Ok(run(py, |job| corpus::export(&self.0, &path, &chosen, job))?.to_string())
    }

    fn check(&self, py: Python<'_>, ids: Option<Vec<EntityId>>, request: CrawlRequest) -> PyResult<PyTable> {
        let options = request.convert()?;
        if options.is_for_an_archive() {
            return self.read(py, |corpus| {
                tables::archive_checks(&corpus.check_archive(ids.as_deref(), &options)?)
            });
        }
        self.read(py, |corpus| tables::checks(&corpus.check(ids.as_deref(), &options)?))
    }

    fn crawl(&self, py: Python<'_>, ids: Option<Vec<EntityId>>, request: CrawlRequest) -> PyResult<Runs> {
        let options = request.convert()?;
        self.call(py, |corpus| Ok(Runs(corpus.crawl(ids.as_deref(), &options)?)))
    }

    fn retry(
        &self,
        py: Python<'_>,
        ids: Option<Vec<EntityId>>,
        jobs: Option<Vec<JobId>>,
        request: CrawlRequest,
    ) -> PyResult<Runs> {
        let options = request.convert()?;
        self.call(py, |corpus| {
            Ok(Runs(corpus.retry(job_choice(ids, jobs).as_ref(), &options)?))
        })
    }

    fn wait(&self, py: Python<'_>, runs: Option<&Runs>) -> PyResult<String> {
        let wait = |corpus: &corpus::Corpus| Ok(corpus.wait(runs.map(|runs| &runs.0))?);
        Ok(run_until_interrupted(py, |job| watch(&self.0, job, wait))?.to_string())
    }

    fn cancel(&self, py: Python<'_>, ids: Option<Vec<EntityId>>, jobs: Option<Vec<JobId>>) -> PyResult<usize> {
        self.call(py, |corpus| Ok(corpus.cancel(job_choice(ids, jobs).as_ref())?.len()))
    }

    fn jobs(&self, py: Python<'_>, jobs: Option<Vec<JobId>>) -> PyResult<PyTable> {
        self.read(py, |corpus| {
            tables::jobs(&corpus.jobs(job_choice(None, jobs).as_ref())?)
        })
    }

    /// The table, and in words what the statuses hid.
    fn entities(&self, py: Python<'_>, selection: EntitySelection) -> PyResult<(PyTable, String)> {
        let filter = selection.convert()?;
        let (entities, hidden) = self.call(py, |corpus| {
            let list = corpus.entities(&filter)?;
            Ok((tables::entities(&list)?, tables::Hidden::new(&list.hidden).to_string()))
        })?;
        Ok((table(entities)?, hidden))
    }

    fn entity_of(&self, py: Python<'_>, urls: Vec<String>) -> PyResult<Vec<Option<EntityId>>> {
        self.call(py, |corpus| Ok(corpus.entities_of(as_strs(&urls))?))
    }

    fn pages(&self, py: Python<'_>, selection: PageSelection) -> PyResult<PyTable> {
        self.read(py, |corpus| {
            tables::pages(corpus.pages(&selection.convert())?).collect_table()
        })
    }

    fn write_pages(&self, py: Python<'_>, selection: PageSelection, to: Destination) -> PyResult<usize> {
        self.call(py, |corpus| {
            write(tables::pages(corpus.pages(&selection.convert())?), to)
        })
    }

    fn links(&self, py: Python<'_>, selection: LinkSelection) -> PyResult<PyTable> {
        let filter = selection.convert()?;
        self.read(py, |corpus| tables::links(corpus.links(&filter)?).collect_table())
    }

    fn write_links(&self, py: Python<'_>, selection: LinkSelection, to: Destination) -> PyResult<usize> {
        let filter = selection.convert()?;
        self.call(py, |corpus| write(tables::links(corpus.links(&filter)?), to))
    }

    fn captures(&self, py: Python<'_>, url: &str) -> PyResult<PyTable> {
        self.read(py, |corpus| tables::captures(&corpus.captures(url)?))
    }

    fn graph(&self, py: Python<'_>, chosen: Vec<String>, links: &str) -> PyResult<Network> {
        let filter = GraphFilter::new().statuses(&statuses(&chosen)?);
        let filter = with(filter, link_place(links)?, GraphFilter::place);
        self.call(py, |corpus| Ok(Network(corpus::entity_network(corpus.graph(&filter)?))))
    }

    fn page_graph(&self, py: Python<'_>, ids: Vec<EntityId>, links: &str) -> PyResult<Network> {
        let filter = with(GraphFilter::new().ids(&ids), link_place(links)?, GraphFilter::place);
        self.call(py, |corpus| {
            Ok(Network(corpus::page_network(corpus.page_graph(&filter)?)))
        })
    }

    /// Gives the corpus in a period, and the warnings. A caller that explains an empty period itself can ask for no
    /// warning of that.
    fn at(&self, py: Python<'_>, time: u64, since: Option<u64>, warns_if_empty: bool) -> PyResult<(Self, Vec<String>)> {
        let period = with(Period::until(system_time(time)), since.map(system_time), Period::since);
        let (then, mut warnings) = run(py, |job| {
            let then = watch(&self.0, job, |corpus| Ok(corpus.at(period)?))?;
            Ok((then, job.take_warnings()))
        })?;
        if !warns_if_empty {
            warnings.retain(|warning| *warning.kind() != WarningKind::Corpus(corpus::Warning::EmptyPeriod));
        }
        Ok((Self(then), warnings.iter().map(of_warning).collect()))
    }

    fn changes_since(
        &self,
        py: Python<'_>,
        earlier: &Self,
        selection: TextSelection,
        links: &str,
    ) -> PyResult<Changes> {
        let filter = selection.convert()?;
        let place = link_place(links)?;
        self.call(py, |corpus| {
            Ok(Changes(corpus.changes_since(&earlier.0, &filter, place)?))
        })
    }

    /// `window` is the offset, the limit and the number of snippets. It gives the table, how many pages were found,
    /// how many the statuses hid, and how many only repeat others.
    fn search(
        &self,
        py: Python<'_>,
        query: &str,
        selection: TextSelection,
        window: (usize, Option<usize>, Option<usize>),
    ) -> PyResult<(PyTable, usize, usize, usize)> {
        let filter = selection.convert()?;
        let (offset, limit, snippets) = window;
        let search =
            with(Search::new(query).offset(offset), limit, Search::limit).snippets(snippets.unwrap_or(usize::MAX));
        let (hits, total, hidden, repeats) = self.call(py, |corpus| {
            let found = corpus.search(&search, &filter)?;
            Ok((words::hits(&found.hits)?, found.total, found.hidden, found.repeats))
        })?;
        Ok((table(hits)?, total, hidden, repeats))
    }

    fn passages(
        &self,
        py: Python<'_>,
        topics: GivenTopics,
        context: usize,
        selection: TextSelection,
    ) -> PyResult<PyTable> {
        let topics = topics.convert()?;
        let filter = selection.convert()?;
        table(run(py, |job| {
            watch(&self.0, job, |corpus| {
                words::passages(corpus, &topics.read(job)?, context, &filter)
            })
        })?)
    }

    fn mentions(
        &self,
        py: Python<'_>,
        topics: GivenTopics,
        by_area: bool,
        selection: TextSelection,
    ) -> PyResult<PyTable> {
        let topics = topics.convert()?;
        let filter = selection.convert()?;
        table(run(py, |job| {
            watch(&self.0, job, |corpus| {
                let mentions = if by_area {
                    words::mentions_by_area
                } else {
                    words::mentions
                };
                mentions(corpus, &topics.read(job)?, &filter)
            })
        })?)
    }

    fn overview(&self, py: Python<'_>) -> PyResult<PyTable> {
        self.read(py, |corpus| tables::overview(&corpus.overview()?))
    }

    fn history(&self, py: Python<'_>) -> PyResult<PyTable> {
        self.read(py, |corpus| tables::history(&corpus.history()?))
    }

    /// A row of the history, or none.
    fn last_step(&self, py: Python<'_>) -> PyResult<PyTable> {
        self.read(py, |corpus| tables::history(corpus.last_step()?.as_slice()))
    }

    /// A row of the history, or none.
    fn last_undone(&self, py: Python<'_>) -> PyResult<PyTable> {
        self.read(py, |corpus| tables::history(corpus.last_undone()?.as_slice()))
    }

    fn revision(&self, py: Python<'_>) -> PyResult<i64> {
        self.call(py, |corpus| Ok(corpus.revision()?))
    }

    fn categories(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.call(py, |corpus| Ok(corpus.categories()?))
    }

    fn ties(&self, py: Python<'_>, id: EntityId) -> PyResult<PyTable> {
        self.read(py, |corpus| tables::ties(&corpus.ties(id)?))
    }

    fn rules(&self, py: Python<'_>) -> PyResult<PyTable> {
        self.read(py, |corpus| tables::rules(&corpus.rules()?))
    }

    fn given_prefixes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.call(py, |corpus| Ok(corpus.given_prefixes()?))
    }
}
