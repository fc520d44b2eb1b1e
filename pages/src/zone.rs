//! The part of a page that a block of text is in.

/// The part of a page that a block of text is in.
///
/// Zones are ordered from the innermost to the outermost, so `zone <= Zone::Aside` means any content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(
    clippy::exhaustive_enums,
    reason = "every block that is neither main text nor navigation is aside"
)]
pub enum Zone {
    /// What the page is there to say: its headline, and the article, the post or the policy.
    Main,
    /// Other content, such as comments, captions and a note on the author.
    Aside,
    /// What the site puts around its pages: menus, headers, footers, sidebars and cookie notices.
    Navigation,
}
