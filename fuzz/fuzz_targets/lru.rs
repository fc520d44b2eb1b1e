//! An LRU that reads gives a URL whose own LRU gives that URL again.
#![no_main]

use linkweave_lru::Lru;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(Ok(url)) = text.parse::<Lru>().map(|lru| lru.to_url()) else {
        return;
    };
    let Ok(lru) = Lru::from_url(&url) else { return };
    let again = lru
        .as_str()
        .parse::<Lru>()
        .and_then(|lru| lru.to_url())
        .and_then(|url| Lru::from_url(&url));
    assert_eq!(again, Ok(lru), "{url}");
});
