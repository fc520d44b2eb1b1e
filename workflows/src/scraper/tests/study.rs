//! A data folder and a simulated web, with each step as one call.

use std::fs;
use std::path::PathBuf;

use arrow_array::cast::AsArray;
use arrow_schema::DataType;
use linkweave_crawl_core::Options;
use tempfile::TempDir;

use super::web::{Answer, HOME, Simulation, Web, absolute};
use crate::scraper::fill::fill_with;
use crate::scraper::scrape::scrape_with;
use crate::scraper::{self, FillOptions, RefineOptions, ScrapeOptions, TermSource, TextKind, study};
use crate::table::{Input, Table};
use crate::{Job, Result};

pub struct Study {
    pub web: Web,
    pub job: Job,
    /// Each area, whose name is its one term, with its seeds on the one site.
    pub areas: Vec<(&'static str, Vec<String>)>,
    folder: TempDir,
}

/// With no size cutoff and no retries.
pub fn options(crawler: Options) -> ScrapeOptions {
    ScrapeOptions::new().size_cutoff(0).crawler(crawler.retries(0))
}

impl Study {
    /// With the one area `spam`.
    pub fn new<'a>(seeds: &[&str], answers: impl IntoIterator<Item = (&'a str, Answer)>) -> Self {
        let mut web = Web::default();
        web.set(answers);
        let areas = vec![("spam", seeds.iter().map(|&seed| seed.to_owned()).collect())];
        Self {
            web,
            job: Job::new(),
            areas,
            folder: tempfile::tempdir().unwrap(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The URLs kept, in the order of their ids.
    pub fn scrape(&self) -> Vec<String> {
        column(&self.scrape_with(&options(Options::new())).unwrap(), "url")
    }

    pub fn scrape_with(&self, options: &ScrapeOptions) -> Result<Table> {
        let mut whole: Option<study::Study> = None;
        // A CSV holds one area, so the areas are read one by one.
        for (area, seeds) in &self.areas {
            let seeds: Vec<_> = seeds.iter().map(|seed| absolute(seed).to_string()).collect();
            let links = self.path(&format!("{area}.csv"));
            fs::write(
                &links,
                format!("site_id,site_name,site_url,links\n1,A,{HOME},{}\n", seeds.join(" ")),
            )
            .unwrap();
            fs::write(self.path("terms.csv"), format!("search_terms\n{area}\n")).unwrap();
            let part = study::Study::read(
                Input::path(links),
                Input::path(self.path("terms.csv")),
                options,
                &self.job,
            )?;
            match &mut whole {
                Some(whole) => {
                    whole.entries.extend(part.entries);
                    whole.terms.extend(part.terms);
                }
                None => whole = Some(part),
            }
        }
        let cancel = || self.job.progress().cancel();
        let connect = |options: &Options, _: &_| {
            Ok(Simulation {
                web: &self.web,
                settings: options.settings()?,
                cancel: &cancel,
            })
        };
        Ok(scrape_with(connect, &whole.unwrap(), &self.path("data"), options, &self.job)?.table)
    }

    /// Fills the folder, and gives the summary.
    pub fn fill(&self) -> String {
        let cancel = || self.job.progress().cancel();
        let connect = |options: &Options, _: &_| {
            Ok(Simulation {
                web: &self.web,
                settings: options.settings()?,
                cancel: &cancel,
            })
        };
        fill_with(connect, &self.path("data"), FillOptions::new(), &self.job)
            .unwrap()
            .summary
            .to_string()
    }

    pub fn extract(&self, kind: TextKind) -> Vec<String> {
        column(
            &scraper::extract(&self.path("data"), kind, &self.job).unwrap().table,
            "text",
        )
    }

    pub fn passages(&self) -> Vec<String> {
        let options = RefineOptions::new().context(0);
        column(
            &scraper::refine(&self.path("data"), TermSource::LastUsed, &options, &self.job)
                .unwrap()
                .table,
            "text",
        )
    }

    /// The URLs that `fill` would ask for.
    pub fn empties(&self) -> Vec<String> {
        let pages = scraper::survey(&self.path("data"), &self.job).unwrap();
        let reasons = column(&pages, "source").into_iter().zip(column(&pages, "reason"));
        reasons
            .filter(|(_, reason)| !reason.is_empty())
            .map(|(url, _)| url)
            .collect()
    }

    pub fn warnings(&self) -> String {
        let lines: Vec<_> = self.job.take_warnings().iter().map(ToString::to_string).collect();
        lines.join("\n")
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{text}");
        fs::write(self.path(name), text.replace(old, new)).unwrap();
    }
}

/// A column as text, where a null is empty and URLs on the home site are paths.
pub fn column(table: &Table, name: &str) -> Vec<String> {
    let texts = arrow_cast::cast(table.to_batch().unwrap().column_by_name(name).unwrap(), &DataType::Utf8).unwrap();
    texts
        .as_string::<i32>()
        .iter()
        .map(|cell| cell.unwrap_or_default().replace(HOME, ""))
        .collect()
}
