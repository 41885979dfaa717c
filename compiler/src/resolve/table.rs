//! A file's definitions and uses, for tools that read code without running it.
//!
//! The table is made from the resolved tree, only when asked for, and owns its text.

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::bytecode::{CompareOp, UnaryOp};
use crate::context::{Context, Name};
use crate::span::{Place, Span};
use crate::syntax::ast::{
    Annotation, Binding, Block, Clause, Comparison, Expr, ExprKind, Function, Identifier, Literal, Quoted,
    StatementKind, Suffix, SuffixKind,
};

#[derive(Debug, Default)]
pub struct NameTable {
    pub definitions: Vec<Definition>,
    /// Every place where a name is read or bound, the definitions' own among them.
    pub uses: Vec<Use>,
    /// The code that nodes have as their values, and in their annotations.
    pub attachments: Vec<Attachment>,
}

/// An expression that gives a node its value, or is a positional argument of its annotation.
#[derive(Debug)]
pub struct Attachment {
    pub line: u32,
    /// The annotation's name, or `None` for a value.
    pub annotation: Option<String>,
    pub value: Argument,
}

/// A name, or what a string holds, and where it is written. A string's span leaves out its quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

/// A variable, at the first place that binds it.
#[derive(Debug)]
pub struct Definition {
    pub name: Word,
    pub kind: DefinitionKind,
    /// The code that can see it. For a global, this is [`Span::WHOLE_FILE`].
    pub scope: Span,
}

#[derive(Debug)]
pub enum DefinitionKind {
    Variable,
    /// It is bound only once, to what the use with this index reads, as in `app = data.values.app`.
    Alias(usize),
    /// It is bound only by one loop, to each element of what the use with this index reads.
    Element(usize),
    Parameter,
    /// `parameters` are indexes of definitions.
    Function {
        parameters: Vec<usize>,
        span: Span,
    },
    Loaded {
        module: Word,
        original: Word,
    },
}

#[derive(Debug)]
pub struct Use {
    pub name: Word,
    pub meaning: Meaning,
    pub binds: bool,
    /// What follows the name, as `.values.ports[0]` follows `data`.
    pub path: Vec<Step>,
    /// Nothing is asked of the value but its truth, or whether it has a key.
    pub is_only_tested: bool,
    /// The key that `hasattr`, `getattr` or `in` looks for in the value, if that is all that is done with it.
    pub looked_up: Option<Word>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The definition with this index.
    Defined(usize),
    Builtin,
    Undefined,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// `.name`
    Field(Word),
    /// `["name"]`
    Key(Word),
    /// Any other index.
    Index,
    Slice,
    Call {
        first: Argument,
        keywords: Vec<Word>,
    },
}

/// What an attachment or a call's first positional argument, or a value in either, is written as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    String(Word),
    /// The use whose name starts here.
    Use(Place),
    /// The entries that have a string as their key.
    Dict(Vec<(Word, Argument)>),
    /// A list or a tuple.
    List(Vec<Argument>),
    Other,
}

impl NameTable {
    /// The parameters of the definition with this index, if it is a function.
    pub fn parameters(&self, index: usize) -> impl Iterator<Item = &Word> {
        let indexes = match &self.definitions[index].kind {
            DefinitionKind::Function { parameters, .. } => &parameters[..],
            _ => &[],
        };
        indexes.iter().map(|&parameter| &self.definitions[parameter].name)
    }
}

impl Definition {
    /// Whether `load` can have it.
    pub fn is_exported(&self) -> bool {
        self.scope == Span::WHOLE_FILE
            && !self.name.text.starts_with('_')
            && !matches!(self.kind, DefinitionKind::Loaded { .. })
    }
}

struct Builder<'p, 'a> {
    context: &'p Context<'a>,
    table: NameTable,
    /// The index of each variable's definition.
    indexes: HashMap<(Name, Place), usize>,
    /// The variable of each use. A function can read one that is bound further down, so these are looked up last.
    variables: Vec<(Name, Place)>,
    scope: Span,
}

pub(crate) fn build(context: &Context, top_level: &Function) -> NameTable {
    let (table, indexes, variables) = Default::default();
    let mut builder = Builder { context, table, indexes, variables, scope: Span::WHOLE_FILE };
    builder.block(top_level.body);
    let Builder { mut table, indexes, variables, .. } = builder;
    for (used, variable) in table.uses.iter_mut().zip(variables) {
        used.meaning = indexes.get(&variable).map_or(used.meaning, |&index| Meaning::Defined(index));
    }
    table
}

