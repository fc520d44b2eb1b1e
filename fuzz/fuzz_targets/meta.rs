//! Any `meta.xml` gives links or an error, and the same links when the archive is read in parts.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use linkweave_linkgraph::dwca::{Archive, IdLink, LinkOptions, Part};
use linkweave_linkgraph::{Error, Progress};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn links(archive: &Archive, parts: impl Iterator<Item = Option<Part>>) -> Option<Vec<String>> {
    let mut links = Vec::new();
    for part in parts {
        let emit = |link: IdLink<'_>| {
            links.push(format!("{link:?}"));
            Ok::<_, Error>(())
        };
        archive
            .links_of(part, &LinkOptions::new().qualify_ids(true), &Progress::new(), emit)
            .ok()?;
    }
    Some(links)
}

libfuzzer_sys::fuzz_target!(|descriptor: &[u8]| {
    fs::write(
        FOLDER.path().join("occurrence.txt"),
        "id\ta\tb\n1\tx\ty\n\tx\t\"z\r\n\n\tx\tu | v\n2\t\t1,2",
    )
    .unwrap();
    fs::write(FOLDER.path().join("meta.xml"), descriptor).unwrap();
    let Ok(archive) = Archive::open(FOLDER.path()) else {
        return;
    };
    if let (Some(whole), Ok(Some(parts))) = (links(&archive, [None].into_iter()), archive.parts(3))
        && let Some(in_parts) = links(&archive, parts.into_iter().map(Some))
    {
        assert_eq!(in_parts, whole);
    }
});
