//! Which private addresses the scraper reaches. Its other tests need no socket, and are beside its code.
#![cfg(feature = "scraper")]

mod common;

use std::fs;

use common::{Reply, Site, options, warnings};
use linkweave::Job;
use linkweave::scraper::{self, FillOptions, ScrapeOptions};
use linkweave::table::Input;

#[test]
fn fill_reaches_a_private_seed_only_while_the_folder_s_seal_fits() {
    let site = Site::new(|path| Reply::Status(if path == "/robots.txt" { 404 } else { 500 }));
    let job = Job::new();
    let folder = tempfile::tempdir().unwrap();
    let [seeds, terms, data] = ["spam.csv", "terms.csv", "data"].map(|name| folder.path().join(name));
    fs::write(
        &seeds,
        format!("site_id,site_name,site_url,link0\n1,A,{0},{0}/rules\n", site.url),
    )
    .unwrap();
    fs::write(&terms, "search_terms\nspam\n").unwrap();
    let fill = || scraper::fill(&data, FillOptions::new().crawler(options()), &job).unwrap();

    let how = ScrapeOptions::new().crawler(options());
    scraper::scrape(Input::path(seeds), Input::path(terms), &data, &how, &job).unwrap();
    fill();
    assert_eq!(site.take_asked(), ["/rules", "/rules"]);

    let record = fs::read_dir(data.join("records"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let record = record
        .filter(|path| path.is_file() && !path.ends_with("steps.json"))
        .last()
        .unwrap();
    fs::write(
        &record,
        fs::read_to_string(&record)
            .unwrap()
            .replace(r#""robots":true"#, r#""robots":false"#),
    )
    .unwrap();
    fill();
    assert!(site.take_asked().is_empty());
    assert!(warnings(&job).contains("is not used (robots)"));
}