impl Builder<'_, '_> {
    fn block(&mut self, block: Block) {
        for statement in block {
            match statement.kind {
                StatementKind::Value(value) => {
                    self.attach(value.at().line, None, value);
                    self.expression(value);
                }
                StatementKind::Expression(value) | StatementKind::Print(value) | StatementKind::Return(Some(value)) => {
                    self.expression(value)
                }
                StatementKind::Assign { target, value } => self.assign(target, value, DefinitionKind::Alias),
                StatementKind::Update { target, value, .. } => self.assign(target, value, |_| DefinitionKind::Variable),
                StatementKind::Def { name, function } => {
                    let parameters = self.function(function);
                    self.bind(name, DefinitionKind::Function { parameters, span: function.span });
                }
                StatementKind::If { branches, otherwise } => {
                    for (condition, body) in branches {
                        self.condition(condition);
                        self.block(body);
                    }
                    self.block(otherwise);
                }
                StatementKind::For { target, source, body } => {
                    self.assign(target, source, DefinitionKind::Element);
                    self.block(body);
                }
                StatementKind::While { condition, body } => {
                    self.expression(condition);
                    self.block(body);
                }
                StatementKind::Load(load) => {
                    for &(name, original) in load.names {
                        let (module, original) = (self.quoted(load.module), self.quoted(original));
                        self.bind(name, DefinitionKind::Loaded { module, original });
                    }
                }
                StatementKind::Items { annotations, .. } => {
                    for Annotation { name, line, arguments } in annotations {
                        let positional = &arguments.values[..arguments.positional_count.into()];
                        positional.iter().for_each(|value| self.attach(*line, Some(*name), value));
                        self.each(arguments.values);
                    }
                }
                StatementKind::String { body, .. } => self.block(body),
                StatementKind::Break
                | StatementKind::Continue
                | StatementKind::Return(None)
                | StatementKind::Alias(_)
                | StatementKind::Text(_) => {}
            }
        }
    }

    /// Gives the definitions of its parameters.
    fn function(&mut self, function: &Function) -> Vec<usize> {
        self.each(function.signature.parameters.iter().filter_map(|(_, default)| default.as_ref()));
        let outside = std::mem::replace(&mut self.scope, function.span);
        let parameters = function.signature.names().map(|name| self.bind(name, DefinitionKind::Parameter)).collect();
        self.block(function.body);
        self.scope = outside;
        parameters
    }

    /// `kind` says what `target` is, if `value` is a single use.
    fn assign(&mut self, target: &Expr, value: &Expr, kind: fn(usize) -> DefinitionKind) {
        let first_use = self.table.uses.len();
        self.expression(value);
        self.target(target, if is_use(value) { kind(first_use) } else { DefinitionKind::Variable });
    }

    fn target(&mut self, target: &Expr, kind: DefinitionKind) {
        match target.kind {
            ExprKind::Name(name) => _ = self.bind(name, kind),
            ExprKind::Tuple(parts) | ExprKind::List(parts) => {
                parts.iter().for_each(|part| self.target(part, DefinitionKind::Variable));
            }
            _ => self.expression(target),
        }
    }

    /// Gives the index of the name's definition.
    fn bind(&mut self, identifier: &Identifier, kind: DefinitionKind) -> usize {
        self.add_use(identifier, &[], true);
        let count = self.table.definitions.len();
        let index = *self.indexes.entry((identifier.name, identifier.defined_at.get())).or_insert(count);
        let name = self.word(identifier.name, identifier.at);
        match self.table.definitions.get_mut(index).map(|earlier| &mut earlier.kind) {
            None => self.table.definitions.push(Definition { name, kind, scope: self.scope }),
            Some(earlier @ (DefinitionKind::Alias(_) | DefinitionKind::Element(_))) => {
                *earlier = DefinitionKind::Variable;
            }
            Some(_) => {}
        }
        index
    }

    fn add_use(&mut self, identifier: &Identifier, suffixes: &[Suffix], binds: bool) {
        let is_builtin = matches!(identifier.binding.get(), Binding::None | Binding::Bool(_) | Binding::Builtin(_));
        self.variables.push((identifier.name, identifier.defined_at.get()));
        self.table.uses.push(Use {
            name: self.word(identifier.name, identifier.at),
            meaning: if is_builtin { Meaning::Builtin } else { Meaning::Undefined },
            binds,
            path: suffixes.iter().map(|suffix| self.step(suffix)).collect(),
            is_only_tested: false,
            looked_up: None,
        });
    }

