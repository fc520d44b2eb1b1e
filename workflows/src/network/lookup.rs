//! Finding a node by its id, its name or one of its URLs.

use std::cell::OnceCell;
use std::hash::Hash;
use std::sync::OnceLock;

use arrow_array::ArrayRef;
use hashbrown::HashMap;
use linkweave_linkgraph::Node;
use linkweave_lru::words::folded;
use linkweave_lru::{Key, Prefix, Rules, actor, domain};
use linkweave_prefix_trie::Outcome;

use super::Network;
use crate::join::{Entities, EntityOptions, USUAL_PREFIX_COLUMNS};
use crate::table::{Input, Table, Texts, as_text, loose_name};
use crate::{Candidate, Error, Job, Result};

/// The most nodes that are suggested for an unknown name.
const MAX_NEAREST: usize = 20;

/// A shorter text is part of too many names to suggest any.
const MIN_LETTERS_TO_SUGGEST: usize = 3;

/// The URL prefixes of some nodes. Few callers look for a URL, so they are indexed only when one does.
#[derive(Debug)]
pub(crate) struct Addresses {
    ids: ArrayRef,
    prefixes: ArrayRef,
    options: EntityOptions,
    entities: OnceLock<Entities>,
}

impl Addresses {
    /// Each row has a node's id and some of its prefixes.
    pub fn new(ids: ArrayRef, prefixes: ArrayRef, options: EntityOptions) -> Self {
        let options = EntityOptions {
            prefix_column: Some("prefix".into()),
            id_column: Some("id".into()),
            ..options
        };
        Self {
            ids,
            prefixes,
            options,
            entities: OnceLock::new(),
        }
    }

    /// The ids that have the longest prefix of a URL.
    fn owners(&self, url: &str) -> Result<Vec<String>> {
        let entities = match self.entities.get() {
            Some(entities) => entities,
            None => {
                let table = Table::from_columns([("id", self.ids.clone()), ("prefix", self.prefixes.clone())])?;
                // With a job of its own: a cell that is no URL is no fault of the caller's.
                let entities = Entities::read(Input::table("the nodes", table), &self.options, &Job::new())?;
                self.entities.get_or_init(|| entities)
            }
        };
        let mut ids = Vec::new();
        if let Outcome::Matched(claim) = entities.matcher().lookup(url) {
            for row in claim.entities() {
                ids.push(as_text(&self.ids.slice(row, 1))?.get(0).to_owned());
            }
        }
        Ok(ids)
    }
}

impl Network {
    /// The node with this identifier, or else the only one that has it as its name or as one of its URLs.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownNode`] if no node fits, and [`Error::AmbiguousNode`] if several do.
    pub fn node(&self, id: &str) -> Result<Node> {
        match self.graph.ids().find(id) {
            Some(node) => Ok(node),
            None => Finder::new(self).find(id),
        }
    }

    /// The [nodes](Self::node) that a column names.
    ///
    /// # Errors
    ///
    /// As [`node`](Self::node), for the first cell that fails.
    pub fn nodes_named(&self, chunks: &[ArrayRef]) -> Result<Vec<Node>> {
        let texts = chunks.iter().map(|chunk| as_text(chunk)).collect::<Result<Vec<_>>>()?;
        self.nodes_with_ids(texts.iter().flat_map(Texts::iter))
    }

    /// The [nodes](Self::node) that these texts name.
    ///
    /// # Errors
    ///
    /// As [`node`](Self::node), for the first text that fails.
    pub fn nodes_with_ids<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<Node>> {
        let ids: Vec<_> = ids.into_iter().collect();
        let found = self.graph.ids().find_all(ids.iter().copied());
        let finder = Finder::new(self);
        found
            .into_iter()
            .zip(ids)
            .map(|(node, id)| node.map_or_else(|| finder.find(id), Ok))
            .collect()
    }

    /// The node that has each of these names, if one has. A name that fits several is an error.
    pub(super) fn nodes_with_names<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Vec<Option<Node>>> {
        let finder = Finder::new(self);
        names
            .map(|name| finder.only(name, finder.with_name(name.trim())))
            .collect()
    }
}

/// Looks for nodes by their names and URLs. Each index is made when it is first needed.
struct Finder<'a> {
    network: &'a Network,
    names: OnceCell<Option<Texts>>,
    /// The nodes by their [`folded`] names.
    by_name: OnceCell<HashMap<String, Vec<Node>>>,
    /// The nodes whose ids are URLs, by what a matcher compares.
    by_url: OnceCell<HashMap<Prefix, Vec<Node>>>,
    from_attributes: OnceCell<Option<Addresses>>,
}

impl<'a> Finder<'a> {
    fn new(network: &'a Network) -> Self {
        Self {
            network,
            names: OnceCell::new(),
            by_name: OnceCell::new(),
            by_url: OnceCell::new(),
            from_attributes: OnceCell::new(),
        }
    }

    fn find(&self, text: &str) -> Result<Node> {
        let mut nodes = self.with_name(text.trim());
        if nodes.is_empty() && text.contains('.') {
            nodes = self.with_url(text.trim())?;
        }
        self.only(text, nodes)?.ok_or_else(|| self.no_such_node(text))
    }

