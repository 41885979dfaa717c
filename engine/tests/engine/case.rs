//! A file of small projects, each with a request.
//!
//! ```text
//! === what this case shows
//! task values
//! set db.host=example.com
//! -- schema.yml
//! …
//! -- supplied plan.yml
//! …
//! ```
//!
//! The lines after a title are settings, as [`Case::set`] reads them. A `-- supplied` file is a plain values file.

use std::{fs, path::Path, time::Duration};

use ytt_engine::{
    Diagnostics, File, Format, Interface, Key, Options, Outcome, Program, Query, Request, Reusing, SchemaFormat, Task,
    Values,
};

#[derive(Default)]
pub struct Case {
    pub title: String,
    pub files: Vec<(String, String)>,
    pub options: Options,
    pub request: Request,
}

impl Case {
    pub fn all_in(path: &Path) -> Vec<Self> {
        let parse = |text| Self::parse(text).unwrap_or_else(|| panic!("this case has a bad setting: {text}"));
        format!("\n{}", fs::read_to_string(path).unwrap()).split("\n=== ").skip(1).map(parse).collect()
    }

    /// One case, from its title on.
    pub fn parse(text: &str) -> Option<Self> {
        let mut sections = text.trim_end_matches('\n').split("\n-- ");
        let mut head = sections.next()?.lines();
        let mut case = Self { title: head.next()?.to_owned(), ..Self::default() };
        case.options.interface = Interface::Command;
        for section in sections {
            let (name, content) = section.split_once('\n').unwrap_or((section, ""));
            let content = format!("{content}\n");
            match name.strip_prefix("supplied ").map(Key::split_library) {
                Some((None, name)) => case.request.values.push(Values::documents(name, content)),
                Some((Some(library), name)) => {
                    case.request.values.push(Values::documents(name, content).for_library(library))
                }
                None => case.files.push((name.to_owned(), content)),
            }
        }
        head.filter(|line| !line.is_empty()).try_for_each(|line| case.set(line))?;
        Some(case)
    }

    fn set(&mut self, line: &str) -> Option<()> {
        let Self { options, request, .. } = self;
        let (setting, argument) = line.split_once(' ').unwrap_or((line, ""));
        let (key, value) = argument.split_once('=').unwrap_or((argument, ""));
        match (setting, argument) {
            ("task", "values") => request.task = Task::InspectValues,
            ("task", "openapi") => request.task = Task::InspectSchema(SchemaFormat::OpenApi),
            ("task", "json-schema") => request.task = Task::InspectSchema(SchemaFormat::JsonSchema),
            ("task", "json-schema-layer") => request.task = Task::InspectSchema(SchemaFormat::JsonSchemaLayer),
            ("task", "check") => request.task = Task::Check,
            ("explain", _) => request.task = Task::Explain(Query::new(argument)),
            ("kind", _) => query(request)?.kind = Some(argument.to_owned()),
            ("name", _) => query(request)?.name = Some(argument.to_owned()),
            ("of-data-values", _) => query(request)?.of_data_values = true,
            ("format", "json") => request.format = Format::Json,
            ("format", "jsonl") => request.format = Format::JsonLines,
            ("format", "pos") => request.format = Format::Positions,
            ("set", _) => request.values.push(Values::text(Key::parse(key), value)),
            ("set-yaml", _) => request.values.push(Values::yaml(Key::parse(key), value)),
            ("unknown", _) => request.values.push(Values::unknown(Key::parse(key))),
            ("max-steps", _) => request.limits.max_steps = argument.parse().ok()?,
            ("max-memory", _) => request.limits.max_memory = argument.parse().ok()?,
            ("timeout-ns", _) => request.limits.timeout = Some(Duration::from_nanos(argument.parse().ok()?)),
            ("timeout-ms", _) => request.limits.timeout = Some(Duration::from_millis(argument.parse().ok()?)),
            ("skip-validation", _) => request.skip_validation = true,
            ("warnings-as-errors", _) => request.warnings_as_errors = true,
            ("unused", _) => request.list_unused = true,
            ("show-values", _) => request.show_values = true,
            ("mark", _) => options.marks.push(argument.to_owned()),
            ("strict", _) => options.strict = true,
            ("ignore-unknown-comments", _) => options.ignore_unknown_comments = true,
            ("implicit-map-key-overrides", _) => options.implicit_map_key_overrides = true,
            _ => return None,
        }
        Some(())
    }

    pub fn program(&self) -> Result<Program, Diagnostics> {
        Program::new(
            self.files.iter().map(|(path, content)| File::new(path, content.as_str())).collect(),
            &self.options,
        )
    }

    /// All that a render gives, which must be the same however often the program has rendered before.
    pub fn report(&self) -> String {
        let program = match self.program() {
            Ok(program) => program,
            Err(diagnostics) => return diagnostics.to_string(),
        };
        let mut request = self.request.clone();
        request.reusing = Reusing::AfterOneRender;
        let first = describe(&program.render(&request));
        let values = std::mem::take(&mut request.values);
        let bound = program.with_values(values.clone());
        for outcome in [program.render_with(&request, &values), bound.render(&request), bound.render(&request)] {
            assert_eq!(describe(&outcome), first, "a later render of {:?} differs", self.title);
        }
        first
    }
}

/// `explain PATH` must come before the settings that narrow it.
fn query(request: &mut Request) -> Option<&mut Query> {
    let Task::Explain(query) = &mut request.task else { return None };
    Some(query)
}

pub fn describe(outcome: &Outcome) -> String {
    let mut report: String =
        String::from_utf8_lossy(&outcome.printed).lines().map(|line| format!("printed: {line}\n")).collect();
    if let Some(output) = &outcome.output {
        report += &String::from_utf8_lossy(output.stream());
        for file in output.files().filter(|file| file.is_text) {
            report += &format!("-- {}\n{}", file.path, String::from_utf8_lossy(file.content));
        }
    }
    if !report.is_empty() && !report.ends_with('\n') {
        report.push('\n');
    }
    report + &outcome.diagnostics.to_string()
}
