//! Terms and queries, in the scripts that people write.
#![cfg(feature = "passages")]

use linkweave_pages::{Query, Terms, plain_words, word_endings};

fn is_found_in(term: &str, text: &str) -> bool {
    !Terms::new([term], &[]).unwrap().found_in(text).is_empty()
}

#[test]
fn terms_match_as_each_script_is_written() {
    for (term, found, not_found) in [
        (
            "كراهية",
            &[
                "خطاب الكراهية",
                "والكراهية",
                "للكراهية",
                "بالكراهيه",
                "الكَرَاهِيَة",
                "الكراهـــية",
            ][..],
            &["مكراهية"][..],
        ),
        ("الكراهية", &["وللكراهية", "بالكراهية"], &["كراهية"]),
        ("خطاب كراهية", &["لخطاب الكراهية"], &["خطاب عن كراهية"]),
        ("إرهاب", &["الارهاب", "للإرهاب"], &[]),
        ("سد", &["السد", "بالسد"], &["فسد", "أسد"]),
        ("کودک", &["كودكان"], &[]),
        ("הטרדה", &["בהטרדה", "וההטרדה", "כשהטרדה", "הַטְרָדָה"], &["אהטרדה"]),
        ("אלים", &["אלימות", "לאלימות"], &["ישראלים"]),
        ("דברי שטנה", &["ודברי השטנה"], &[]),
        ("ጥላቻ", &["የጥላቻ ንግግር"], &[]),
        ("μίσος", &["ΜΙΣΟΣ", "Μίσος"], &["ήμισος"]),
        ("ΠΑΡΕΝΟΧΛΗΣ", &["παρενόχληση", "παρενοχλήσεις"], &[]),
        (
            "égalité",
            &["EGALITE", "l'Egalité", "ÉGALITE", "e\u{301}galite\u{301}"],
            &["egalite", "LEGALITE"],
        ),
        ("côte", &["COTE"], &["cote", "côté"]),
        ("año", &["AÑO"], &["ANO", "ano"]),
        ("schön", &["SCHÖN"], &["SCHON"]),
        ("cafe", &["Cafes"], &["café"]),
        ("ёлка", &["Елка", "ёлка"], &[]),
        ("мои", &["мои́"], &["мой"]),
        ("știri", &["ŞTIRI"], &[]),
        ("istismar", &["İSTİSMAR"], &[]),
        ("coeur", &["Cœur", "CŒUR"], &[]),
        ("straße", &["STRASSE"], &[]),
        ("仇恨", &["禁止仇恨言论"], &[]),
    ] {
        for text in found {
            assert!(is_found_in(term, text), "{term} in {text}");
        }
        for text in not_found {
            assert!(!is_found_in(term, text), "{term} not in {text}");
        }
    }
}

#[test]
fn an_exception_holds_after_an_attached_word_and_in_capitals() {
    let terms = Terms::new(
        ["كراهية", "état"],
        &["كراهية الذات".to_owned(), "états-unis".to_owned()],
    )
    .unwrap();
    assert!(terms.found_in("وكراهية الذات aux Etats-Unis").is_empty());
    assert_eq!(terms.found_in("وكراهية الناس de l'ETAT"), [0, 1]);
}

#[test]
fn the_phrases_of_a_term_miss_no_text_that_has_it() {
    let pieces: Vec<_> =
        "a|b|É|é|E|ß|1|9| | |-|'|’|.|大|ก|ิ|한|ال|ب|سدد|ה|אלם|ά|Σ|™|½|ﬁ|\u{301}|\u{ad}|\u{a0}|İ|й|क|ि|٣"
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(0);
    let mut hits = 0;
    for _ in 0..400 {
        let text: Vec<_> = (0..8).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let start = random.usize(..6);
        let terms = Terms::new([text[start..start + random.usize(1..=3)].concat()], &[]).unwrap();
        let text = text.concat();
        let Some(phrases) = terms.phrases().filter(|_| !terms.found_in(&text).is_empty()) else {
            continue;
        };
        let words = plain_words(&text);
        let endings = word_endings(&words);
        let is_found = phrases.iter().any(|phrase| {
            let first = phrase.words().split(' ').next().unwrap();
            phrase.count_in(&words) > 0 || endings.split(' ').any(|ending| ending.starts_with(first))
        });
        assert!(is_found, "{:?} in {text:?}", terms.list());
        hits += 1;
    }
    assert!(hits > 150);
}

