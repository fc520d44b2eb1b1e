//! Pages' texts, with the zones of their lines.

use linkweave_pages::Zone;

use super::compression::decompress;
use super::db::Db;
use crate::error::Result;
use crate::ids::CaptureId;
use crate::text::PageText;

/// A zone's byte is its position here.
const ZONES: [Zone; 3] = [Zone::Main, Zone::Aside, Zone::Navigation];

pub(super) fn bytes_of_zones(zones: &[Zone]) -> Vec<u8> {
    zones
        .iter()
        .map(|zone| ZONES.iter().position(|known| known == zone).unwrap_or_default() as u8)
        .collect()
}

/// A text as the file has it, so that it can be unpacked while the file is not locked.
#[derive(Default)]
pub struct Packed {
    pub title: Option<String>,
    time: i64,
    text: Option<Vec<u8>>,
    zones: Option<Vec<u8>>,
}

impl Packed {
    /// Decompresses the text, which is empty if none was kept.
    pub fn unpack(&self) -> Result<PageText> {
        let text = self.text.as_deref().map(decompress).transpose()?.unwrap_or_default();
        let zone = |&byte: &u8| ZONES.get(usize::from(byte)).copied().unwrap_or(Zone::Main);
        Ok(PageText {
            title: self.title.clone(),
            time: self.time,
            text,
            zones: self.zones.iter().flatten().map(zone).collect(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.text.as_ref().map_or(0, Vec::len)
    }
}

pub fn packed(db: Db<'_>, capture: CaptureId) -> Result<Packed> {
    let query = "SELECT title, time, text, zones FROM contents JOIN captures ON id = capture WHERE capture = ?";
    let packed = db.row(query, [capture], |row| {
        Ok(Packed {
            title: row.get(0)?,
            time: row.get(1)?,
            text: row.get(2)?,
            zones: row.get(3)?,
        })
    })?;
    Ok(packed.unwrap_or_default())
}

/// The captures of pages whose text was not kept, by id.
pub fn missing(db: Db<'_>) -> Result<Vec<CaptureId>> {
    db.values(
        "SELECT id FROM captures WHERE NOT has_text AND outcome IN ('page', 'not-rendered') ORDER BY id",
        [],
    )
}