    /// The one node among `nodes`, if there is any. Several are an error.
    fn only(&self, text: &str, mut nodes: Vec<Node>) -> Result<Option<Node>> {
        nodes.sort_unstable();
        nodes.dedup();
        match nodes[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            _ => Err(Error::AmbiguousNode {
                text: text.to_owned(),
                nodes: self.candidates(&nodes),
            }),
        }
    }

    fn names(&self) -> Option<&Texts> {
        self.names
            .get_or_init(|| as_text(&self.network.label_column()?.1).ok())
            .as_ref()
    }

    /// The nodes with exactly this name, or else with it in another letter case, or else with other accents.
    fn with_name(&self, name: &str) -> Vec<Node> {
        if name.is_empty() {
            return Vec::new();
        }
        let Some(names) = self.names() else {
            return Vec::new();
        };
        let by_name = self
            .by_name
            .get_or_init(|| index(names.iter().map(|name| Some(folded(name)))));
        let mut nodes = by_name.get(&folded(name)).cloned().unwrap_or_default();
        for spelling in [str::to_lowercase, str::to_owned] {
            let is_alike = |node: &Node| spelling(names.get(*node as usize).trim()) == spelling(name);
            if nodes.iter().any(is_alike) {
                nodes.retain(is_alike);
            }
        }
        nodes
    }

    fn with_url(&self, url: &str) -> Result<Vec<Node>> {
        let ids = self.network.graph.ids();
        if let Some(addresses) = self.addresses() {
            let owners = addresses.owners(url)?;
            if !owners.is_empty() {
                return Ok(owners.iter().filter_map(|id| ids.find(id)).collect());
            }
        }
        if let Some(nodes) = self.with_url_as_id(url) {
            return Ok(nodes.clone());
        }
        Ok(self.site_of(url).into_iter().collect())
    }

    /// The nodes whose ids are this URL, with or without its fragment, in any spelling.
    fn with_url_as_id(&self, url: &str) -> Option<&Vec<Node>> {
        let key = |url: &str| Prefix::stored(url, Rules::default()).ok();
        let by_url = self
            .by_url
            .get_or_init(|| index(self.network.graph.ids().iter().map(key)));
        let without_fragment = url.split_once('#').map_or(url, |(page, _)| page);
        [url, without_fragment]
            .into_iter()
            .find_map(|url| by_url.get(&key(url)?))
    }

    /// In a graph of actors, hosts or domains, an id stands for all its pages. The narrowest is tried first.
    fn site_of(&self, url: &str) -> Option<Node> {
        let ids = self.network.graph.ids();
        let actor = actor(url).ok();
        let is_account = actor.as_ref().is_some_and(|actor| actor.contains('/'));
        if !is_account
            && let Ok(key) = Key::new(url, Rules::default())
            && let Some(node) = ids.find(key.host())
        {
            return Some(node);
        }
        if let Some(actor) = actor
            && let Some(node) = ids.find(&actor)
        {
            return Some(node);
        }

        let own = domain(url).ok()??;
        let node = ids.find(&own)?;
        // A platform stands for none of its accounts if other accounts are nodes.
        let is_part =
            |id: &str| id != own && id.contains(&own) && domain(id).is_ok_and(|theirs| theirs.as_ref() == Some(&own));
        if ids.iter().any(is_part) { None } else { Some(node) }
    }

    /// The prefixes of the entities that the graph was made from, or else an attribute with a usual name for them.
    fn addresses(&self) -> Option<&Addresses> {
        match &self.network.addresses {
            Some(addresses) => Some(addresses),
            None => self
                .from_attributes
                .get_or_init(|| self.addresses_in_attributes())
                .as_ref(),
        }
    }

    fn addresses_in_attributes(&self) -> Option<Addresses> {
        let network = self.network;
        let called = |usual: &str| {
            network
                .attributes
                .iter()
                .find(|(field, _)| loose_name(field.name()) == usual)
        };
        let (_, prefixes) = USUAL_PREFIX_COLUMNS.concat().into_iter().find_map(called)?;
        let ids = network.ids(network.graph.nodes()).ok()?;
        Some(Addresses::new(ids, prefixes.clone(), EntityOptions::default()))
    }

    fn no_such_node(&self, text: &str) -> Error {
        let part = folded(text);
        let mut near = Vec::new();
        if part.chars().count() >= MIN_LETTERS_TO_SUGGEST
            && let Some(by_name) = self.by_name.get()
        {
            for (name, nodes) in by_name {
                if name.contains(&part) {
                    near.extend(nodes);
                }
            }
            near.sort_unstable();
            near.truncate(MAX_NEAREST);
        }
        Error::UnknownNode {
            text: text.to_owned(),
            nearest: self.candidates(&near),
        }
    }

    fn candidates(&self, nodes: &[Node]) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for &node in nodes {
            let name = self.names().map_or("", |names| names.get(node as usize));
            candidates.push(Candidate {
                node,
                id: self.network.graph.ids().get(node).to_owned(),
                name: (!name.is_empty()).then(|| name.to_owned()),
            });
        }
        candidates
    }
}

/// The nodes that have each key. `keys` has the key of each node in turn.
fn index<K: Eq + Hash>(keys: impl Iterator<Item = Option<K>>) -> HashMap<K, Vec<Node>> {
    let mut nodes = HashMap::<K, Vec<Node>>::new();
    for (node, key) in (0..).zip(keys) {
        if let Some(key) = key {
            nodes.entry(key).or_default().push(node);
        }
    }
    nodes
}
