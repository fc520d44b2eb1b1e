//! Seeds that come as a plain list of URLs.

use std::fs;

use super::study::column;
use crate::scraper::{ScrapeOptions, dry_run, seeds};
use crate::table::Input;
use crate::{Job, Result};

fn input(name: &str, text: &str) -> Input {
    Input::reader(name, std::io::Cursor::new(text.to_owned()))
}

/// Each seed, after its site's name.
fn read(text: &str) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for entry in seeds::read(input("list.txt", text), &Job::new())? {
        found.extend(entry.seeds.iter().map(|seed| format!("{} {seed}", entry.name)));
    }
    Ok(found)
}

#[test]
fn a_list_is_read_in_any_of_its_shapes() {
    let shapes = [
        "http://a.example/x\nhttp://help.b.example/\n",
        "a.example/x\nhelp.b.example\n",
        "url\nhttp://a.example/x\n\n help.b.example \nhttp://a.example/x\n",
        "Adresse\r\nhttp://a.example/x\r\nhttp://help.b.example/",
        "My list\n\nURLs\nhttp://a.example/x\nhttp://help.b.example/\n",
        "# To read\nhttp://a.example/x\n# http://c.example/\nhttp://help.b.example/\n",
        "Name,Camp,URL\nA,for,http://a.example/x\nB,against,http://help.b.example/\n",
        ",0\n0,http://a.example/x\n1,http://help.b.example/\n",
        "http://a.example/x,http://help.b.example/\n",
        "http://a.example/x http://help.b.example/\n",
    ];
    for text in shapes {
        let found = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            found,
            ["a.example http://a.example/x", "b.example http://help.b.example/"],
            "{text:?}"
        );
    }
    assert_eq!(read("a.example").unwrap(), ["a.example http://a.example/"]);
    assert_eq!(
        read("http://a.example/1,2\nb.example\nc.example\n").unwrap()[0],
        "a.example http://a.example/1,2"
    );
    assert!(
        read("http://a.example/1,2.html\n")
            .unwrap_err()
            .to_string()
            .contains("begin the file with a header")
    );
}

#[test]
fn a_table_of_sites_is_no_list() {
    for text in [
        "1,A,a.example,a.example/x\n",
        "1,A,,a.example/x\n",
        "id,name,link\n1,A,a.example/x\n",
    ] {
        assert_eq!(read(text).unwrap(), ["A http://a.example/x"], "{text:?}");
    }
}

#[test]
fn a_bad_row_is_named() {
    for bad in [
        "rules",
        "ftp://b.example/",
        "desk@b.example",
        "http://b.example/ (old)",
        "#N/A",
    ] {
        let error = read(&format!("url\nhttp://a.example/\n{bad}\nhttp://c.example/\n"))
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("list.txt, line 3: ") && error.contains("seed"),
            "{bad}: {error}"
        );
    }
    let job = Job::new();
    seeds::read(input("list.txt", "htp://a.example/\nhttp://b.example/\n"), &job).unwrap();
    assert!(job.take_warnings()[0].to_string().contains("taken for the header"));
}

#[test]
fn a_site_is_an_actor_whatever_the_order() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.txt");
    let mut urls = [
        "https://help.a.example/1",
        "https://x.com/NASA",
        "a.example/2",
        "https://ada.substack.com/p/1",
    ];
    for _ in 0..2 {
        fs::write(&path, urls.join("\n")).unwrap();
        let terms = input("terms", "terms\nspam\n");
        let plan = dry_run(Input::path(&path), terms, &ScrapeOptions::new(), &Job::new())
            .unwrap()
            .table;
        let mut ids = column(&plan, "site_id");
        assert_eq!(ids, column(&plan, "site"));
        ids.sort();
        assert_eq!(ids, ["a.example", "a.example", "ada.substack.com", "twitter.com/nasa"]);
        assert_eq!(column(&plan, "area")[0], "rules");
        urls.reverse();
    }
}

#[test]
fn a_site_keeps_to_its_actor() {
    let text = "https://help.a.example/\nhttps://x.com/NASA\nhttps://ada.substack.com/\n";
    let entries = seeds::read(input("list", text), &Job::new()).unwrap();
    let cases = [
        ("https://www.a.example/x", "https://b.example/"),
        ("https://twitter.com/nasa/status/1", "https://x.com/nasa2"),
        ("https://ada.substack.com/p/1", "https://bob.substack.com/"),
    ];
    for (entry, (inside, outside)) in entries.iter().zip(cases) {
        assert!(
            entry.scope.admits(inside) && !entry.scope.admits(outside),
            "{}",
            entry.name
        );
        assert_eq!(entry.area, "seeds");
    }
}
