//! The fast path equals the `url` crate, `normalize` is stable, and a boundary reads back as it was written.
#![no_main]

use linkweave_lru::{Boundary, Key, KeyStem, Prefix, Rules, normalize};

/// All of a key that matching depends on.
fn stems(key: Key<'_>) -> impl PartialEq + std::fmt::Debug + use<> {
    let bytes = |stem: KeyStem<'_>| stem.opaque_bytes().to_vec();
    let tail = key.tail();
    let labels: Vec<_> = key.labels().map(bytes).collect();
    let segments: Vec<_> = tail.segments().map(|segment| bytes(segment.as_stem())).collect();
    let fragment = tail.fragment().map(|fragment| bytes(fragment.as_stem()));
    (
        key.scheme(),
        key.port(),
        labels,
        segments,
        tail.parameters(),
        fragment,
        key.is_short_link(),
    )
}

libfuzzer_sys::fuzz_target!(|url: &str| {
    for rules in [Rules::new(), Rules::new().strict(true).ignore_case(true)] {
        assert_eq!(Key::new(url, rules).map(stems), Key::parsed(url, rules).map(stems));
    }
    if let Ok(normal) = normalize(url) {
        assert_eq!(normalize(&normal).as_ref(), Ok(&normal));
    }
    let Ok(key) = Key::new(url, Rules::default()) else {
        return;
    };
    // These must not panic.
    let _ = key.original();
    let _ = key.owners();
    let _ = key.post();
    let _ = Key::live(url, Rules::default());

    let is_a_name = key
        .host()
        .split('.')
        .all(|label| label.starts_with(|c: char| c.is_ascii_alphanumeric()));
    let cuts = [Boundary::Auto, Boundary::Domain, Boundary::Path(1)].map(|boundary| boundary.cut(&key));
    for prefix in cuts.into_iter().chain(Boundary::account(&key)) {
        let _ = prefix.name();
        let text = prefix.to_string();
        if is_a_name && text.len() < 1000 {
            assert_eq!(Prefix::new(&text, Rules::default()), Ok(prefix), "{text}");
        }
    }
});
