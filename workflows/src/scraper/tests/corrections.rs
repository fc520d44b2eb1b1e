//! Text that the user edited in `all_text/`.

use std::fs;

use super::study::Study;
use super::web::{Answer, page};
use crate::scraper::TextKind;

const TEXT_FILE: &str = "data/all_text/spam/A.json";

#[test]
fn corrections_by_hand_outlast_extract_and_fill_and_other_text_is_renewed() {
    let paths = ["/1", "/2"];
    let misspelt = |age| {
        paths.map(|path| {
            (
                path,
                Answer::Html(format!("<nav>Menu</nav><main>{age} spma on {path}.")),
            )
        })
    };
    for has_digests in [true, false] {
        let mut study = Study::new(&paths, misspelt("Old"));
        study.scrape();
        study.extract(TextKind::Visible);
        study.edit(TEXT_FILE, "spma on /1", "spam on /1");
        study.edit(
            TEXT_FILE,
            r#""pages":["#,
            r#""pages":[{"page_id":9,"source":"a leaflet","text":["Paper spam."]},"#,
        );
        study.edit(TEXT_FILE, r#""page_id":1,"#, r#""page_id":1,"note":"checked","#);
        if !has_digests {
            fs::remove_dir_all(study.path("data/records/text")).unwrap();
        }
        study.web.set(misspelt("New"));
        study.scrape();
        assert_eq!(
            study.extract(TextKind::Main),
            ["Menu\nOld spam on /1.", "New spma on /2."]
        );
        assert!(study.warnings().contains("1 page left as edited by hand"));

        study.passages();
        study.web.set(paths.map(|path| (path, page("Newest spam.", &[]))));
        study.fill();
        assert_eq!(study.passages(), ["Old spam on /1.", "Newest spam.", "Paper spam."]);
        assert!(fs::read_to_string(study.path(TEXT_FILE)).unwrap().contains("checked"));
    }
}

#[test]
fn text_that_an_earlier_release_extracted_is_no_correction() {
    let html = "<button aria-controls=more>More</button><p id=more hidden>No spam.</p>";
    let study = Study::new(&["/"], [("/", Answer::Html(html.into()))]);
    study.scrape();
    study.extract(TextKind::Visible);
    study.edit(TEXT_FILE, r#","No spam.\n""#, "");
    fs::remove_dir_all(study.path("data/records/text")).unwrap();
    fs::write(study.path("data/all_text/spam/.linkweave-killed.part"), "half").unwrap();
    assert_eq!(study.extract(TextKind::Visible), ["More\nNo spam."]);
    assert_eq!(fs::read_dir(study.path("data/all_text/spam")).unwrap().count(), 1);
}
