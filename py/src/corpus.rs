use std::path::PathBuf;

use linkweave::Job;
use linkweave::corpus::{self, AddOptions, Change, Filter, Id, Markup, Status, TagColumns, Urls};
use linkweave::lru::Boundary;
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::convert::{Source, table};
use crate::crawl::Request;
use crate::error::{LinkweaveError, exception};
use crate::network::Network;
use crate::run::{run, run_until_interrupted};

/// A change's summary, and how many entities it touched.
type Said = (String, usize);

#[derive(FromPyObject)]
enum GivenUrls {
    Text(String),
    Table(Source),
}

#[derive(FromPyObject)]
enum GivenTags {
    All(bool),
    Named(Vec<String>),
}

/// `linkweave.corpus._arguments.Additions`.
#[derive(FromPyObject)]
struct Additions {
    urls: GivenUrls,
    boundary: String,
    column: Option<String>,
    tags: GivenTags,
}

/// `linkweave.corpus._arguments.Selection`.
#[derive(FromPyObject)]
struct Selection {
    statuses: Vec<String>,
    ids: Option<Vec<Id>>,
    search: Option<String>,
    tags: Vec<(Option<String>, Vec<String>)>,
    untagged: Vec<Option<String>>,
    crawled: Option<bool>,
}

impl Additions {
    fn convert(self) -> PyResult<(Urls, AddOptions)> {
        let urls = match self.urls {
            GivenUrls::Text(text) => Urls::Text(text),
            GivenUrls::Table(source) => Urls::Table(source.into_input()?),
        };
        let tags = match self.tags {
            GivenTags::All(true) => TagColumns::All,
            GivenTags::All(false) => TagColumns::None,
            GivenTags::Named(names) => TagColumns::Named(names),
        };
        Ok((urls, AddOptions { boundary: boundary(&self.boundary)?, column: self.column, tags }))
    }
}

fn boundary(name: &str) -> PyResult<Boundary> {
    name.parse().map_err(|cause| LinkweaveError::new_err(format!("cannot use the boundary {name:?}: {cause}")))
}

fn statuses(names: &[String]) -> PyResult<Vec<Status>> {
    names.iter().map(|name| name.parse().map_err(exception)).collect()
}

