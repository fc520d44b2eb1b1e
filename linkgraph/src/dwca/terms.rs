//! What the standard says of its terms.

/// The terms whose values are linked to by default: those of the Phoibos2 identifier workshop.
pub const DEFAULT_TERMS: [&str; 12] = [
    "http://purl.org/dc/terms/bibliographicCitation",
    "http://rs.tdwg.org/dwc/terms/associatedMedia",
    "http://rs.tdwg.org/dwc/terms/associatedOccurrences",
    "http://rs.tdwg.org/dwc/terms/associatedSequences",
    "http://rs.tdwg.org/dwc/terms/catalogNumber",
    "http://rs.tdwg.org/dwc/terms/collectionCode",
    "http://rs.tdwg.org/dwc/terms/identificationReferences",
    "http://rs.tdwg.org/dwc/terms/namePublishedIn",
    "http://rs.tdwg.org/dwc/terms/occurrenceID",
    "http://rs.tdwg.org/dwc/terms/ownerInstitutionCode",
    "http://rs.tdwg.org/dwc/terms/relatedResourceID",
    "http://rs.tdwg.org/dwc/terms/scientificNameID",
];

/// Terms defined as "a list (concatenated and separated)".
#[rustfmt::skip]
const LISTS: [&str; 20] = [
    "associatedMedia", "associatedOccurrences", "associatedOrganisms", "associatedReferences", "associatedSequences",
    "associatedTaxa", "georeferencedBy", "georeferenceSources", "higherClassification", "higherGeography",
    "identificationReferences", "identifiedBy", "identifiedByID", "measurementDeterminedBy", "otherCatalogNumbers",
    "preparations", "previousIdentifications", "recordedBy", "recordedByID", "typeStatus",
];

/// Terms whose values may be the identifiers of other records.
const REFERENCES: [&str; 8] = [
    "acceptedNameUsageID",
    "associatedOccurrences",
    "occurrenceID",
    "originalNameUsageID",
    "parentEventID",
    "parentNameUsageID",
    "relatedResourceID",
    "resourceID",
];

/// Other terms that many data files have.
const COMMON: [&str; 7] = [
    "scientificName",
    "basisOfRecord",
    "institutionCode",
    "taxonID",
    "eventID",
    "eventDate",
    "gbifID",
];

/// The last part of a term's URI, such as `catalogNumber`.
pub(super) fn short_name(term: &str) -> &str {
    term.rsplit(['/', '#', ':']).next().unwrap_or(term).trim()
}

/// Whether two names are of the same term.
///
/// Two URIs must be equal apart from their scheme and their case. Otherwise the [letters] of the short names are
/// compared.
pub(super) fn same(a: &str, b: &str) -> bool {
    match (a.split_once("://"), b.split_once("://")) {
        (Some((_, a)), Some((_, b))) => a.eq_ignore_ascii_case(b),
        _ => letters(a).eq(letters(b)),
    }
}

/// A term's short name in lower case, without spaces, `_` or `-`.
fn letters(term: &str) -> impl Iterator<Item = u8> {
    short_name(term)
        .bytes()
        .filter(|byte| !b" _-".contains(byte))
        .map(|byte| byte.to_ascii_lowercase())
}

/// Whether a name is that of a term which shows that a header is one of Darwin Core.
pub(super) fn is_well_known(name: &str) -> bool {
    let mut known = DEFAULT_TERMS.iter().chain(&LISTS).chain(&COMMON);
    known.any(|term| same(term, name))
}

pub(super) fn is_list(term: &str) -> bool {
    LISTS.iter().any(|list| same(list, term))
}

pub(super) fn may_name_a_record(term: &str) -> bool {
    REFERENCES.iter().any(|reference| same(reference, term))
}

/// Whether an identifier means the same in every archive: a URI or a UUID.
///
/// Having a colon is not enough: `occ:1` and `Herps:1` are as local as `1`.
pub(super) fn is_global(id: &str) -> bool {
    if is_uuid(id) {
        return true;
    }
    let colon = id.bytes().position(|byte| byte == b':');
    colon.is_some_and(|colon| is_uri(&id[..colon], &id[colon + 1..]))
}

/// Whether an identifier is 32 hexadecimal digits in groups of 8, 4, 4, 4 and 12, perhaps between braces.
fn is_uuid(id: &str) -> bool {
    let uuid = id.trim_start_matches('{').trim_end_matches('}');
    let fits = |(at, byte): (usize, u8)| match at {
        8 | 13 | 18 | 23 => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    uuid.len() == 36 && uuid.bytes().enumerate().all(fits)
}

/// Whether a text begins with a URI, and does not merely have one further on.
pub(super) fn begins_with_uri(text: &str) -> bool {
    let after_scheme = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let scheme = &text[..text.len() - after_scheme.len()];
    !scheme.is_empty() && after_scheme.strip_prefix(':').is_some_and(|rest| is_uri(scheme, rest))
}

fn is_uri(scheme: &str, rest: &str) -> bool {
    const SCHEMES: [&str; 7] = ["urn", "doi", "ark", "hdl", "info", "tag", "uuid"];
    rest.starts_with("//") || SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme))
}
