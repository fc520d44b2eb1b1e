//! The arguments of a corpus's methods, each as `linkweave.corpus._arguments` has it.

use std::path::PathBuf;
use std::time::SystemTime;

use linkweave::corpus::{
    AddOptions, Boundary, CrawlOptions, EntityFilter, EntityId, JobChoice, JobId, LinkFilter, PageFilter, Place, Rules,
    SavedPage, Status, TagColumns, Urls, WarcOptions, category,
};
use pyo3::prelude::*;

use crate::convert::{Source, with};
use crate::error::{LinkweaveError, exception};
use crate::join::Entities;
use crate::options::Request;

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

#[derive(FromPyObject)]
pub struct Additions {
    urls: GivenUrls,
    boundary: String,
    column: Option<String>,
    tags: GivenTags,
}

impl Additions {
    pub fn convert(self) -> PyResult<(Urls, AddOptions)> {
        let urls = match self.urls {
            GivenUrls::Text(text) => Urls::Text(text),
            GivenUrls::Table(source) => Urls::Table(source.into_input()?),
        };
        let tags = match self.tags {
            GivenTags::All(true) => TagColumns::All,
            GivenTags::All(false) => TagColumns::None,
            GivenTags::Named(names) => TagColumns::Named(names),
        };
        let options = AddOptions::new().boundary(boundary(&self.boundary)?).tags(tags);
        Ok((urls, with(options, self.column.as_deref(), AddOptions::column)))
    }
}

#[derive(FromPyObject)]
pub struct EntitySelection {
    statuses: Vec<String>,
    ids: Option<Vec<EntityId>>,
    search: Option<String>,
    tags: Vec<(Option<String>, Vec<String>)>,
    untagged: Vec<Option<String>>,
    crawled: Option<bool>,
    offset: usize,
    limit: Option<usize>,
}

impl EntitySelection {
    pub fn convert(self) -> PyResult<EntityFilter> {
        let mut filter = EntityFilter::new()
            .statuses(&statuses(&self.statuses)?)
            .offset(self.offset);
        filter = with(filter, self.ids.as_deref(), EntityFilter::ids);
        filter = with(filter, self.search.as_deref(), EntityFilter::search);
        filter = with(filter, self.crawled, EntityFilter::crawled);
        filter = with(filter, self.limit, EntityFilter::limit);
        for (name, values) in self.tags {
            filter = filter.tagged(name.as_deref().and_then(category), values);
        }
        for name in self.untagged {
            filter = filter.untagged(name.as_deref().and_then(category));
        }
        Ok(filter)
    }
}

#[derive(FromPyObject)]
pub struct PageSelection {
    ids: Option<Vec<EntityId>>,
    crawled: Option<bool>,
    search: Option<String>,
    text: bool,
    html: bool,
    offset: usize,
    limit: Option<usize>,
}

impl PageSelection {
    pub fn convert(self) -> PageFilter {
        let mut filter = PageFilter::new().text(self.text).html(self.html).offset(self.offset);
        filter = with(filter, self.ids.as_deref(), PageFilter::entities);
        filter = with(filter, self.crawled, PageFilter::crawled);
        filter = with(filter, self.search.as_deref(), PageFilter::search);
        with(filter, self.limit, PageFilter::limit)
    }
}

#[derive(FromPyObject)]
pub struct LinkSelection {
    source: Option<Vec<EntityId>>,
    target: Option<Vec<EntityId>>,
    place: Option<String>,
    offset: usize,
    limit: Option<usize>,
}

impl LinkSelection {
    pub fn convert(self) -> PyResult<LinkFilter> {
        let mut filter = LinkFilter::new().offset(self.offset);
        filter = with(filter, self.source.as_deref(), LinkFilter::sources);
        filter = with(filter, self.target.as_deref(), LinkFilter::targets);
        filter = with(filter, self.place.as_deref().map(place).transpose()?, LinkFilter::place);
        Ok(with(filter, self.limit, LinkFilter::limit))
    }
}

#[derive(FromPyObject)]
pub struct CrawlRequest {
    crawler: Request,
    refresh: Option<bool>,
    text: Option<bool>,
    html: Option<bool>,
    /// Prefixes, `strict` and `ignore_case`.
    scope: Option<(Vec<String>, bool, bool)>,
}

impl CrawlRequest {
    pub fn convert(self) -> PyResult<CrawlOptions> {
        let mut options = CrawlOptions::from(self.crawler.convert()?);
        options = with(options, self.refresh, CrawlOptions::refresh);
        options = with(options, self.text, CrawlOptions::text);
        options = with(options, self.html, CrawlOptions::html);
        if let Some((prefixes, strict, ignore_case)) = self.scope {
            options = options.scope(prefixes, Rules::new().strict(strict).ignore_case(ignore_case));
        }
        Ok(options)
    }
}

#[derive(FromPyObject)]
pub struct WarcRequest<'py> {
    scope: Option<Bound<'py, Entities>>,
    ids: Option<Vec<EntityId>>,
    statuses: Option<Vec<String>>,
    text: Option<bool>,
    html: bool,
}

impl WarcRequest<'_> {
    pub fn convert(&self) -> PyResult<WarcOptions<'_>> {
        let mut options = WarcOptions::new().html(self.html);
        if let Some(entities) = &self.scope {
            options = options.scope(entities.get().0.matcher());
        }
        if let Some(names) = &self.statuses {
            options = options.statuses(&statuses(names)?);
        }
        options = with(options, self.ids.as_deref(), WarcOptions::entities);
        Ok(with(options, self.text, WarcOptions::text))
    }
}

/// A URL, and a file or else markup.
pub type GivenPage = (String, Option<PathBuf>, String);

pub fn saved_page((url, path, html): GivenPage, time: Option<SystemTime>) -> SavedPage {
    let page = match path {
        Some(path) => SavedPage::file(url, path),
        None => SavedPage::html(url, html),
    };
    with(page, time, SavedPage::at)
}

pub fn job_choice(entities: Option<Vec<EntityId>>, jobs: Option<Vec<JobId>>) -> Option<JobChoice> {
    if entities.is_none() && jobs.is_none() {
        return None;
    }
    let choice = with(JobChoice::new(), entities.as_deref(), JobChoice::entities);
    Some(with(choice, jobs.as_deref(), JobChoice::jobs))
}

pub fn boundary(name: &str) -> PyResult<Boundary> {
    name.parse()
        .map_err(|cause| LinkweaveError::new_err(format!("cannot use the boundary {name:?}: {cause}")))
}

pub fn statuses(names: &[String]) -> PyResult<Vec<Status>> {
    names
        .iter()
        .map(|name| name.parse::<Status>().map_err(|error| exception(error.into())))
        .collect()
}

/// For `links=`, where `all` is no place in particular.
pub fn link_place(name: &str) -> PyResult<Option<Place>> {
    if name.trim().eq_ignore_ascii_case("all") {
        return Ok(None);
    }
    let unknown = |_| {
        LinkweaveError::new_err(format!(
            r#"links must be "all", "content" or "navigation", not {name:?}"#
        ))
    };
    place(name).map(Some).map_err(unknown)
}

fn place(name: &str) -> PyResult<Place> {
    let known = [Place::Content, Place::Navigation]
        .into_iter()
        .find(|place| place.name().eq_ignore_ascii_case(name.trim()));
    known.ok_or_else(|| LinkweaveError::new_err(format!(r#"place must be "content" or "navigation", not {name:?}"#)))
}
