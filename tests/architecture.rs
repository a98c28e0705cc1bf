//! The rules of `docs/architecture.md`, checked against the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

/// A module may use only those before it.
const LAYERS: [&str; 20] = [
    "sys", "simd", "types", "messages", "attacks", "board", "eval", "mate", "record", "book", "search", "play",
    "analysis", "protocol", "engine", "usi", "csa", "cli", "fuzz", "unstable",
];
/// The layers that run with no operating system.
const CORE: std::ops::RangeInclusive<usize> = 1..=13;
const MOST_UNSTABLE_ITEMS: usize = 60;

/// From the crate's root, as in `["search", "tt"]`, or from another crate's, as in `["::", "std", "fs"]`.
type Name = Vec<String>;

/// What one file names, outside its tests.
#[derive(Default)]
struct Module {
    name: Name,
    children: Vec<String>,
    uses: Vec<Name>,
    /// By the name that it is given here.
    re_exports: BTreeMap<String, Name>,
    /// What each name in a `use` stands for.
    imported: BTreeMap<String, Name>,
}

impl Module {
    fn absolute(&self, path: &[String]) -> Name {
        let ups = path.iter().take_while(|part| *part == "super").count();
        match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            "super" => [&self.name[..self.name.len() - ups], &path[ups..]].concat(),
            "self" => [&self.name, &path[1..]].concat(),
            _ if self.children.contains(&path[0]) => [&self.name, path].concat(),
            first if self.imported.contains_key(first) => [&self.imported[first], &path[1..]].concat(),
            _ => [&["::".to_owned()], path].concat(),
        }
    }
}

/// Each path in a `use`, with the name that it gets.
fn flatten(tree: &syn::UseTree, prefix: &[String]) -> Vec<(String, Name)> {
    let with = |part: &dyn ToString| [prefix, &[part.to_string()]].concat();
    match tree {
        syn::UseTree::Path(path) => flatten(&path.tree, &with(&path.ident)),
        syn::UseTree::Group(group) => group.items.iter().flat_map(|tree| flatten(tree, prefix)).collect(),
        syn::UseTree::Name(name) if name.ident == "self" => vec![(prefix[prefix.len() - 1].clone(), prefix.to_vec())],
        syn::UseTree::Name(name) => vec![(name.ident.to_string(), with(&name.ident))],
        syn::UseTree::Rename(name) => vec![(name.rename.to_string(), with(&name.ident))],
        syn::UseTree::Glob(_) => vec![("*".into(), with(&"*"))],
    }
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|it| {
        it.meta
            .require_list()
            .is_ok_and(|list| ["test", "all (test ,"].iter().any(|it| list.tokens.to_string().starts_with(it)))
    })
}

