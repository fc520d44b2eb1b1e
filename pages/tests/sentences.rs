//! Where sentences end. In each case, `|` marks the ends.
#![cfg(feature = "passages")]

use linkweave_pages::sentences;

fn check(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (code, marked) in cases {
        let block = marked.replace('|', " ");
        let found = sentences(&block, code.parse().unwrap()).join("|");
        if found != *marked {
            wrong.push(format!("{code}: {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_ordinal_ends_no_sentence() {
    check(&[
        (
            "de",
            "Die Regel gilt ab dem 3. Juni für alle.|Das war schon der 17. Versuch mit dieser Regel.",
        ),
        (
            "de",
            "Zu ihrem 100. Jubiläum kam der 1. FC Köln.|Er spielte am 1. und 2. Turniertag.",
        ),
        ("de", "Sie tagt vom 3.–5. März.|Im XIX. Jahrhundert war das anders."),
        ("de", "Es gilt ab dem 3.\u{a0}Parteitag.|Stand: 3. 6. 2024."),
        ("da", "Reglen gælder fra den 3. juni.|Det skete under 2. Verdenskrig."),
        ("nb", "Loven gjelder fra 17. mai.|Hun vant den 5. Birkebeineren."),
        ("fi", "Sääntö tulee voimaan 3. kesäkuuta.|Se oli 17. yritys."),
        (
            "cs",
            "Platí od 3. června.|Byl na 5. Mezinárodním festivalu dne 3. 6. 2024 v Brně.",
        ),
        ("sk", "Platí od 3. júna.|Bol na 5. Bratislavskom festivale."),
        ("pl", "To była 17. próba.|Grał na 5. Festiwalu Chopinowskim."),
        (
            "hu",
            "A szabály 2024. június 3. óta él.|Ez a 17. Budapesti Fesztivál.|Kelt 2024. 06. 03. napján.",
        ),
        (
            "hr",
            "Vrijedi od 3. lipnja 2024. godine.|Bio je na 5. Zagrebačkom festivalu.",
        ),
        ("sl", "Velja od 3. junija.|Bil je na 5. Ljubljanskem festivalu."),
        (
            "sr",
            "Важи од 3. јуна 2024. године.|Био је на 5. Београдском фестивалу.",
        ),
        ("et", "Reegel kehtib 3. juunist.|See oli 2024. aastal."),
        (
            "lv",
            "Noteikums ir spēkā no 2024. gada 3. jūnija.|Tas bija 17. mēģinājums.",
        ),
        (
            "tr",
            "Bu yıl 5. Uluslararası Film Festivali yapıldı.|Köprü 2. Dünya Savaşı'nda yıkıldı.",
        ),
        ("tr", "Şehri 1453 yılında II. Mehmet aldı.|Bu 17. deneme oldu."),
    ]);
}

#[test]
fn a_sentence_may_end_in_a_number() {
    check(&[
        ("de", "Das Gesetz kam 2020.|Firmen klagten dagegen."),
        ("de", "Die Zahl stieg auf 17.|Experten warnen."),
        ("de", "Ich nehme die 17.|Sie fährt zum Bahnhof."),
        ("de", "Es steht in Artikel 5.|Verstöße werden bestraft."),
        ("cs", "Stalo se to v roce 2020.|Vláda mlčela."),
        ("cs", "Počet stoupl z 10 na 17.|Vláda mlčela."),
        ("hr", "To je bilo u 2024.|Vlada je šutjela."),
        ("fi", "Heitä oli 17.|Hallitus vaikeni."),
        ("tr", "Ayrıntılar için bakınız madde 5.|Kurallar açıktır."),
        ("en", "I am 17.|Peter is 18.|August was hot.|She is 19.|Jan is older."),
    ]);
}

#[test]
fn ordinals_are_found_where_the_language_is_not() {
    check(&[
        ("en", "Das war schon der 17. Versuch mit dieser Regel.|Sie gilt."),
        ("en", "Gilt ab 3. Juni.|Endet am 4. August."),
        ("nl", "Wir sind zum 3. Treffen nicht gekommen."),
        ("en", "Platí od 3. června.|Sääntö alkaa 3. kesäkuuta."),
    ]);
}

#[test]
fn an_ordinal_or_a_reference_is_no_item_of_a_list() {
    check(&[
        ("de", "1. Mai und 2. Juni sind frei."),
        ("de", "1. Wir prüfen am 2. Werktag.|2. Wir antworten."),
        ("cs", "1. 2. 2024 začala platit."),
        ("tr", "1. Spam yasaktır|2. Hakaret yasaktır"),
        ("en", "1. Look at Fig. 2.|Then stop.|2. Go on."),
    ]);
}

#[test]
fn a_citation_ends_no_sentence() {
    check(&[
        (
            "en",
            "Lee et al. [2004] found that spam was rising.|It has since fallen.",
        ),
        (
            "en",
            "Lee et al. (2004) found it.|So did Kim et al. [3, 4], and Ito et al. (in press) agree.",
        ),
        (
            "en",
            "It is known (Lee et al. 2004).|It was shown by Lee et al. (2004).|We agree.",
        ),
        ("en", "It rose, cf. [3] and e.g. [4].|It fell, cf. [5].|We agree."),
        (
            "en",
            "See Fig. 3 and pp. 4-6 of Vol. II.|Art. 5 and Regulation No. 7 apply.|So do Eq. (2) and Fig. S1.",
        ),
        (
            "de",
            "Nach Art. 5 Abs. 2 gilt das, vgl. [3] und Abb. 4.|Lee et al. [2004] sehen es anders.",
        ),
        ("fr", "Selon Lee et al. [2004], le spam augmente.|Voir l'annexe, p. 4."),
        ("hu", "Lee et al. (2004) szerint nő."),
    ]);
}

#[test]
fn a_note_stays_with_the_sentence_that_it_ends() {
    check(&[
        ("en", "It rose.[3]|Then it fell."),
        ("en", "It rose. [3]|Then it fell."),
        ("en", "It was shown by Lee et al.[3]|Then it fell."),
    ]);
}

#[test]
fn any_text_comes_back_whole() {
    let pieces = [
        "3.", "al.", "der", "[", "]", "(", ")", "é", "Fig.", " ", " ", "\u{a0}", "。", "1.", "2.", "Ü", ".",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let block: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let found = sentences(&block, "de".parse().unwrap()).concat();
        assert_eq!(
            found.replace(char::is_whitespace, ""),
            block.replace(char::is_whitespace, ""),
            "{block}"
        );
    }
}
