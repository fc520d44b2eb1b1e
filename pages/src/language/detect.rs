//! Languages: their codes, and detecting that of a page.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

use whatlang::Lang;

use crate::error::Error;

/// This much text is enough to detect a language, and is quick to read.
const SAMPLE_BYTES: usize = 2000;
/// A guess counts only with more confidence than this, on a scale from 0 to 1.
const MIN_CONFIDENCE: f64 = 0.5;

/// The two-letter code of each language that can be detected, followed by its three-letter code.
const CODES: &str = "af afr ak aka am amh ar ara az aze be bel bg bul bn ben ca cat cs ces cy cym da dan de deu el ell \
    en eng eo epo es spa et est fa pes fi fin fr fra gu guj he heb hi hin hr hrv hu hun hy hye id ind it ita ja jpn \
    jv jav ka kat km khm kn kan ko kor la lat lt lit lv lav mk mkd ml mal mr mar my mya nb nob ne nep nl nld no nob \
    or ori pa pan pl pol pt por ro ron ru rus si sin sk slk sl slv sn sna sr srp sv swe ta tam te tel th tha tk tuk \
    tl tgl tr tur uk ukr ur urd uz uzb vi vie yi yid zh cmn zu zul";

/// A language. It is parsed from a code of two or three letters, or from its English name, and displays as its code.
///
/// ```
/// use linkweave_pages::Language;
///
/// assert_eq!("French".parse::<Language>()?.code(), "fr");
/// assert_eq!("en-GB".parse::<Language>()?, Language::ENGLISH);
/// # Ok::<(), linkweave_pages::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Language(pub(super) Lang);

impl Language {
    /// English.
    pub const ENGLISH: Self = Self(Lang::Eng);

    /// The language of a page's blocks of text, if it can be detected.
    /// The longest blocks decide, because menus mislead.
    pub fn of(blocks: &[impl AsRef<str>]) -> Option<Self> {
        let mut longest_first: Vec<_> = blocks.iter().map(AsRef::as_ref).collect();
        longest_first.sort_by_key(|block| Reverse(block.len()));

        let mut sample = String::new();
        for block in longest_first {
            let room = SAMPLE_BYTES.saturating_sub(sample.len());
            sample += &block[..block.floor_char_boundary(room)];
            if sample.len() < SAMPLE_BYTES {
                sample.push(' ');
            }
        }

        let guess = whatlang::detect(&sample)?;
        (guess.confidence() > MIN_CONFIDENCE).then_some(Self(guess.lang()))
    }

    /// Its two-letter code.
    pub fn code(self) -> &'static str {
        codes()
            .find(|&(_, long)| long == self.0.code())
            .map_or(self.0.code(), |(short, _)| short)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // A region, as in `en-GB`, makes no difference.
        let name = text.trim().split(['-', '_']).next().unwrap_or_default().to_lowercase();
        let code = codes()
            .find(|&(short, _)| short == name)
            .map_or(name.as_str(), |(_, long)| long);
        if let Some(lang) = Lang::from_code(code) {
            return Ok(Self(lang));
        }
        match Lang::all()
            .iter()
            .find(|lang| lang.eng_name().eq_ignore_ascii_case(&name))
        {
            Some(&lang) => Ok(Self(lang)),
            None => Err(Error::UnknownLanguage { name: text.to_owned() }),
        }
    }
}

/// The pairs of a two-letter code and a three-letter code.
fn codes() -> impl Iterator<Item = (&'static str, &'static str)> {
    CODES.split(' ').step_by(2).zip(CODES.split(' ').skip(1).step_by(2))
}
