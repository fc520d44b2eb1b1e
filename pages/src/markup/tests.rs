//! The scanner against `html5gum`, on generated markup and on damaged real pages.

use std::io::{Read, Write};
use std::path::Path;

use fastrand::Rng;
use html5gum::{DefaultEmitter, Emitter, ForwardingEmitter, Token, Tokenizer, naive_next_state};

use super::escapes;
use super::scanner::Scanner;
use super::tag::{ATTRIBUTES, Tag};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "<", ">", "</", "/>", "/", "=", "=\"", "\"", "'", " ", "\n", "\r", "\r\n", "\t", "\x0c", "\x0b", "\0", "é", "x", "Word",
    "&", "&amp;", "&amp", "&notit;", "&#", "&#x41", "&#32;", "&#13;", "<!--", "-->", "--!>", "-", "<!", "<?", "<![CDATA[",
    "<!DOCTYPE ", "<script>", "</script>", "<SCRIPT ", "</script", "<script><!--", "<style>", "</STYLE>", "<title>", "</title>",
    "<a ", "<A HREF=", "<a href='", "</a", "<h1>", "<my-Element", " alt", " Charset=", " class=\"a b\"", " content=", " id=1",
    " HTTP-equiv=", " role=", " src=", " title=", " type=", " hre", " types", "<plaintext",
    "a run of words that is longer than any step that a search takes in the markup",
];

/// Follows each piece of text, since a link's place depends on where the pieces end. UTF-8 never has this byte.
const PIECE_END: u8 = 0xff;

#[derive(Debug, PartialEq)]
enum Event {
    Text(Vec<u8>),
    RawText(Vec<u8>),
    Start {
        name: Vec<u8>,
        closes_itself: bool,
        values: Vec<Option<Vec<u8>>>,
    },
    End(Vec<u8>),
}

fn add_text(events: &mut Vec<Event>, text: &[u8]) {
    match events.last_mut() {
        Some(Event::Text(so_far)) => so_far.extend(text),
        Some(Event::RawText(so_far)) => so_far.extend(text.iter().filter(|&&byte| byte != PIECE_END)),
        _ => events.push(Event::Text(text.to_vec())),
    }
}

fn scanned(markup: &str) -> Vec<Event> {
    let mut events = Vec::new();
    let mut scanner = Scanner::new(markup);
    let mut tag = Tag::default();
    while scanner.next_tag(&mut tag, |text| {
        assert_eq!(text.unindented(), text.bytes.trim_ascii_start());
        if !text.bytes.is_empty() {
            add_text(&mut events, &[text.bytes, &[PIECE_END]].concat());
        }
    }) {
        if tag.is_end {
            events.push(Event::End(tag.name.to_vec()));
            continue;
        }
        let values = ATTRIBUTES
            .iter()
            .map(|&(_, attribute)| Some(tag.get(attribute)?.as_bytes().to_vec()))
            .collect();
        events.push(Event::Start {
            name: tag.name.to_vec(),
            closes_itself: tag.closes_itself,
            values,
        });
        if let Some(state) = naive_next_state(&tag.name) {
            let written = scanner.raw_text(&tag.name);
            let has_references = state == html5gum::State::RcData;
            events.push(Event::RawText(if has_references {
                escapes::title(written)
            } else {
                escapes::script(written)
            }));
        }
    }
    events
}

struct MarkedPieces(DefaultEmitter);

impl ForwardingEmitter for MarkedPieces {
    type Token = Token;

    fn inner(&mut self) -> &mut impl Emitter<Token = Token> {
        &mut self.0
    }

    fn emit_string(&mut self, piece: &[u8]) {
        if !piece.is_empty() {
            Emitter::emit_string(&mut self.0, &[piece, &[PIECE_END]].concat());
        }
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }
}

fn tokenized(markup: &str) -> Vec<Event> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut events = Vec::new();
    for Ok(token) in Tokenizer::new_with_emitter(markup, MarkedPieces(emitter)) {
        match token {
            Token::String(text) => add_text(&mut events, &text),
            Token::EndTag(tag) => events.push(Event::End(tag.name.to_vec())),
            Token::StartTag(tag) => {
                let values = ATTRIBUTES
                    .iter()
                    .map(|(name, _)| Some(tag.attributes.get(name.as_bytes())?.to_vec()))
                    .collect();
                events.push(Event::Start {
                    name: tag.name.to_vec(),
                    closes_itself: tag.self_closing,
                    values,
                });
                if naive_next_state(&tag.name).is_some() {
                    events.push(Event::RawText(Vec::new()));
                }
            }
            _ => {}
        }
    }
    events
}

fn fragment(rng: &mut Rng) -> &'static str {
    FRAGMENTS[rng.usize(..FRAGMENTS.len())]
}

#[test]
fn generated_markup_is_read_as_html5gum_reads_it() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..20_000 {
        let markup: String = (0..rng.usize(..24)).map(|_| fragment(&mut rng)).collect();
        assert_eq!(scanned(&markup), tokenized(&markup), "{markup:?}");
    }
}

#[test]
fn comments_end_where_html5gum_ends_them_in_and_out_of_scripts() {
    let pieces = [
        "<!--",
        "-",
        "--",
        "!",
        ">",
        "<",
        "<script>",
        "<script",
        "</script>",
        "</script",
        " ",
        "x",
    ];
    let mut rng = Rng::with_seed(2);
    for _ in 0..10_000 {
        let markup: String = (0..12).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        assert_eq!(scanned(&markup), tokenized(&markup), "{markup:?}");
    }
}

#[test]
fn damaged_real_pages_are_read_as_html5gum_reads_them() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/pages");
    let Ok(entries) = folder.read_dir() else {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", folder.display());
        writeln!(std::io::stderr(), "skipped: {} is missing", folder.display()).unwrap();
        return;
    };
    for path in entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("gz".as_ref()))
    {
        let mut page = String::new();
        flate2::read::GzDecoder::new(std::fs::File::open(&path).unwrap())
            .read_to_string(&mut page)
            .unwrap();
        let mut rng = Rng::with_seed(3);
        for _ in 0..10 {
            let start = page.floor_char_boundary(rng.usize(..page.len()));
            let mut markup = page[start..page.floor_char_boundary(start + 5000)].to_owned();
            for _ in 0..rng.usize(..20) {
                markup.insert_str(
                    markup.floor_char_boundary(rng.usize(..=markup.len())),
                    fragment(&mut rng),
                );
            }
            assert_eq!(scanned(&markup), tokenized(&markup), "{markup:?}");
        }
    }
}
