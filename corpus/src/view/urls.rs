//! Pages' URLs, read from the file in blocks as they are needed.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::error::Result;
use crate::ids::PageId;
use crate::store::{self, Db};

/// The number of URLs in a block.
const BLOCK: usize = 64;

#[derive(Default)]
pub struct Urls {
    blocks: Vec<Block>,
    /// The pages with a lower id than this are loaded, and are in `table`.
    findable: usize,
    table: HashTable<PageId>,
    hasher: DefaultHashBuilder,
}

/// The loaded URLs of a block, end to end. An id that is not in use has an empty URL.
#[derive(Default)]
struct Block {
    text: String,
    ends: Vec<u32>,
}

impl Urls {
    /// A page's URL, or an empty text if it has not been loaded.
    pub fn get(&self, page: PageId) -> &str {
        url_in(&self.blocks, page)
    }

    pub fn load(&mut self, db: Db<'_>, pages: impl IntoIterator<Item = PageId>) -> Result<()> {
        for page in pages {
            let number = page as usize / BLOCK;
            let position = page as usize % BLOCK;
            let known = self.blocks.get(number).map_or(0, |block| block.ends.len());
            if known <= position {
                let start = (number * BLOCK) as PageId;
                let missing = start + known as PageId..start + BLOCK as PageId;
                store::pages::each(db, missing, |page, url| self.put(page, url))?;
            }
        }
        Ok(())
    }

    /// Loads every URL, so that [`find`](Self::find) knows them all.
    pub fn load_all(&mut self, db: Db<'_>) -> Result<()> {
        let count = store::pages::count(db)?;
        let new = self.findable as PageId..count as PageId;
        store::pages::each(db, new.clone(), |page, url| self.put(page, url))?;
        let hash = |page: &PageId| self.hasher.hash_one(url_in(&self.blocks, *page));
        self.table.reserve(new.len(), hash);
        for page in new.filter(|&page| !url_in(&self.blocks, page).is_empty()) {
            self.table.insert_unique(hash(&page), page, hash);
        }
        self.findable = count;
        Ok(())
    }

    /// Finds a page among those that existed at the last [`load_all`](Self::load_all), and those added here since.
    pub fn find(&self, url: &str) -> Option<PageId> {
        self.table
            .find(self.hasher.hash_one(url), |&page| self.get(page) == url)
            .copied()
    }

    /// The page with this URL, which is added if it is new. All URLs must be loaded.
    pub fn find_or_add(&mut self, db: Db<'_>, url: &str) -> Result<PageId> {
        if let Some(known) = self.find(url) {
            return Ok(known);
        }
        let page = self.findable as PageId;
        store::pages::add(db, page, url)?;
        self.put(page, url);
        let hash = |page: &PageId| self.hasher.hash_one(url_in(&self.blocks, *page));
        self.table.insert_unique(hash(&page), page, hash);
        self.findable += 1;
        Ok(page)
    }

    fn put(&mut self, page: PageId, url: &str) {
        let number = page as usize / BLOCK;
        let position = page as usize % BLOCK;
        if self.blocks.len() <= number {
            self.blocks.resize_with(number + 1, Block::default);
        }
        let block = &mut self.blocks[number];
        if position < block.ends.len() {
            return;
        }
        block.ends.resize(position, block.text.len() as u32);
        block.text.push_str(url);
        block.ends.push(block.text.len() as u32);
        if block.ends.len() == BLOCK {
            block.text.shrink_to_fit();
        }
    }
}

fn url_in(blocks: &[Block], page: PageId) -> &str {
    let position = page as usize % BLOCK;
    let Some(block) = blocks.get(page as usize / BLOCK) else {
        return "";
    };
    let Some(&end) = block.ends.get(position) else {
        return "";
    };
    let start = position.checked_sub(1).map_or(0, |before| block.ends[before]);
    &block.text[start as usize..end as usize]
}