    fn step(&self, suffix: &Suffix) -> Step {
        match suffix.kind {
            SuffixKind::Attribute(name) => Step::Field(self.word(name, suffix.at)),
            SuffixKind::Index(index) => self.string(index).map_or(Step::Index, Step::Key),
            SuffixKind::Slice(_) => Step::Slice,
            SuffixKind::Call(arguments) => Step::Call {
                first: arguments.values[..arguments.positional_count.into()]
                    .first()
                    .map_or(Argument::Other, |first| self.argument(first)),
                keywords: arguments.keywords.iter().map(|&(name, at)| self.word(name, at)).collect(),
            },
        }
    }

    fn attach(&mut self, line: u32, annotation: Option<Name>, value: &Expr) {
        let annotation = annotation.map(|name| self.context.name(name).to_owned());
        self.table.attachments.push(Attachment { line, annotation, value: self.argument(value) });
    }

    fn argument(&self, value: &Expr) -> Argument {
        match value.kind {
            ExprKind::Dict(entries) => Argument::Dict(
                entries.iter().filter_map(|(key, value)| Some((self.string(key)?, self.argument(value)))).collect(),
            ),
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                Argument::List(items.iter().map(|item| self.argument(item)).collect())
            }
            _ if is_use(value) => Argument::Use(value.at()),
            _ => self.string(value).map_or(Argument::Other, Argument::String),
        }
    }

    fn each<'e, 's: 'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr<'s>>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expr) {
        match expression.kind {
            ExprKind::Name(name) => self.add_use(name, &[], false),
            ExprKind::Compare(Comparison {
                op: CompareOp::In | CompareOp::NotIn,
                left: key,
                right: collection,
                ..
            }) if self.string(key).is_some() => {
                let first_use = self.table.uses.len();
                self.expression(collection);
                self.note_test(collection, first_use, self.string(key), true);
            }
            ExprKind::Postfix(Expr { kind: ExprKind::Name(name), .. }, suffixes) => {
                self.add_use(name, suffixes, false);
                let first_use = self.table.uses.len();
                suffixes.iter().for_each(|suffix| suffix.for_each_operand(|operand| self.expression(operand)));
                if let (function @ ("hasattr" | "getattr"), Some(SuffixKind::Call(arguments))) =
                    (self.context.name(name.name), suffixes.first().map(|suffix| suffix.kind))
                    && let [object, key, ..] = arguments.values
                    && let Some(key) = self.string(key)
                {
                    self.note_test(object, first_use, Some(key), function == "hasattr");
                }
            }
            ExprKind::Lambda(function) => _ = self.function(function),
            ExprKind::Comprehension(comprehension) => {
                let outside = std::mem::replace(&mut self.scope, expression.span);
                for clause in comprehension.clauses {
                    match clause {
                        Clause::For { target, source } => self.assign(target, source, DefinitionKind::Element),
                        Clause::If(condition) => self.expression(condition),
                    }
                }
                self.each(comprehension.key.iter().chain([&comprehension.value]));
                self.scope = outside;
            }
            _ => expression.for_each_operand(|operand| self.expression(operand)),
        }
    }

    fn condition(&mut self, condition: &Expr) {
        match condition.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.condition(operand),
            ExprKind::Logic { operands, .. } => operands.iter().for_each(|operand| self.condition(operand)),
            _ => {
                let first_use = self.table.uses.len();
                self.expression(condition);
                self.note_test(condition, first_use, None, true);
            }
        }
    }

    /// Notes how little is asked of `value`, if it is the use with that index.
    fn note_test(&mut self, value: &Expr, index: usize, looked_up: Option<Word>, is_only_tested: bool) {
        if matches!(value.kind, ExprKind::Name(_) | ExprKind::Postfix(Expr { kind: ExprKind::Name(_), .. }, _)) {
            let used = &mut self.table.uses[index];
            (used.looked_up, used.is_only_tested) = (looked_up, is_only_tested);
        }
    }

    fn word(&self, name: Name, at: Place) -> Word {
        let text = self.context.name(name);
        Word { text: text.to_owned(), span: at.span(text.len()) }
    }

    fn string(&self, expression: &Expr) -> Option<Word> {
        let ExprKind::Literal(Literal::String(string)) = expression.kind else { return None };
        Some(self.quoted(Quoted { string, span: expression.span }))
    }

    fn quoted(&self, Quoted { string, span }: Quoted) -> Word {
        let text = self.context.literals.strings[string as usize].to_str_lossy().into_owned();
        let end = Place { column: span.end.column.saturating_sub(1), ..span.end };
        Word { text, span: Span { start: span.start.after(1), end } }
    }
}

/// Whether the expression is a name, with or without a path.
fn is_use(expression: &Expr) -> bool {
    matches!(expression.kind, ExprKind::Name(_) | ExprKind::Postfix(Expr { kind: ExprKind::Name(_), .. }, _))
}
