//! What the scraper keeps when pages fail or the user edits its files.
#![cfg(feature = "scraper")]

mod common;

use std::fs;
use std::path::PathBuf;

use common::{Reply, Site, column, leaf, page, request};
use linkweave::Job;
use linkweave::scraper::{self, FillOptions, RefineOptions, ScrapeOptions, TermSource};
use linkweave::table::Input;
use tempfile::TempDir;

struct Study {
    job: Job,
    folder: TempDir,
}

impl Study {
    fn scraped(site: &Site, seeds: &[&str]) -> Self {
        let study = Self { job: Job::new(), folder: tempfile::tempdir().unwrap() };
        let seeds: Vec<_> = seeds.iter().map(|path| format!("{}{path}", site.url)).collect();
        let row = format!("site_id,site_name,site_url,link0,link1\n1,A,{},{}\n", site.url, seeds.join(","));
        fs::write(study.path("spam.csv"), row).unwrap();
        fs::write(study.path("terms.csv"), "search_terms\nspam\n").unwrap();
        study.scrape();
        study
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn scrape(&self) {
        let [seeds, terms] = ["spam.csv", "terms.csv"].map(|name| Input::path(self.path(name)));
        let options = ScrapeOptions { request: request(r#""size_cutoff": 0"#), parallel: None };
        scraper::scrape(seeds, terms, &self.path("data"), &options, &self.job).unwrap();
    }

    fn extract(&self, main: bool) -> Vec<String> {
        column(&scraper::extract(&self.path("data"), main, &self.job).unwrap().table, "text")
    }

    fn passages(&self) -> Vec<String> {
        let options = RefineOptions { context: 0, exceptions: None };
        column(&scraper::refine(&self.path("data"), TermSource::LastUsed, &options, &self.job).unwrap().table, "text")
    }

    fn fill(&self) {
        let options = FillOptions { request: request(""), ..FillOptions::default() };
        scraper::fill(&self.path("data"), options, &self.job).unwrap();
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{text}");
        fs::write(self.path(name), text.replace(old, new)).unwrap();
    }
}

const TEXT_FILE: &str = "data/all_text/spam/A.json";

#[test]
fn corrections_by_hand_outlast_extract_and_fill_and_other_text_is_renewed() {
    for has_digests in [true, false] {
        let site = Site::new(|path| Reply::Html(format!("<nav>Menu</nav><main>Old spma on {path}.</main>")));
        let study = Study::scraped(&site, &["/1", "/2"]);
        study.extract(false);
        study.edit(TEXT_FILE, "spma on /1", "spam on /1");
        study.edit(TEXT_FILE, r#""pages":["#, r#""pages":[{"page_id":9,"source":"a leaflet","text":["Paper spam."]},"#);
        study.edit(TEXT_FILE, r#""page_id":1,"#, r#""page_id":1,"note":"checked","#);
        if !has_digests {
            fs::remove_dir_all(study.path("data/records/text")).unwrap();
        }
        site.change(|path| Reply::Html(format!("<nav>Menu</nav><main>New spma on {path}.</main>")));
        study.scrape();
        assert_eq!(study.extract(true), ["Menu\nOld spam on /1.", "New spma on /2."]);
        assert!(study.job.take_warnings().concat().contains("1 page left as edited by hand"));

        study.passages();
        site.change(|_| leaf("Newest spam."));
        study.fill();
        assert_eq!(study.passages(), ["Old spam on /1.", "Newest spam.", "Paper spam."]);
        assert!(fs::read_to_string(study.path(TEXT_FILE)).unwrap().contains("checked"));
    }
}

#[test]
fn fill_follows_the_links_of_a_seed_whose_robots_txt_had_failed() {
    let site = Site::new(|_| Reply::Status(503));
    let study = Study::scraped(&site, &["/"]);
    site.change(|path| match path {
        "/" => page("Home spam.", ["/1", "/other"]),
        "/1" => page("First spam.", ["/", "/2"]),
        "/2" => page("Second spam.", ["/3"]),
        "/3" => leaf("Spam that is too far."),
        _ => page("Nothing.", ["/4"]),
    });
    study.fill();
    assert_eq!(study.passages(), ["Home spam.", "First spam.", "Second spam."]);
    assert_eq!(site.take_asked().len(), 4);
}

#[test]
fn a_wall_that_has_a_term_displaces_no_copy() {
    let site = Site::new(|_| leaf("We remove spam."));
    let study = Study::scraped(&site, &["/rules"]);
    site.change(|path| match path {
        "/rules" => Reply::Redirect(302, "/login".into()),
        _ => leaf("We ask who you are so as to keep spam out of this community."),
    });
    study.scrape();
    assert_eq!(study.extract(false), ["We remove spam."]);
}

#[test]
fn an_older_record_keeps_its_links_when_a_tracker_becomes_known() {
    let site = Site::new(|path| match path {
        "/moved" => Reply::Redirect(301, "/rules?old=1".into()),
        _ if path.starts_with("/rules") => leaf("No spam."),
        _ => page("More spam.", ["/rules?s_cid=1"]),
    });
    let study = Study::scraped(&site, &["/moved", "/more"]);
    let record = fs::read_dir(study.path("data/records")).unwrap().next().unwrap().unwrap().path();
    study.edit(record.to_str().unwrap(), "old=1", "s_cid=1");
    let network = scraper::graph(&study.path("data"), None, &study.job).unwrap();
    assert_eq!(network.graph().link_count(), 1);
}

#[test]
fn a_folder_whose_seal_does_not_fit_leads_to_no_private_address() {
    let site = Site::new(|_| Reply::Status(500));
    let study = Study::scraped(&site, &["/rules"]);
    let records = fs::read_dir(study.path("data/records")).unwrap().next().unwrap().unwrap().path();
    study.edit(records.to_str().unwrap(), r#""robots":true"#, r#""robots":false"#);
    site.take_asked();
    study.fill();
    assert!(site.take_asked().is_empty());
    assert!(study.job.take_warnings().concat().contains("is not used (robots)"));
}

#[test]
fn text_that_an_earlier_release_extracted_is_no_correction() {
    let html = "<button aria-controls=more>More</button><p id=more hidden>No spam.</p>";
    let study = Study::scraped(&Site::new(|_| Reply::Html(html.into())), &["/"]);
    study.extract(false);
    study.edit(TEXT_FILE, r#","No spam.\n""#, "");
    fs::remove_dir_all(study.path("data/records/text")).unwrap();
    fs::write(study.path("data/all_text/spam/.linkweave-killed.part"), "half").unwrap();
    assert_eq!(study.extract(false), ["More\nNo spam."]);
    assert_eq!(fs::read_dir(study.path("data/all_text/spam")).unwrap().count(), 1);
}

#[test]
fn pages_sent_to_a_portal_stay_on_the_list_until_fill_gets_them() {
    let site = Site::new(|path| match path {
        "/" => page("Home spam.", ["/1", "/2", "/3"]),
        "/robots.txt" => Reply::Status(404),
        _ => Reply::Redirect(302, "http://portal.example/start".into()),
    });
    let study = Study::scraped(&site, &["/"]);
    assert!(study.job.take_warnings().concat().contains("incomplete: 3 linked pages"));
    study.fill();
    site.change(|_| Reply::Html("User-agent: *\nDisallow: /".into()));
    study.fill();
    site.change(|_| leaf("More spam."));
    study.fill();
    assert_eq!(study.passages().len(), 4);
}
