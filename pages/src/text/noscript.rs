//! Articles in `noscript`. Forums such as Discourse send their text there, and draw the same text with scripts.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashSet};

use super::blocks::{self, Block};
use super::page::{Kind, Page};
use crate::elements::is_heading;

/// A text with fewer letters than this is a label, even in a paragraph.
const SENTENCE_LETTERS: usize = 10;
/// This many letters are an article, whatever their markup.
const ARTICLE_LETTERS: usize = 200;
/// A block with more letters is no notice.
const NOTICE_LETTERS: usize = 500;
/// How many blocks at each end of a text may be notices.
const EDGE_BLOCKS: usize = 2;
/// A block is a copy if the page shows each of its runs of this many words.
const RUN_WORDS: usize = 4;

/// What notices are about. Most languages write "JavaScript" as English does.
#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "javascript", " script ", " scripts ", " scripting ", " js ", " browser ", " cookies ", "skript", "скрипт", "脚本",
    "スクリプト", "스크립트", "سكريبت",
];
/// What notices ask the reader to do about it.
#[rustfmt::skip]
const DEMANDS: &[&str] = &[
    "enabl", "disabl", " turn", " switch", "requir", " need", " without ", " support", " allow", "availab", "activ",
    "aktiv", "ativ", "attiv", "bilit", "nécess", "benötig", "schakel", "włącz", "включ", "отключ", "有効", "無効", "启用",
    "啟用", "开启", "활성", " updat", " upgrad",
];

/// Unhides each `noscript` that holds an article, except for its notices and for what the page shows already.
pub(super) fn show_articles(page: &mut Page) {
    let candidates = find_articles(page);
    if candidates.is_empty() {
        return;
    }

    let mut shown = ShownText::default();
    for block in blocks::read(page, page.all()) {
        shown.add(&block.text);
    }
    for (noscript, mut parts) in candidates {
        for part in &mut parts {
            part.is_copy = shown.has(&part.block.text);
        }
        if is_article(&parts) {
            unhide(page, noscript);
            hide_notices_and_copies(page, &parts, &mut shown);
        }
    }
}

/// Each `noscript` that seems to hold an article, with its parts. One inside a hidden element does not count.
fn find_articles(page: &Page) -> Vec<(usize, Vec<Part>)> {
    let mut articles = Vec::new();
    let mut index = 0;
    while index < page.tokens.len() {
        if !page.tokens[index].is_hidden {
            index += 1;
            continue;
        }
        if page.name(index) == b"noscript" {
            let parts = read_parts(page, index);
            if is_article(&parts) {
                articles.push((index, parts));
            }
        }
        index = page.end(index);
    }
    articles
}

/// The parts that stay are added to `shown`.
fn hide_notices_and_copies(page: &mut Page, parts: &[Part], shown: &mut ShownText) {
    // If no element marks the article, what looks like a notice in the middle is part of it.
    let is_unmarked = !parts.iter().any(|part| part.in_article);
    let middle = EDGE_BLOCKS..parts.len().saturating_sub(EDGE_BLOCKS);
    for (position, part) in parts.iter().enumerate() {
        if part.is_copy || (part.is_notice && !(is_unmarked && middle.contains(&position))) {
            hide_text(page, &part.block);
        } else {
            shown.add(&part.block.text);
        }
    }
}

/// One block of a `noscript`.
struct Part {
    block: Block,
    /// How many letters it has outside links.
    letters: usize,
    in_paragraph: bool,
    in_article: bool,
    /// Whether it asks the reader to turn scripts on.
    is_notice: bool,
    /// Whether the page shows the same text outside `noscript`.
    is_copy: bool,
}

