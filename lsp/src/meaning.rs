//! What the names, fields and keys of a file refer to.
//!
//! Nothing is run. A use such as `app.ports[0].name` starts at its variable's definition, which may be a `load` or
//! another such use, and is followed one step at a time. What is reached on the way is a [`Thing`], and each word that
//! names something on the way is a [`Mention`]. Hover, definition, references and rename all work on mentions.

use std::{path::PathBuf, sync::Arc};

use ytt_compiler::{
    Span,
    table::{Argument, Attachment, DefinitionKind, Meaning, Step, Use, Word},
};

use crate::{
    manual::{self, Entry},
    project::{Project, Segment, ValuePath},
    source::{Key, Source},
};

/// How many definitions in a row are followed. Variables and modules can refer to each other in a circle.
const MOST_HOPS: usize = 24;

/// The types that have methods, as the manual names them.
pub const TYPES: [&str; 4] = ["string", "list", "dict", "set"];

/// What some code evaluates to, as far as that can be told.
#[derive(Clone)]
pub enum Thing {
    Unknown,
    /// A builtin, a module or a member of one, by its name in the manual.
    Documented(String),
    Value(ValuePath),
    /// A private library, by its directory.
    Library(String),
    LibraryMethod {
        library: String,
        name: String,
    },
    /// A function, by the index of its definition.
    Function(Arc<Source>, usize),
    /// What `struct.make` gives, with its keywords.
    Struct(Arc<Source>, Vec<Word>),
}

#[derive(Clone, PartialEq)]
pub enum Target {
    /// A variable, a function, a parameter or a struct's field, by where it is defined.
    Definition(PathBuf, Word),
    Value(ValuePath),
    Documented(&'static Entry),
    File(PathBuf),
}

#[derive(Clone)]
pub struct Mention {
    pub word: Word,
    pub target: Target,
    /// It stands in code without quotes, so it has to be a name.
    pub is_bare: bool,
}

pub struct Resolver<'p> {
    project: &'p Project,
    source: &'p Arc<Source>,
    hops: usize,
    /// `None` while a definition is followed, whose words are not wanted.
    mentions: Option<Vec<Mention>>,
}

pub fn mentions(project: &Project, source: &Arc<Source>) -> Vec<Mention> {
    let mut resolver = Resolver { project, source, hops: 0, mentions: Some(Vec::new()) };
    let code = source.code();
    code.table.uses.iter().for_each(|used| _ = resolver.use_of(used));
    for (index, definition) in code.table.definitions.iter().enumerate() {
        if let DefinitionKind::Loaded { module, original } = &definition.kind {
            resolver.load(index, module, original);
        }
    }
    for annotation in &code.annotations {
        resolver.mention_documented(annotation, &format!("@{}", annotation.text));
    }
    if source.declares_values() || project.values_files.iter().any(|(_, path)| *path == source.path) {
        let mut nodes = Vec::new();
        for document in &source.outline().documents {
            let root = project.values_root(&source.path, document);
            root.as_ref().inspect(|root| resolver.keys(&document.keys, root));
            list_nodes(document.line, root, &document.keys, &mut nodes);
        }
        code.table.attachments.iter().for_each(|attachment| resolver.attachment(attachment, &nodes));
    }
    resolver.mentions.unwrap_or_default()
}

/// The line of a document or an item, and the data value that it stands for, if any.
type NodeAt = (u32, Option<ValuePath>);

/// Adds a node and all below it, in the order of the text.
fn list_nodes(line: u32, path: Option<ValuePath>, children: &[Key], nodes: &mut Vec<NodeAt>) {
    nodes.push((line, path.clone()));
    for key in children {
        list_nodes(key.line, path.as_ref().map(|path| path.child(key)), &key.children, nodes);
    }
}

/// A comment belongs to the last node that starts on its line, or else to the first on a later one.
fn owner_of_comment(line: u32, nodes: &[NodeAt]) -> Option<&ValuePath> {
    let (earlier, later) = nodes.split_at(nodes.partition_point(|(start, _)| *start <= line));
    earlier.last().filter(|(start, _)| *start == line).or(later.first())?.1.as_ref()
}

fn target_of(source: &Source, definition: usize) -> Target {
    Target::Definition(source.path.clone(), source.code().table.definitions[definition].name.clone())
}

impl<'p> Resolver<'p> {
    pub fn new(project: &'p Project, source: &'p Arc<Source>) -> Self {
        Self { project, source, hops: 0, mentions: None }
    }

