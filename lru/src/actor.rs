//! Who is behind a URL.

use crate::{Boundary, Error, Key, Rules};

/// The account or the blog that a URL is in, or else its registered domain.
pub fn actor(text: &str) -> Result<String, Error> {
    let key = Key::new(text, Rules::default())?;
    Ok(Boundary::account(&key).unwrap_or_else(|| Boundary::Domain.cut(&key)).to_string())
}