impl Visit<'_> for Module {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if !is_for_tests(&item.attrs) {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        for (name, path) in flatten(&item.tree, &[]) {
            let path = self.absolute(&path);
            self.imported.insert(name.clone(), path.clone());
            // Passing on a child's item makes no dependency. Whoever uses the item depends on the child.
            if matches!(item.vis, syn::Visibility::Inherited) || !path.starts_with(&self.name) {
                self.uses.push(path.clone());
            }
            if !matches!(item.vis, syn::Visibility::Inherited) {
                self.re_exports.insert(name, path);
            }
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        arguments.into_iter().flatten().for_each(|argument| self.visit_expr(&argument));
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let parts: Name = path.segments.iter().map(|part| part.ident.to_string()).collect();
        if parts.len() > 1 {
            self.uses.push(self.absolute(&parts));
        }
        visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn at(root: &Path) -> Self {
        let mut all = Self(BTreeMap::new());
        all.add(&root.join("lib.rs"), Vec::new());
        all
    }

    fn ours() -> Self {
        let all = Self::at(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
        assert!(all.0.len() > 200, "only {} files were found", all.0.len());
        all
    }

    fn upward_imports(&self) -> Vec<String> {
        let pairs = self.0.keys().flat_map(|file| self.imports(file).into_iter().map(move |used| (file, used)));
        let upward = pairs.filter(|(file, used)| !file.is_empty() && layer(used) > layer(file));
        upward.map(|(file, used)| format!("{} uses {}", file.join("/"), used.join("/"))).collect()
    }

    fn circles(&self) -> Vec<String> {
        let circles = self.0.keys().filter_map(|file| self.circle(std::slice::from_ref(file), &mut BTreeSet::new()));
        circles.map(|files| Vec::from_iter(files.iter().map(|file| file.join("/"))).join(" -> ")).collect()
    }

    /// These all compile for WebAssembly, and fail only when they are run.
    fn uses_of_the_system_in_the_core(&self) -> Vec<String> {
        let banned = ["fs", "thread", "net", "process", "time/Instant", "time/SystemTime"];
        let core = self.0.values().filter(|module| layer(&module.name).is_some_and(|it| CORE.contains(&it)));
        let uses = core.flat_map(|module| module.uses.iter().map(|path| (module.name.join("/"), path.join("/"))));
        let uses = uses.filter(|(_, path)| banned.iter().any(|name| path.starts_with(&format!("::/std/{name}"))));
        uses.map(|(file, path)| format!("{file} uses {}", &path[3..])).collect()
    }

    fn add(&mut self, file: &Path, name: Name) {
        let syntax = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap();
        let children = syntax.items.iter().filter_map(|item| match item {
            syn::Item::Mod(item) if item.content.is_none() && !is_for_tests(&item.attrs) => {
                Some(item.ident.to_string())
            }
            _ => None,
        });
        let mut module = Module { name: name.clone(), children: children.collect(), ..Module::default() };
        module.visit_file(&syntax);
        for child in &module.children {
            // `sys/system` takes one of several files for `this`.
            let forms = [format!("{child}.rs"), format!("{child}/mod.rs"), "linux.rs".into()];
            let path = forms.map(|form| file.with_file_name(form)).into_iter().find(|path| path.exists());
            self.add(&path.unwrap(), [&name[..], std::slice::from_ref(child)].concat());
        }
        self.0.insert(name, module);
    }

    /// The file that defines what a path names. `None` if it is another crate's, or only a module.
    fn home(&self, path: &[String]) -> Option<Name> {
        let length =
            (0..=path.len()).rfind(|&length| self.0.contains_key(&path[..length])).filter(|_| path[0] != "::")?;
        let module = &self.0[&path[..length]];
        match path.get(length) {
            Some(item) => module.re_exports.get(item).map_or(Some(module.name.clone()), |path| self.home(path)),
            None => module.children.is_empty().then(|| module.name.clone()),
        }
    }

    fn imports(&self, file: &Name) -> BTreeSet<Name> {
        self.0[file].uses.iter().filter_map(|path| self.home(path)).filter(|home| home != file).collect()
    }

    /// A chain of imports from the last file of `chain` back to its first.
    fn circle(&self, chain: &[Name], seen: &mut BTreeSet<Name>) -> Option<Vec<Name>> {
        self.imports(&chain[chain.len() - 1]).into_iter().find_map(|next| match next == chain[0] {
            true => Some(chain.to_vec()),
            false => seen.insert(next.clone()).then(|| self.circle(&[chain, &[next]].concat(), seen))?,
        })
    }
}

fn layer(name: &Name) -> Option<usize> {
    name.first().map(|top| LAYERS.iter().position(|layer| layer == top).unwrap_or_else(|| panic!("{top} has no layer")))
}

#[test]
fn a_module_uses_only_those_above_it() {
    assert_eq!(Crate::ours().upward_imports(), [""; 0]);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_eq!(Crate::ours().circles(), [""; 0]);
}

#[test]
fn the_core_names_no_file_thread_socket_or_clock() {
    assert_eq!(Crate::ours().uses_of_the_system_in_the_core(), [""; 0]);
}

#[test]
fn only_sys_and_simd_name_an_instruction_set() {
    let names_one = |module: &Module| module.uses.iter().any(|path| path.join("/").starts_with("::/std/arch"));
    let modules = Crate::ours().0.into_values().filter(names_one);
    assert_eq!(
        BTreeSet::from_iter(modules.map(|module| module.name[0].clone())),
        ["simd", "sys"].map(String::from).into()
    );
}

#[test]
fn each_rule_is_seen_to_be_broken_however_the_import_is_spelled() {
    for breach in [
        "use crate::engine::Engine;",
        "use crate::engine; fn f(_: engine::Engine) {}",
        "use crate::engine::{self}; fn f() { assert!(engine::Engine::ready()) }",
        "use super::Engine;",
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("engine")).unwrap();
        for (name, text) in [
            ("lib.rs", "mod board; mod engine; pub use engine::Engine;"),
            ("board.rs", &format!("{breach} use std::time; pub struct Board(time::Instant);")),
            ("engine/mod.rs", "mod api; pub use api::Engine;"),
            ("engine/api.rs", "pub struct Engine(crate::board::Board);"),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let broken = Crate::at(folder.path());
        assert_eq!(broken.upward_imports(), ["board uses engine/api"], "{breach}");
        assert_eq!(broken.circles(), ["board -> engine/api", "engine/api -> board"], "{breach}");
        assert_eq!(broken.uses_of_the_system_in_the_core(), ["board uses std/time/Instant"]);
    }
}

#[test]
fn unstable_is_a_short_list_of_named_items() {
    let all = Crate::ours();
    let items = &all.0[&vec!["unstable".to_owned()]].re_exports;
    for (name, path) in items {
        assert!(name != "*" && !all.0.contains_key(path), "{path:?} is a whole module");
    }
    assert!((1..=MOST_UNSTABLE_ITEMS).contains(&items.len()), "there are {}", items.len());
}