fn edit(py: Python<'_>, work: impl FnOnce(&Job) -> linkweave::Result<Change> + Send) -> PyResult<Said> {
    run(py, work).map(|change| (change.summary, change.entities))
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Runs(corpus::Runs);

#[pymethods]
impl Runs {
    fn jobs(&self) -> Vec<i64> {
        self.0.jobs()
    }
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Corpus(corpus::Corpus);

#[pymethods]
impl Corpus {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, |job| {
            let corpus = corpus::Corpus::open(&path)?;
            corpus.warn_of_shared_prefixes(job);
            Ok(Self(corpus))
        })
    }

    /// Gives the warnings.
    fn close(&self, py: Python<'_>) -> Vec<String> {
        let job = Job::new();
        py.detach(|| self.0.close());
        self.0.warn_if_unsaved(&job);
        job.take_warnings()
    }

    #[staticmethod]
    fn boundaries_along(url: &str) -> Vec<String> {
        corpus::Corpus::boundaries_along(url)
    }

    fn propose(&self, py: Python<'_>, additions: Additions) -> PyResult<PyTable> {
        let (urls, options) = additions.convert()?;
        table(run(py, |job| self.0.propose(urls, &options, job))?)
    }

    fn add(&self, py: Python<'_>, additions: Additions) -> PyResult<(Vec<Option<Id>>, String)> {
        let (urls, options) = additions.convert()?;
        run(py, |job| self.0.add(urls, &options, job)).map(|(ids, change)| (ids, change.summary))
    }

    fn set_status(&self, py: Python<'_>, ids: Vec<Id>, status: &str) -> PyResult<Said> {
        edit(py, |job| self.0.set_status(&ids, status.parse()?, job))
    }

    fn rename(&self, py: Python<'_>, id: Id, name: &str) -> PyResult<Said> {
        edit(py, |job| self.0.rename(id, name, job))
    }

    fn merge(&self, py: Python<'_>, ids: Vec<Id>, into: Id) -> PyResult<Said> {
        edit(py, |job| self.0.merge(&ids, into, job))
    }

    fn add_prefix(&self, py: Python<'_>, id: Id, prefix: &str) -> PyResult<Said> {
        edit(py, |job| self.0.add_prefix(id, prefix, job))
    }

    fn move_prefix(&self, py: Python<'_>, old: &str, new: &str) -> PyResult<Said> {
        edit(py, |job| self.0.move_prefix(old, new, job))
    }

    fn remove_prefix(&self, py: Python<'_>, prefix: &str) -> PyResult<Said> {
        edit(py, |job| self.0.remove_prefix(prefix, job))
    }

    fn add_start_page(&self, py: Python<'_>, id: Id, url: &str) -> PyResult<Said> {
        edit(py, |job| self.0.add_start_page(id, url, job))
    }

    fn remove_start_page(&self, py: Python<'_>, id: Id, url: &str) -> PyResult<Said> {
        edit(py, |job| self.0.remove_start_page(id, url, job))
    }

    fn set_rule(&self, py: Python<'_>, prefix: &str, rule: Option<&str>) -> PyResult<Said> {
        let rule = rule.map(boundary).transpose()?;
        edit(py, |job| self.0.set_rule(prefix, rule, job))
    }

    fn tag(&self, py: Python<'_>, ids: Vec<Id>, values: Vec<String>, category: Option<&str>) -> PyResult<Said> {
        edit(py, |job| self.0.tag(&ids, &values, category, job))
    }

    fn untag(&self, py: Python<'_>, ids: Vec<Id>, values: Vec<String>, category: Option<&str>) -> PyResult<Said> {
        edit(py, |job| self.0.untag(&ids, &values, category, job))
    }

    fn recode(
        &self,
        py: Python<'_>,
        category: &str,
        into: &str,
        mapping: Vec<(String, String)>,
        default: Option<&str>,
    ) -> PyResult<Said> {
        edit(py, |job| self.0.recode(category, into, &mapping, default, job))
    }

    fn tag_by_tld(&self, py: Python<'_>, ids: Option<Vec<Id>>, category: &str) -> PyResult<Said> {
        edit(py, |job| self.0.tag_by_tld(ids.as_deref(), category, job))
    }

    fn set_tags(
        &self,
        py: Python<'_>,
        codes: Source,
        id: Option<&str>,
        columns: Option<Vec<String>>,
    ) -> PyResult<Said> {
        let input = codes.into_input()?;
        edit(py, |job| self.0.set_tags(input, id, columns.as_deref(), job))
    }

    fn undo(&self, py: Python<'_>, jobs: Option<Vec<i64>>) -> PyResult<Said> {
        edit(py, |job| jobs.map_or_else(|| self.0.undo(job), |jobs| self.0.undo_jobs(&jobs, job)))
    }

    /// Each page is a URL, and a file or else markup.
    fn add_pages(&self, py: Python<'_>, pages: Vec<(String, Option<PathBuf>, String)>) -> PyResult<Said> {
        let pages = pages.into_iter().map(|(url, path, html)| (url, path.map_or(Markup::Text(html), Markup::File)));
        edit(py, |job| self.0.add_pages(pages, job))
    }

    fn import_hyphe(&self, py: Python<'_>, entities: Source, network: Option<PathBuf>) -> PyResult<(PyTable, String)> {
        let input = entities.into_input()?;
        let (ids, change) = run(py, |job| self.0.import_hyphe(input, network.as_deref(), job))?;
        Ok((table(ids)?, change.summary))
    }

    fn export(&self, py: Python<'_>, path: PathBuf, chosen: Vec<String>) -> PyResult<String> {
        let chosen = statuses(&chosen)?;
        run(py, |job| self.0.export(&path, &chosen, job))
    }

    fn check(&self, py: Python<'_>, ids: Option<Vec<Id>>, request: Request) -> PyResult<PyTable> {
        let request = request.convert()?;
        table(run(py, |job| self.0.check(ids.as_deref(), &request, job))?)
    }

    fn crawl(&self, py: Python<'_>, ids: Option<Vec<Id>>, request: Request) -> PyResult<Runs> {
        let request = request.convert()?;
        run(py, |job| self.0.crawl(ids.as_deref(), &request, job)).map(Runs)
    }

    fn retry(&self, py: Python<'_>, ids: Option<Vec<Id>>, jobs: Option<Vec<i64>>, request: Request) -> PyResult<Runs> {
        let request = request.convert()?;
        run(py, |job| self.0.retry(ids.as_deref(), jobs.as_deref(), &request, job)).map(Runs)
    }

    fn wait(&self, py: Python<'_>, runs: Option<&Runs>) -> PyResult<String> {
        run_until_interrupted(py, |job| self.0.wait(runs.map(|runs| &runs.0), job))
    }

    fn cancel(&self, py: Python<'_>, ids: Option<Vec<Id>>, jobs: Option<Vec<i64>>) -> PyResult<usize> {
        run(py, |_| self.0.cancel(ids.as_deref(), jobs.as_deref()))
    }

    fn jobs(&self, py: Python<'_>, jobs: Option<Vec<i64>>) -> PyResult<PyTable> {
        table(run(py, |_| self.0.jobs(jobs.as_deref()))?)
    }

    /// The table, and in words what the statuses hid.
    fn entities(&self, py: Python<'_>, selection: Selection) -> PyResult<(PyTable, String)> {
        let Selection { ids, search, tags, untagged, crawled, .. } = selection;
        let filter = Filter { statuses: statuses(&selection.statuses)?, ids, search, tags, untagged, crawled };
        let listed = run(py, |_| self.0.entities(&filter))?;
        Ok((table(listed.table)?, listed.hidden))
    }

    fn entity_of(&self, py: Python<'_>, urls: Vec<String>) -> PyResult<Vec<Option<Id>>> {
        run(py, |_| self.0.entities_of(urls.iter().map(String::as_str)))
    }

    fn pages(&self, py: Python<'_>, ids: Option<Vec<Id>>) -> PyResult<PyTable> {
        table(run(py, |job| self.0.pages(ids.as_deref(), job))?)
    }

    fn links(&self, py: Python<'_>, source: Option<Vec<Id>>, target: Option<Vec<Id>>) -> PyResult<PyTable> {
        table(run(py, |job| self.0.links(source.as_deref(), target.as_deref(), job))?)
    }

    fn graph(&self, py: Python<'_>, chosen: Vec<String>) -> PyResult<Network> {
        let chosen = statuses(&chosen)?;
        run(py, |job| self.0.graph(&chosen, job)).map(Network)
    }

    fn page_graph(&self, py: Python<'_>, ids: Vec<Id>) -> PyResult<Network> {
        run(py, |_| self.0.page_graph(&ids)).map(Network)
    }

    fn overview(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |_| self.0.overview())?)
    }

    fn history(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |_| self.0.history())?)
    }

    fn rules(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |_| self.0.rules())?)
    }

    fn given_prefixes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, |_| self.0.given_prefixes())
    }
}