#[test]
fn a_query_is_blind_to_case_and_accents_and_never_an_error() {
    let text = "Łódź's co-op: DÉMOLITION or not, and the dam removal. 拆除大坝 댐을 والسدود Œuvre";
    for (query, hits) in [
        ("demolition", 1),
        ("lodz oeuvre", 2),
        ("da", 0),
        ("da*", 1),
        ("“dam removal”", 1),
        ("\"removal dam\"", 0),
        ("\"dam remov\"*", 1),
        ("\"the dam", 1),
        ("co-op", 1),
        ("dam AND removal", 2),
        ("OR", 1),
        ("dam NOT", 2),
        ("dam NOT removal", 1),
        ("title:dam", 0),
        ("(dam) ^removal", 2),
        ("大坝", 1),
        ("댐", 1),
        ("سدود", 1),
        ("\" * - ( \0", 0),
    ] {
        assert_eq!(Query::new(query).hits_in(text), hits, "{query}");
    }
}

#[test]
fn a_snippet_has_the_hit_and_whole_words() {
    for (filler, hit) in [
        ("some words here, ", "Dam"),
        ("déjà l'été… ", "DÁM"),
        ("河水很长", "大坝"),
    ] {
        let block = format!("{}{hit} {}", filler.repeat(50), filler.repeat(50));
        let snippet = Query::new("dam OR 大坝").snippet(["Dam", &block]).unwrap();
        assert!(snippet.contains(hit) && snippet.chars().count() <= 202, "{snippet}");
        assert!(block.contains(snippet.trim_matches('…')) && snippet.starts_with('…') && snippet.ends_with('…'));
    }
    let snippet = Query::new("dam fish").snippet(["The dam.", "Fish pass the dam."]);
    assert_eq!(snippet.as_deref(), Some("Fish pass the dam."));
}

#[test]
fn parentheses_keep_their_meaning_or_are_reported() {
    for (query, plain) in [
        ("salmon NOT (jobs OR removal)", "salmon -jobs -removal"),
        ("salmon NOT(jobs OR removal) fish", "salmon -jobs -removal fish"),
        (r#"-("dam removal" OR job*) salmon"#, r#"salmon -"dam removal" -job*"#),
        ("(dam OR weir) AND (fish* OR salmon)", "dam OR weir fish* OR salmon"),
        ("((dam OR weir) OR barrage)", "dam OR weir OR barrage"),
        ("dam (river removal)", "dam river removal"),
        ("dam) (river", "dam river"),
        ("(re)construction OR dam", "re-construction OR dam"),
        ("dam -(re)moval", "dam -re-moval"),
        ("dam NOT ((re)moval OR weir)", "dam -re-moval -weir"),
        ("NOT (river OR fish) dam", "dam -river -fish"),
        ("(ant)OR(bee)", "ant OR bee"),
        (r#"("ant")NOT("bee")"#, "ant -bee"),
        ("ant AND NOT bee", "ant -bee"),
        ("NOT beaver dam", "dam -beaver"),
        ("dam(s) OR weir", r#""dam s" OR weir"#),
    ] {
        assert_eq!(Query::new(query), Query::new(plain), "{query}");
    }
    for query in [
        "(a b) OR (c d)",
        "a OR (b AND c)",
        "a NOT (b c)",
        "a -(b -c)",
        "a OR -(b OR c)",
        "a OR (b OR -c)",
        "a NOT b OR c",
        "a OR NOT b",
        "a OR -b",
        "-a OR b",
        "a OR NOT (b OR c)",
        "a NOT -b",
        "a NOT -(b OR c)",
        "a NOT NOT b",
        "a NOT NOT (b OR c)",
        "a NOT OR b",
    ] {
        assert!(Query::new(query).is_unsupported(), "{query}");
    }
}
