//! Where a result goes, and in what form.

use std::path::{Component, Path, PathBuf};

use ytt_engine::{Diagnostic, Diagnostics, Format, Kind, Output, OutputFile, SchemaFormat, Severity};
use ytt_files::{NewFile, OutputDirectory};
use ytt_yaml::{Item, Node, Pos, write};

use crate::{
    arguments::Settings,
    console::{self, Result, input_error, printable},
    inputs::Reader,
    interrupt,
};

/// What `-o` asks for. The first of each kind wins.
#[derive(Clone, Copy)]
pub struct OutputType {
    pub format: Format,
    pub schema: Option<SchemaFormat>,
}

#[derive(Clone, Copy)]
pub enum Destination<'a> {
    Stdout,
    Bulk,
    Directory { path: &'a Path, emptied: bool },
}

impl OutputType {
    pub fn parse(names: &[String]) -> Result<Self> {
        let (mut format, mut schema) = (None, None);
        for name in names {
            match name.as_str() {
                "yaml" => format = format.or(Some(Format::Yaml)),
                "json" => format = format.or(Some(Format::Json)),
                "jsonl" => format = format.or(Some(Format::JsonLines)),
                "pos" => format = format.or(Some(Format::Positions)),
                "openapi-v3" => schema = schema.or(Some(SchemaFormat::OpenApi)),
                "json-schema" => schema = schema.or(Some(SchemaFormat::JsonSchema)),
                _ => {
                    let error = input_error(format!("unknown output type '{name}'"));
                    return Err(error.hint("the types are yaml, json, jsonl, pos, openapi-v3 and json-schema").into());
                }
            }
        }
        // Editors and validators read JSON Schema as JSON.
        let default = if schema == Some(SchemaFormat::JsonSchema) { Format::JsonLines } else { Format::Yaml };
        Ok(Self { format: format.unwrap_or(default), schema })
    }
}

impl<'a> Destination<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        match (&settings.emptied_output_directory, &settings.output_files) {
            _ if settings.bulk_out => Self::Bulk,
            (Some(path), _) => Self::Directory { path, emptied: true },
            (None, Some(path)) => Self::Directory { path, emptied: false },
            (None, None) => Self::Stdout,
        }
    }

    pub fn format(self, wanted: Format) -> Format {
        match self {
            Self::Stdout => wanted,
            Self::Bulk => Format::Yaml,
            Self::Directory { .. } => file_format(wanted),
        }
    }
}

/// Positions are only for reading on the spot, so a template's file gets YAML instead.
pub fn file_format(wanted: Format) -> Format {
    if wanted == Format::Positions { Format::Yaml } else { wanted }
}

/// The warning for someone who takes only the stream of an output that also has text files.
pub fn text_left_out(output: &Output, flags: &str) -> Option<Diagnostic> {
    let file = output.file(0).filter(|file| file.is_text)?;
    let message = format!("Non-YAML templates, such as '{}', are not part of the output stream", file.path);
    Some(Diagnostic::new(Severity::Warning, Kind::Output, message).hint(format!("to write them, use {flags}")))
}

/// Applies `--warnings-as-errors` to a warning of the command's own.
pub fn unless_fatal(mut warning: Diagnostic, settings: &Settings) -> Result<Diagnostic, Diagnostics> {
    if !settings.request.warnings_as_errors {
        return Ok(warning);
    }
    warning.severity = Severity::Error;
    Err(warning.into())
}

/// The files of an output, each with the input that it came from.
pub fn new_files<'a>(output: &'a Output, reader: &'a Reader) -> Vec<NewFile<'a>> {
    let describe =
        |file: OutputFile<'a>| NewFile { path: file.path, content: file.content, source: reader.source(file.source) };
    output.files().map(describe).collect()
}

pub fn write_directory(output: &Output, path: &Path, emptied: bool, reader: &Reader) -> Result {
    let (inputs, files) = (reader.protected(), new_files(output, reader));
    let directory = OutputDirectory::new(path, &inputs)?;
    interrupt::held_during(|| Ok(if emptied { directory.write_only(&files) } else { directory.write(&files) }?))?;
    let mut listing = String::new();
    for file in files {
        let shown = tidy(&path.join(ytt_files::relative_path(file.path)?));
        listing += &format!("creating: {}\n", printable(&shown.to_string_lossy()));
    }
    console::print(listing.as_bytes())
}

/// The path without `.`, and without any `..` that undoes the name before it.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// What `--files-inspect` prints.
pub fn path_list(paths: &[&str], format: Format) -> Result<Vec<u8>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let items: Vec<Item> = paths.iter().map(|path| element(Node::str(path))).collect();
    encode(Node::array(&items), format)
}

/// What `--bulk-out` prints after a render that succeeded.
pub fn bulk_files<'a>(files: impl Iterator<Item = OutputFile<'a>>) -> Result<Vec<u8>> {
    let fields = |file: OutputFile<'a>| [entry("name", Node::str(file.path)), entry("data", Node::bytes(file.content))];
    let files: Vec<[Item; 2]> = files.map(fields).collect();
    let items: Vec<Item> = files.iter().map(|fields| element(Node::map(fields))).collect();
    bulk((!items.is_empty()).then(|| entry("files", Node::array(&items))))
}

/// What `--bulk-out` prints after a render that failed.
pub fn bulk_errors(errors: &Diagnostics) -> Result<Vec<u8>> {
    bulk(Some(entry("errors", Node::str(errors.to_string().trim_end()))))
}

fn bulk(field: Option<Item>) -> Result<Vec<u8>> {
    let mut line = encode(Node::map(field.as_slice()), Format::JsonLines)?;
    line.pop();
    Ok(line)
}

fn encode(node: Node, format: Format) -> Result<Vec<u8>> {
    let (mut text, document, unlimited) = (Vec::new(), element(node), &mut |_| true);
    let style = write::JsonStyle { keep_order: true, ..Default::default() };
    let written = match format {
        Format::Json => write::json(&mut text, &document, style, unlimited),
        Format::JsonLines => write::json(&mut text, &document, style, unlimited).map(|()| text.push(b'\n')),
        Format::Positions => write::positions(&mut text, &document, &|_| String::new(), &mut 0, unlimited),
        _ => write::yaml(&mut text, &document, unlimited),
    };
    written.map_err(|error| Diagnostic::new(Severity::Error, Kind::Output, error.message))?;
    Ok(text)
}

fn element(value: Node) -> Item {
    Item::element(value, Pos::NONE)
}

fn entry<'a>(key: &'a str, value: Node<'a>) -> Item<'a> {
    Item::entry(Node::str(key), value, Pos::NONE)
}
