//! What to call a node, and how to find it again in another run of the script.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use crate::base::source::{Sources, Span};
use crate::catalog::Class;
use crate::scene::attributes::CONTENT;
use crate::value::{Holds, Place, Store, Value};

/// It holds no position in the text, so it lasts through most edits of the script.
#[derive(Clone, Debug)]
pub struct NodeKey {
    site: Site,
    /// Among the nodes that its place made; for those that a bind makes, among those that are drawn.
    ordinal: usize,
    /// How many places its rank is among, and the text of its own, which tells it if that number changes.
    peers: usize,
    text: String,
}

impl PartialEq for NodeKey {
    fn eq(&self, other: &NodeKey) -> bool {
        (&self.site, self.ordinal) == (&other.site, other.ordinal)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Site {
    source: String,
    class: &'static str,
    name: Option<String>,
    /// Among the places that have all that in common.
    rank: usize,
}

/// The nodes of a picture, by the `id` of their items.
pub(super) type Drawn = FxHashMap<u64, Rc<Store>>;

pub(super) struct Naming {
    sites: FxHashMap<Span, Site>,
    /// By the first of the places that differ only in rank, the last rank.
    last_ranks: FxHashMap<Site, usize>,
    ordinals: FxHashMap<u64, usize>,
    /// By the serial of each store that top-level variables lead to: the shortest expression for it.
    paths: FxHashMap<u64, String>,
    sources: Sources,
}

/// Enough for the nodes of a large scene, and no more of a large table.
const MOST_PATHS: usize = 30_000;
/// In bytes. Down a linked list, the paths would grow with its square.
const LONGEST_PATH: usize = 500;

impl Session {
    pub(super) fn naming(&self) -> Naming {
        let sources = self.sources();
        let census = self.interpreter.scene.census();
        let mut counts: FxHashMap<Site, usize> = FxHashMap::default();
        let site = |(span, class): (Span, Class)| {
            let source = sources.get(span.file);
            let name = declared_name(&source.text[..span.start as usize]).map(String::from);
            let site = Site { source: source.name.clone(), class: class.name, name, rank: 0 };
            let rank = *counts.entry(site.clone()).and_modify(|count| *count += 1).or_default();
            (span, Site { rank, ..site })
        };
        let sites = census.iter().flat_map(|census| census.sites()).map(site).collect();
        Naming {
            sites,
            last_ranks: counts,
            ordinals: census.map(|census| census.ordinals()).unwrap_or_default(),
            paths: self.paths(),
            sources,
        }
    }

    fn paths(&self) -> FxHashMap<u64, String> {
        let variables = self.interpreter.program.variables().into_iter();
        let mut pending: VecDeque<_> =
            variables.map(|(name, store)| (name.to_string(), store)).collect();
        let mut seen = FxHashSet::default();
        let mut paths = FxHashMap::default();
        while let Some((path, store)) = pending.pop_front() {
            if !seen.insert(store.serial) {
                continue;
            }
            let room = match store.holds {
                Holds::Variable(_) => 1,
                _ if path.len() > LONGEST_PATH => 0,
                _ => MOST_PATHS.saturating_sub(paths.len() + pending.len()),
            };
            for (step, part) in parts_of(&store).into_iter().take(room) {
                match (part.store(), step.is_empty()) {
                    (Some(inner), true) => pending.push_front((path.clone(), inner.clone())),
                    (Some(inner), false) => {
                        pending.push_back((format!("{path}{step}"), inner.clone()))
                    }
                    (None, _) => {}
                }
            }
            paths.extend(store.members().map(|members| (members.serial, path.clone())));
            paths.insert(store.serial, path);
        }
        paths
    }

    pub(super) fn node_of(
        &self,
        key: &NodeKey,
        naming: &Naming,
        drawn: &Drawn,
    ) -> Option<Rc<Store>> {
        let span = naming.span_of(key)?;
        let kept = self.interpreter.scene.census()?.node_at(span, key.ordinal);
        kept.or_else(|| naming.made_by_binds(span, drawn).into_iter().nth(key.ordinal))
    }

    /// An expression for that node, if top-level variables lead to it.
    pub fn path_to(&self, key: &NodeKey) -> Option<String> {
        let mut naming = self.naming();
        let node = self.node_of(key, &naming, &Drawn::default())?;
        naming.paths.remove(&node.serial)
    }

    /// Where that node is made, and how many nodes that place makes before it.
    pub fn birth_of(&self, key: &NodeKey) -> Option<(Span, usize)> {
        Some((self.naming().span_of(key)?, key.ordinal))
    }
}

/// Each with what follows an expression for `store` to give it. Nothing that is bound or animated is read.
fn parts_of(store: &Rc<Store>) -> Vec<(String, Value)> {
    let slots = || (0..store.len().min(MOST_PATHS)).map(|index| store.slot(index)).enumerate();
    match &store.holds {
        Holds::Variable(_) => vec![(String::new(), store.slot(0))],
        Holds::Sequence => {
            let stores = slots().filter(|(_, item)| item.store().is_some());
            stores.map(|(index, item)| (format!("[{index}]"), item)).collect()
        }
        Holds::Record(keys) => {
            slots().map(|(index, it)| (field_step(&keys.borrow().names[index]), it)).collect()
        }
        Holds::Object(object) => {
            let attrs = object.class.stored_members().chain(store.has(CONTENT).then_some(CONTENT));
            attrs
                .map(|attr| (format!(".{attr}"), Place::attribute(store.clone(), attr).content()))
                .collect()
        }
        Holds::Members(_) => Vec::new(),
    }
}

/// `.name`, or `["two words"]`.
fn field_step(name: &str) -> String {
    let is_word = name.starts_with(|first: char| !first.is_numeric())
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    match is_word {
        true => format!(".{name}"),
        false => {
            let escaped = name.replace('\\', "\\\\").replace('"', "\\\"").replace('{', "\\{");
            format!("[\"{}\"]", escaped.replace('\n', "\\n"))
        }
    }
}

/// The `ball` of `var ball = show(`, where `before` ends.
fn declared_name(before: &str) -> Option<&str> {
    let statement = before.rsplit(['\n', ';', '{']).next()?;
    let mut words =
        statement.split_once('=')?.0.split([' ', '\t', ':']).filter(|word| !word.is_empty());
    matches!(words.next(), Some("var" | "def")).then(|| words.next())?
}

impl Naming {
    fn span_of(&self, key: &NodeKey) -> Option<Span> {
        let is_peer = |site: &Site| {
            (&site.source, site.class, &site.name)
                == (&key.site.source, key.site.class, &key.site.name)
        };
        let peers: Vec<_> = self.sites.iter().filter(|(_, site)| is_peer(site)).collect();
        let alike = peers.iter().filter(|(span, _)| self.sources.text(**span) == key.text);
        let by_rank = || {
            peers.iter().find(|(_, site)| peers.len() == key.peers && site.rank == key.site.rank)
        };
        let nearest = alike.min_by_key(|(span, site)| (site.rank.abs_diff(key.site.rank), **span));
        by_rank().or(nearest).map(|(span, _)| **span)
    }

    fn made_by_binds(&self, span: Span, drawn: &Drawn) -> Vec<Rc<Store>> {
        let is_one =
            |node: &&Rc<Store>| node.span() == span && !self.ordinals.contains_key(&node.serial);
        let mut nodes: Vec<_> =
            drawn.values().filter(is_one).filter(|it| self.knows(it)).cloned().collect();
        nodes.sort_by_key(|node| node.serial);
        nodes
    }

    /// A glyph, or a scene's Group, is no node of the script's own.
    pub fn knows(&self, node: &Store) -> bool {
        node.class().is_some_and(|class| !class.is_piece && class.is_node())
            && self.sites.contains_key(&node.span())
    }

    pub fn key_of(&self, node: &Store, drawn: &Drawn) -> Option<NodeKey> {
        let among_drawn = || {
            self.made_by_binds(node.span(), drawn).iter().position(|it| it.serial == node.serial)
        };
        let ordinal = self.ordinals.get(&node.serial).copied().or_else(among_drawn)?;
        let site = self.sites.get(&node.span())?.clone();
        let peers = self.last_ranks.get(&Site { rank: 0, ..site.clone() })? + 1;
        Some(NodeKey { site, ordinal, peers, text: self.sources.text(node.span()).into() })
    }

    /// `count` is how many nodes its place has made.
    pub fn name_of(&self, store: &Store, count: usize) -> String {
        let path = self.paths.get(&store.serial);
        let declared = self.sites.get(&store.span()).and_then(|site| site.name.as_ref());
        let ordinal = self.ordinals.get(&store.serial).filter(|_| count > 1);
        match (path, declared, ordinal) {
            (Some(path), ..) if !path.contains(".content") => path.clone(),
            (_, Some(name), Some(ordinal)) => format!("{name}[{ordinal}]"),
            (_, Some(name), None) => name.clone(),
            _ if let Some(Value::String(text)) =
                store.class().and_then(|it| store.given(it.attribute("text")?)) =>
            {
                format!("“{}”", text.chars().take(24).collect::<String>())
            }
            _ => match (store.class(), self.sources.has(store.span())) {
                (Some(class), true) => {
                    let line =
                        self.sources.get(store.span().file).line_and_column(store.span().start).0;
                    match ordinal {
                        Some(ordinal) => format!("{class} {}, line {line}", ordinal + 1),
                        None => format!("{class}, line {line}"),
                    }
                }
                _ => "a value".into(),
            },
        }
    }

    pub fn path_of(&self, store: &Store) -> Option<&str> {
        self.paths.get(&store.serial).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use crate::base::source::Source;
    use crate::base::time::Time;
    use crate::interpreter::Settings;
    use crate::io::files::Files;
    use crate::runtime::{Replay, RunConfig};

    fn paths_in(script: &str) -> Vec<String> {
        let config = RunConfig::new(Settings::default(), Files::below([]));
        let mut replay = Replay::new(config.with_script(Source::new("", "", script)), None);
        replay.seek(Time::ZERO).unwrap();
        replay.session.paths().into_values().collect()
    }

    #[test]
    fn variables_after_a_large_table_have_paths() {
        let paths = paths_in("var rows = for (i in [1..40000]) [i]; var a = []; var b = []");
        // One is the variable's, and one its sequence's.
        assert_eq!(paths.iter().filter(|path| *path == "b").count(), 2);
    }

    #[test]
    fn a_path_is_an_expression() {
        let paths = paths_in("var r = { a: [] }; r['2019'] = []; r['say \"hi\"'] = []");
        for path in ["r.a", r#"r["2019"]"#, r#"r["say \"hi\""]"#] {
            assert!(paths.iter().any(|known| known == path), "{path} is not in {paths:?}");
        }
    }

    #[test]
    fn paths_do_not_go_down_all_of_a_linked_list() {
        let paths = paths_in("var list = null; for (i in [1..2000]) list = { next: list }");
        assert!(paths.len() < 200);
    }
}