    /// What the variable with that index holds.
    pub fn definition(&self, index: usize) -> Thing {
        let table = &self.source.code().table;
        let mut further = Resolver { hops: self.hops + 1, mentions: None, ..*self };
        match &table.definitions[index].kind {
            _ if self.hops > MOST_HOPS => Thing::Unknown,
            DefinitionKind::Alias(used) => further.use_of(&table.uses[*used]),
            DefinitionKind::Element(used) => {
                let collection = further.use_of(&table.uses[*used]);
                further.step(collection, &Step::Index, false)
            }
            DefinitionKind::Function { .. } => Thing::Function(Arc::clone(self.source), index),
            DefinitionKind::Loaded { module, original } => match module.text.strip_prefix("@ytt:") {
                Some(name) => Thing::Documented(name.to_owned()),
                None => self.loaded(module, original).map_or(Thing::Unknown, |(file, index)| self.global(&file, index)),
            },
            DefinitionKind::Variable | DefinitionKind::Parameter => Thing::Unknown,
        }
    }

    /// Follows `steps` from a thing.
    pub fn follow(&mut self, start: Thing, steps: &[Step]) -> Thing {
        steps.iter().enumerate().fold(start, |thing, (at, step)| {
            self.step(thing, step, matches!(steps.get(at + 1), Some(Step::Call { .. })))
        })
    }

    /// The module and the definition in it that a name is loaded from.
    pub fn loaded(&self, module: &Word, original: &Word) -> Option<(Arc<Source>, usize)> {
        export(self.project.find_file(&self.source.path, &module.text)?, &original.text)
    }

    fn global(&self, source: &Arc<Source>, index: usize) -> Thing {
        Resolver { project: self.project, source, hops: self.hops + 1, mentions: None }.definition(index)
    }

    fn use_of(&mut self, used: &Use) -> Thing {
        let start = match used.meaning {
            Meaning::Defined(index) => {
                if self.mentions.is_some() {
                    let definition = &self.source.code().table.definitions[index];
                    let target = match &definition.kind {
                        // Unless it has an alias, a loaded name is the module's own.
                        DefinitionKind::Loaded { module, original }
                            if original.span.start == definition.name.span.start =>
                        {
                            self.loaded_target(module, original)
                        }
                        _ => None,
                    };
                    self.mention(&used.name, target.unwrap_or_else(|| target_of(self.source, index)), true);
                }
                self.definition(index)
            }
            Meaning::Builtin => self.mention_documented(&used.name, &used.name.text),
            Meaning::Undefined => Thing::Unknown,
        };
        let thing = self.follow(start, &used.path);
        // The key in `hasattr(thing, "key")` or `"key" in thing` is a mention too.
        if let Some(key) = &used.looked_up {
            self.step(thing.clone(), &Step::Key(key.clone()), false);
        }
        thing
    }

    fn loaded_target(&self, module: &Word, original: &Word) -> Option<Target> {
        let documented = manual::find(&module.text).map(Target::Documented);
        documented.or_else(|| self.loaded(module, original).map(|(file, index)| target_of(&file, index)))
    }

    fn load(&mut self, index: usize, module: &Word, original: &Word) {
        self.mention_documented(module, &module.text);
        self.mention_file(module);
        let has_alias = original.span.start != self.source.code().table.definitions[index].name.span.start;
        if let Some(target) = self.loaded_target(module, original).filter(|_| has_alias) {
            self.mention(original, target, true);
        }
    }

    /// `is_called` tells that a call comes next, so that a field of plain data is one of its methods.
    fn step(&mut self, thing: Thing, step: &Step, is_called: bool) -> Thing {
        match (thing, step) {
            (Thing::Documented(owner), Step::Field(name)) if owner == "data" && name.text == "values" => {
                self.mention_documented(name, "data.values");
                Thing::Value(ValuePath::root(self.project.library_of(&self.source.path)))
            }
            (Thing::Documented(owner), Step::Field(name)) => {
                self.mention_documented(name, &format!("{owner}.{}", name.text))
            }
            (Thing::Library(library), Step::Field(name)) => {
                self.mention_documented(name, &format!("{}.{}", manual::LIBRARY, name.text));
                Thing::LibraryMethod { library, name: name.text.clone() }
            }
            (Thing::Struct(source, fields), Step::Field(name) | Step::Key(name)) => {
                if let Some(field) = fields.iter().find(|field| field.text == name.text) {
                    self.mention(name, Target::Definition(source.path.clone(), field.clone()), true);
                }
                Thing::Unknown
            }
            (_, Step::Field(name)) if is_called => {
                let method = TYPES.iter().find_map(|owner| manual::find(&format!("{owner}.{}", name.text)));
                method.map_or(Thing::Unknown, |method| self.mention_documented(name, &method.name))
            }
            (Thing::Value(path), Step::Field(name) | Step::Key(name)) => {
                let path = path.key(&name.text);
                self.mention(name, Target::Value(path.clone()), matches!(step, Step::Field(_)));
                Thing::Value(path)
            }
            (Thing::Value(path), Step::Index) => Thing::Value(path.then(Segment::Element)),
            (value @ Thing::Value(_), Step::Slice) => value,
            (callee, Step::Call { first, keywords }) => self.call(callee, first, keywords),
            _ => Thing::Unknown,
        }
    }