fn read_parts(page: &Page, noscript: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut tokens = page.shown(page.content(noscript)).peekable();
    // Where the link, the paragraph and the article that were last opened end.
    let mut link_end = 0;
    let mut paragraph_end = 0;
    let mut article_end = 0;
    for block in blocks::read(page, page.content(noscript)) {
        let mut letters = 0;
        while let Some(index) = tokens.next_if(|&index| index < block.tokens.end) {
            let name = page.name(index);
            if page.tokens[index].kind == Kind::Text && index >= link_end {
                letters += count_letters(&String::from_utf8_lossy(page.text(index)));
            } else if name == b"a" {
                link_end = page.end(index);
            } else if matches!(name, b"p" | b"li" | b"blockquote") || is_heading(name) {
                paragraph_end = paragraph_end.max(page.end(index));
            } else if matches!(name, b"article" | b"main") || matches!(page.attribute(index, "role"), Some(b"main")) {
                article_end = article_end.max(page.end(index));
            }
        }
        let in_paragraph = block.tokens.start < paragraph_end;
        let in_article = block.tokens.start < article_end;
        parts.push(Part {
            block,
            letters,
            in_paragraph,
            in_article,
            is_notice: false,
            is_copy: false,
        });
    }
    mark_notices(&mut parts);
    parts
}

/// Marks the parts that ask the reader to turn scripts on.
///
/// People also write about JavaScript.
/// So the more a text looks like an article, the more it takes to call a part a notice.
fn mark_notices(parts: &mut [Part]) {
    let is_short = parts.iter().map(|part| part.letters).sum::<usize>() < ARTICLE_LETTERS;
    for part in parts {
        if count_letters(&part.block.text) > NOTICE_LETTERS {
            continue;
        }
        let text = format!(" {} ", words(&part.block.text).join(" "));
        let has_any = |list: &[&str]| list.iter().any(|known| text.contains(known));
        let names_javascript = text.contains("javascript");
        part.is_notice = if is_short {
            (names_javascript && !part.in_article) || (has_any(SUBJECTS) && has_any(DEMANDS))
        } else if part.in_article {
            text.starts_with(" please enable javascript ")
        } else {
            names_javascript && has_any(DEMANDS)
        };
    }
}

fn is_article(parts: &[Part]) -> bool {
    let mut notice_letters = 0;
    let mut has_notice = false;
    let mut has_notice_in_article = false;
    let mut letters = 0;
    let mut paragraph_letters = 0;
    let mut has_article = false;
    for part in parts {
        if part.is_notice {
            notice_letters += part.letters;
            has_notice = true;
            has_notice_in_article |= part.in_article;
        } else if !part.is_copy {
            letters += part.letters;
            has_article |= part.in_article;
            if part.in_paragraph {
                paragraph_letters += part.letters;
            }
        }
    }
    // A little text beside a notice is its title, or says how to comply.
    letters >= ARTICLE_LETTERS.max(notice_letters)
        || (has_article && !has_notice_in_article)
        || (paragraph_letters >= SENTENCE_LETTERS && !has_notice)
}

fn unhide(page: &mut Page, noscript: usize) {
    let last = page.end(noscript) - 1;
    page.tokens[noscript].is_hidden = false;
    page.tokens[noscript].is_block = true;
    page.tokens[last].is_block = true;
}

fn hide_text(page: &mut Page, block: &Block) {
    for token in &mut page.tokens[block.tokens.clone()] {
        token.is_hidden |= token.kind == Kind::Text;
    }
}

/// The text that the page shows. It recognises a text even with other markup, punctuation or blocks.
#[derive(Default)]
struct ShownText {
    hasher: DefaultHashBuilder,
    runs: HashSet<u64>,
    /// The last words of the previous block, since a run may go on in the next.
    last_words: Vec<String>,
}

impl ShownText {
    fn add(&mut self, text: &str) {
        let block = words(text);
        self.runs.insert(self.hasher.hash_one(&block[..]));
        self.last_words.extend(block);
        for run in self.last_words.windows(RUN_WORDS) {
            self.runs.insert(self.hasher.hash_one(run));
        }
        let excess = self.last_words.len().saturating_sub(RUN_WORDS - 1);
        self.last_words.drain(..excess);
    }

    fn has(&self, text: &str) -> bool {
        let block = words(text);
        let run_words = block.len().clamp(1, RUN_WORDS);
        !block.is_empty()
            && block
                .windows(run_words)
                .all(|run| self.runs.contains(&self.hasher.hash_one(run)))
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn count_letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphanumeric()).count()
}
