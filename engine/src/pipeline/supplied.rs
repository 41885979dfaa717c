//! Turning the values that a request supplies into layers.

use ytt_compiler::{
    diagnostic::{Kind, Problem, Result},
    placeholders,
};
use ytt_vm::Vm;
use ytt_yaml::{FileId, Item, MAX_DEPTH, Meta, Node, Pos, Unknown, read};

use super::{Session, layer::Layer};
use crate::{
    File, Task, Values,
    api::Form,
    decode,
    overlay::{REPLACE_WHOLE, Style},
    path::Path,
    project::Role,
};

const UNKNOWN_TAG: &str = "!unknown";

pub(super) fn layers<'v>(vm: &Vm<'v>, session: &Session<'v>) -> Result<&'v [Layer<'v>]> {
    let mut layers = Vec::new();
    for (index, values) in session.supplied.iter().enumerate() {
        let pos = Pos { file: FileId::supplied(index), line: 1 };
        let documents = documents(vm, session, values, pos).map_err(|error| error.or_at(pos))?;
        for &document in documents {
            let layer = Layer::new(Role::Values, document, Style::Plain);
            layers.push(values.library.as_deref().map_or(Ok(layer), |route| layer.routed(route, pos))?);
        }
    }
    vm.slice(&layers)
}

fn documents<'v>(vm: &Vm<'v>, session: &Session<'v>, values: &'v Values, pos: Pos) -> Result<&'v [Item<'v>]> {
    if values.content.len() > File::MAX_SIZE {
        return Err(Problem::fixed_limit("these values are past the size limit of 1 GiB").into());
    }
    if values.path.len() > MAX_DEPTH {
        return Err(Problem::fixed_limit(format!("this key is past the nesting limit of {MAX_DEPTH} levels")).into());
    }
    let leaf = match values.form {
        Form::Documents => {
            let documents: Vec<_> = parse(vm, session, values, pos)?
                .iter()
                .filter(|document| !document.is_empty_document())
                .copied()
                .collect();
            return with_unknowns(vm, session, values, vm.slice(&documents)?);
        }
        Form::Yaml => match parse(vm, session, values, pos)? {
            [] => Item::element(Node::Null, pos),
            [document, ..] => *document,
        },
        Form::Text => Item::element(Node::bytes(&values.content), pos),
        Form::Unknown => {
            vm.with_meta(Item::element(Node::Null, pos), Meta { tag: Some(UNKNOWN_TAG), ..Meta::default() })
        }
    };
    let mut item = vm.with_meta(Item { pos, ..leaf }, REPLACE_WHOLE.with_spelling_of(leaf.meta()));
    for key in values.path.iter().rev() {
        if key.contains(':') {
            let problem = Problem::new(Kind::Input, "the key of a data value cannot hold a colon");
            return Err(problem
                .hint("a private library is named first, as in @app:db.host; set other such keys in a values file")
                .into());
        }
        item = Item::element(Node::map(vm.slice(&[Item { key: Node::str(key), ..item }])?), pos);
    }
    with_unknowns(vm, session, values, vm.slice(&[item])?)
}

fn parse<'v>(vm: &Vm<'v>, session: &Session<'v>, values: &'v Values, pos: Pos) -> Result<&'v [Item<'v>]> {
    let text = decode::text(vm, &values.content, pos.file)?;
    let options = read::Options { file: pos.file, strict: session.project.dialect.strict };
    if values.form == Form::Documents && memchr::memmem::find(text.as_bytes(), b"#@").is_some() {
        let comments = decode::guarded(vm, |guard| read::template_within(text, vm.arena(), options, guard))?.comments;
        if let Some(code) = comments.iter().find(|comment| comment.text.starts_with('@')) {
            let problem = Problem::new(Kind::Input, "a values file must be plain YAML, but this line has a #@ comment");
            let hint = "remove the comment, or give the file with -f if it is a #@data/values template";
            return Err(problem.at(Pos { line: code.line, ..pos }).hint(hint).into());
        }
    }
    let plain = decode::guarded(vm, |guard| read::plain_within(text, vm.arena(), options, guard))?;
    placeholders(pos.file, text, &plain.map_key_lines).into_iter().for_each(|warning| session.log.note(warning));
    Ok(plain.documents)
}

/// The documents with each `!unknown` made an unknown value.
fn with_unknowns<'v>(
    vm: &Vm<'v>,
    session: &Session<'v>,
    values: &Values,
    documents: &'v [Item<'v>],
) -> Result<&'v [Item<'v>]> {
    if values.form != Form::Unknown
        && (values.form == Form::Text || memchr::memmem::find(&values.content, b"!").is_none())
    {
        return Ok(documents);
    }
    let documents: Result<Vec<_>> = documents.iter().map(|document| mark_unknowns(vm, session, *document)).collect();
    vm.slice(&documents?)
}

/// A document of data values, with each `!unknown` made an unknown value. Only a check takes one.
pub(super) fn mark_unknowns<'v>(vm: &Vm<'v>, session: &Session<'v>, document: Item<'v>) -> Result<Item<'v>> {
    if has_unknown(vm, &document, 0)? { marked(vm, session, document, &Path::Root) } else { Ok(document) }
}

fn has_unknown(vm: &Vm<'_>, item: &Item<'_>, depth: usize) -> Result<bool> {
    if item.meta.is_some_and(|meta| meta.tag == Some(UNKNOWN_TAG)) {
        return Ok(true);
    }
    let Some(children) = item.value.items() else { return Ok(false) };
    if depth > MAX_DEPTH {
        return Err(ytt_vm::too_deep());
    }
    vm.charge(1 + children.len() / 4)?;
    for child in children {
        if has_unknown(vm, child, depth + 1)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn marked<'v>(vm: &Vm<'v>, session: &Session<'v>, item: Item<'v>, path: &Path<'_>) -> Result<Item<'v>> {
    if item.meta().tag == Some(UNKNOWN_TAG) {
        if session.request.task != Task::Check {
            let problem =
                Problem::new(Kind::Input, "this value is unknown, so nothing can be rendered from it").at(item.pos);
            return Err(problem
                .path(path.to_string())
                .hint("supply the value, or run `ytt check`, which judges all that it can without it")
                .into());
        }
        vm.expect_unknowns();
        let value = Node::Unknown(vm.alloc(Unknown { path: vm.str(&path.to_string())?, pos: item.pos }));
        return Ok(vm.with_meta(Item { value, ..item }, Meta { tag: None, ..item.meta() }));
    }
    let Some(children) = item.value.items() else { return Ok(item) };
    let is_map = matches!(item.value, Node::Map(_));
    let copy = vm.slice_with(children.len(), |at| children[at])?;
    for (at, child) in copy.iter_mut().enumerate() {
        *child = marked(vm, session, *child, &path.child(item.value, at, child))?;
    }
    Ok(Item { value: if is_map { Node::map(copy) } else { Node::array(copy) }, ..item })
}