    fn call(&mut self, callee: Thing, first: &Argument, keywords: &[Word]) -> Thing {
        match (callee, first) {
            (Thing::Documented(name), Argument::String(library)) if name == "library.get" => {
                Thing::Library(self.project.library_beside(&self.source.path, &library.text))
            }
            (Thing::Documented(name), Argument::String(path)) if name == "data.read" => {
                self.mention_file(path);
                Thing::Unknown
            }
            (Thing::Documented(name), _)
                if ["struct.make", "struct.make_and_bind", "module.make"].contains(&&*name) =>
            {
                for field in keywords {
                    self.mention(field, Target::Definition(self.source.path.clone(), field.clone()), true);
                }
                Thing::Struct(Arc::clone(self.source), keywords.to_vec())
            }
            (Thing::LibraryMethod { library, name }, _) => self.library_call(library, &name, first),
            (Thing::Function(source, index), _) => {
                for parameter in source.code().table.parameters(index) {
                    let target = Target::Definition(source.path.clone(), parameter.clone());
                    keywords.iter().find(|it| it.text == parameter.text).inspect(|it| self.mention(it, target, true));
                }
                Thing::Unknown
            }
            _ => Thing::Unknown,
        }
    }

    fn library_call(&mut self, library: String, method: &str, first: &Argument) -> Thing {
        match (method, first) {
            ("with_data_values" | "with_data_values_schema", _) => {
                if self.mentions.is_some() {
                    self.given_values(first, &ValuePath::root(&*library));
                }
                Thing::Library(library)
            }
            ("data_values", _) => Thing::Value(ValuePath::root(library)),
            ("export", Argument::String(name)) => {
                let files = self.project.members_of(&library).map(|(_, member)| self.project.source(member));
                let found = files.filter(|file| file.is_module()).find_map(|file| export(file, &name.text));
                let Some((file, index)) = found else { return Thing::Unknown };
                self.mention(name, target_of(&file, index), true);
                self.global(&file, index)
            }
            _ => Thing::Unknown,
        }
    }

    /// Mentions the keys in code that gives a data value, its default or an example of it.
    fn attachment(&mut self, Attachment { line, annotation, value }: &Attachment, nodes: &[NodeAt]) {
        let value = match (annotation.as_deref(), value) {
            (None | Some("schema/default"), _) => value,
            (Some("schema/examples"), Argument::List(pair)) if let [_description, example] = &pair[..] => example,
            _ => return,
        };
        owner_of_comment(*line, nodes).inspect(|path| self.given_values(value, path));
    }

    /// Mentions the keys of dicts, or of the YAML in a function of this file, that are given as the values at `path`.
    fn given_values(&mut self, argument: &Argument, path: &ValuePath) {
        let (source, table) = (self.source, &self.source.code().table);
        match argument {
            Argument::Dict(entries) => {
                for (key, value) in entries {
                    self.mention(key, Target::Value(path.key(&key.text)), false);
                    self.given_values(value, &path.key(&key.text));
                }
            }
            Argument::List(items) => {
                items.iter().for_each(|item| self.given_values(item, &path.then(Segment::Element)));
            }
            Argument::Use(start) => {
                let used = table.uses.iter().find(|used| used.name.span.start == *start);
                if let Some(Use { meaning: Meaning::Defined(index), .. }) = used
                    && let DefinitionKind::Function { span: Span { start, end }, .. } = table.definitions[*index].kind
                {
                    let keys = source.outline().documents.iter().flat_map(|document| &document.keys);
                    self.keys(keys.filter(|key| (start.line..=end.line).contains(&key.line)), path);
                }
            }
            Argument::String(_) | Argument::Other => {}
        }
    }

    fn keys<'k>(&mut self, keys: impl IntoIterator<Item = &'k Key>, parent: &ValuePath) {
        for key in keys {
            let path = parent.child(key);
            self.keys(&key.children, &path);
            key.name.as_ref().inspect(|name| self.mention(name, Target::Value(path), false));
        }
    }

    fn mention_documented(&mut self, word: &Word, name: &str) -> Thing {
        if let Some(entry) = self.mentions.as_ref().and_then(|_| manual::find(name)) {
            self.mention(word, Target::Documented(entry), true);
        }
        Thing::Documented(name.to_owned())
    }

    fn mention_file(&mut self, location: &Word) {
        if let Some(file) = self.project.find_file(&self.source.path, &location.text) {
            self.mention(location, Target::File(file.path.clone()), false);
        }
    }

    fn mention(&mut self, word: &Word, target: Target, is_bare: bool) {
        if let Some(mentions) = &mut self.mentions {
            mentions.push(Mention { word: word.clone(), target, is_bare });
        }
    }
}

fn export(module: Arc<Source>, name: &str) -> Option<(Arc<Source>, usize)> {
    let (index, _) = module.code().exports().find(|(_, definition)| definition.name.text == name)?;
    Some((module, index))
}
