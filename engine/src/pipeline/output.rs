//! Writing documents and files in the format that was asked for.

use std::{ops::Range, sync::Arc};

use ytt_diagnostics::Result;
use ytt_vm::{Activity, Vm};
use ytt_yaml::{
    Item, Node, Pos,
    write::{self, JsonStyle, Reuse},
};

use super::{Session, origins, templates::Evaluated};
use crate::{
    Excerpt, Format, Output,
    api::{Part, PartContent},
    encode,
    tree::rewrite,
};

pub(super) struct Writer<'a, 'v> {
    vm: &'a Vm<'v>,
    session: &'v Session<'v>,
    reuse: Reuse<'a>,
    output: Output,
    gutter_width: usize,
}

impl<'a, 'v> Writer<'a, 'v> {
    pub fn new(vm: &'a Vm<'v>, session: &'v Session<'v>, reuse: Reuse<'a>) -> Self {
        Self { vm, session, reuse, output: Output::default(), gutter_width: 0 }
    }

    pub fn document(mut self, document: Item<'v>) -> Result<Output> {
        let _timer = self.vm.time(Activity::Stage("output"));
        self.append(&document)?;
        Ok(self.output)
    }

    pub fn text(self, text: String) -> Result<Output> {
        self.vm.check_limits(text.len())?;
        Ok(Output { stream: text.into_bytes(), ..self.output })
    }

    pub fn files(mut self, evaluated: Evaluated<'v>) -> Result<Output> {
        let _timer = self.vm.time(Activity::Stage("output"));
        for (index, text) in evaluated.texts {
            self.vm.count_memory_until_end(text.len())?;
            self.add_file(index, PartContent::Text(text.to_vec()));
        }
        if let Reuse::Copy(_, like) = self.reuse {
            self.output.stream.reserve(like.len() + like.len() / 8);
        }
        let mut documents = evaluated.documents.iter().zip(evaluated.owners).peekable();
        for index in evaluated.yaml_files {
            let first = self.output.documents.len();
            while let Some((document, _)) = documents.next_if(|(_, owner)| *owner == index) {
                self.append(document)?;
            }
            let end = self.output.stream.len();
            let start = self.output.documents.get(first).map_or(end, |document| document.start);
            self.add_file(index, PartContent::Documents(start..end));
        }
        Ok(self.output)
    }

    /// Finds what could not be written, whatever the unknown values turn out to be.
    pub fn check(mut self, evaluated: Evaluated<'v>) -> Result<()> {
        let _timer = self.vm.time(Activity::Stage("output"));
        let sure: Vec<_> = evaluated.documents.iter().filter(|it| ytt_vm::doubt_of(it).is_none()).copied().collect();
        let known = rewrite(self.vm, Node::array(self.vm.slice(&sure)?), &mut |item, _| {
            Ok(matches!(item.value, Node::Unknown(_)).then_some(Item { value: Node::Null, ..*item }))
        })?;
        known.items().unwrap_or_default().iter().try_for_each(|document| self.append(document))
    }

    fn add_file(&mut self, index: usize, content: PartContent) {
        let source = self.session.project.source(index);
        self.output.files.push(Part { path: Arc::clone(&source.path), source: source.input_index(), content });
    }

    fn append(&mut self, document: &Item<'v>) -> Result<()> {
        if !document.is_empty_document() {
            let range = self.write(document).map_err(|error| error.or_at(document.pos))?;
            if self.session.request.origins && self.session.request.format == Format::Yaml {
                let text = &self.output.stream[range.clone()];
                self.output.origins.push(origins::of_lines(self.vm, self.session, document, text)?);
            }
            self.output.documents.push(range);
            for path in &self.session.request.excerpts {
                let excerpt = item_at(document, path).map(|item| self.excerpt(item)).transpose()?;
                self.output.excerpts.push(excerpt);
            }
        }
        Ok(())
    }

    fn excerpt(&self, item: &Item<'v>) -> Result<Excerpt> {
        let text = match item.value {
            Node::Str(text) | Node::BigInt(text) => Some(String::from_utf8_lossy(text.get()).into_owned()),
            Node::Int(number) => Some(number.to_string()),
            Node::Bool(truth) => Some(truth.to_string()),
            _ => None,
        };
        self.vm.count_memory_until_end(size_of::<Excerpt>() + text.as_ref().map_or(0, String::len))?;
        let file = self.session.project.source_of(item.pos.file);
        Ok(Excerpt { text, place: file.map(|file| (file.origin().into(), item.pos.line)) })
    }

    fn write(&mut self, document: &Item<'v>) -> Result<Range<usize>> {
        let (format, out) = (self.session.request.format, &mut self.output.stream);
        if matches!(format, Format::Yaml | Format::ExactYaml) && !self.output.documents.is_empty() {
            out.extend_from_slice(b"---\n");
        }
        let (start, reuse) = (out.len(), self.reuse.reborrow());
        match format {
            Format::Yaml => {
                encode::guarded(self.vm, out, document, |out, guard| write::yaml_reusing(out, document, reuse, guard))?;
            }
            Format::ExactYaml => {
                encode::guarded(self.vm, out, document, |out, guard| write::exact_yaml(out, document, guard))?;
            }
            Format::Json | Format::JsonLines => {
                let style = JsonStyle { keep_order: format == Format::JsonLines, ..JsonStyle::default() };
                encode::guarded(self.vm, out, document, |out, guard| {
                    write::json_reusing(out, document, style, reuse, guard)
                })?;
                out.extend((format == Format::JsonLines).then_some(b'\n'));
            }
            Format::Positions => {
                let describe = |pos: Pos| format!("{}:{}", self.session.name_in_positions(pos.file), pos.line);
                encode::guarded(self.vm, out, document, |out, guard| {
                    write::positions(out, document, &describe, &mut self.gutter_width, guard)
                })?;
            }
        }
        Ok(start..out.len())
    }
}

fn item_at<'a, 'v>(document: &'a Item<'v>, path: &[String]) -> Option<&'a Item<'v>> {
    let child = |parent: &'a Item<'v>, key: &String| {
        parent.value.items()?.iter().find(|item| item.key.as_bytes() == Some(key.as_bytes()))
    };
    path.iter().try_fold(document, child)
}
