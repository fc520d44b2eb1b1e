//! What an element's name, ARIA role, class and id say that it is for.

use super::names::{KnownNames, Meaning, may_have_a_meaning, meaning};

/// A start tag. An attribute that it lacks is empty.
pub(crate) struct Element<'a> {
    pub name: &'a [u8],
    pub role: &'a [u8],
    pub class: &'a [u8],
    pub id: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Main,
    Article,
    Section,
    /// Navigation by its name or its ARIA role.
    Landmark,
    /// Navigation by its class or its id, which a wrapper of the whole page may have too.
    Named,
    /// A footer by its class or its id.
    NamedFooter,
    /// Named `foot`: a footer if it ends the page.
    Foot,
    /// Named `copyright` or `bottom`: a footer if it ends the page, and is short.
    SmallPrint,
    /// Named as a cookie notice, which a cookie policy may be too.
    Notice,
}

impl Role {
    /// Whether the name is too weak to make an element navigation without a look at the rest of the page.
    pub fn is_tentative(self) -> bool {
        matches!(self, Self::Foot | Self::SmallPrint | Self::Notice)
    }
}

/// What is open around an element.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    pub in_article: bool,
    /// Whether it is in an article, a section or the main content. Each may have a header and a footer of its own.
    pub in_part: bool,
}

impl Element<'_> {
    /// Whether a quick look shows that its attributes give it no role.
    pub(super) fn is_plain(&self) -> bool {
        self.role.is_empty() && !may_have_a_meaning(self.class) && !may_have_a_meaning(self.id)
    }

    pub fn role(&self, context: Context, known: &mut KnownNames) -> Option<Role> {
        if let Some(role) = self.aria_role() {
            return Some(role);
        }
        match self.name {
            b"main" => return Some(Role::Main),
            b"article" => return Some(Role::Article),
            b"nav" => return Some(Role::Landmark),
            b"header" | b"footer" if !context.in_part => return Some(Role::Landmark),
            b"aside" if !context.in_article => return Some(Role::Landmark),
            _ => {}
        }

        let of_id = if self.id.is_empty() {
            Meaning::Nothing
        } else {
            meaning(self.id)
        };
        match known.meaning_of_classes(self.class).max(of_id) {
            Meaning::Article => Some(Role::Article),
            Meaning::Navigation => Some(Role::Named),
            Meaning::Header | Meaning::Footer if self.is_table_label() => None,
            Meaning::Header if !context.in_article => Some(Role::Named),
            Meaning::Footer if !context.in_article => Some(Role::NamedFooter),
            Meaning::Notice => Some(Role::Notice),
            Meaning::Foot if !context.in_part => Some(Role::Foot),
            Meaning::SmallPrint if !context.in_part => Some(Role::SmallPrint),
            _ => self.weak_role(context),
        }
    }

    /// The role of an element whose classes and id have no meaning here.
    #[inline]
    fn weak_role(&self, context: Context) -> Option<Role> {
        // Only the id counts, because any box may have the class `bottom`.
        if self.id == b"bottom" && !context.in_part {
            Some(Role::SmallPrint)
        } else if self.name == b"section" {
            Some(Role::Section)
        } else {
            None
        }
    }

    /// Whether it is a part of a table of data, as pandoc's `<tr class="header">` is.
    fn is_table_label(&self) -> bool {
        matches!(self.name, b"caption" | b"th" | b"thead") || (self.name == b"tr" && self.class == b"header")
    }

    fn aria_role(&self) -> Option<Role> {
        let first = self.role.split(u8::is_ascii_whitespace).find(|role| !role.is_empty())?;
        match &first.to_ascii_lowercase()[..] {
            b"main" => Some(Role::Main),
            b"article" => Some(Role::Article),
            b"banner" | b"complementary" | b"contentinfo" | b"menu" | b"menubar" | b"navigation" => {
                Some(Role::Landmark)
            }
            _ => None,
        }
    }
}
