//! Renders a project with this implementation, in this process.

use std::panic;

use ytt_engine::{Diagnostics, File, Format, Key, Kind, Options, Program, Request, SchemaFormat, Task, Values};

use crate::{outcome::Outcome, project::Project, reuse};

/// Far more than a generated program needs. Shrinking can make a loop endless.
const MAX_STEPS: u64 = 10_000_000;

pub fn run(project: &Project) -> Outcome {
    match panic::catch_unwind(|| render(project)) {
        Ok(Ok(output)) => Outcome::Printed(output),
        Ok(Err(diagnostics)) if diagnostics.iter().any(|it| it.kind == Kind::Limit) => {
            Outcome::Crashed(diagnostics.to_string())
        }
        Ok(Err(diagnostics)) => Outcome::Failed(diagnostics.to_string()),
        Err(_) => Outcome::Crashed("a panic, whose message is on standard error".to_owned()),
    }
}

fn render(project: &Project) -> Result<Vec<u8>, Diagnostics> {
    let (mut options, mut request) = (Options::default(), Request::default());
    request.limits.max_steps = MAX_STEPS;
    let files = project.files();
    // Values take precedence by the kind of their flag, not by its position.
    let (mut documents, mut texts, mut yamls) = (Vec::new(), Vec::new(), Vec::new());
    for flag in project.flags() {
        let (name, argument) = flag.split_once('=').unwrap_or((flag, ""));
        let (key, value) = argument.split_once('=').unwrap_or((argument, ""));
        match (name, argument) {
            ("--strict", _) => options.strict = true,
            ("--ignore-unknown-comments", _) => options.ignore_unknown_comments = true,
            ("--implicit-map-key-overrides", _) => options.implicit_map_key_overrides = true,
            ("--dangerous-data-values-disable-validation", _) => request.skip_validation = true,
            ("--data-values-inspect", _) => request.task = Task::InspectValues,
            ("--data-values-schema-inspect", _) => request.task = Task::InspectSchema(SchemaFormat::OpenApi),
            ("--output", "openapi-v3") => {}
            ("--output", "json") => request.format = Format::Json,
            ("--data-value", _) => texts.push(Values::text(Key::parse(key), value)),
            ("--data-value-yaml", _) => yamls.push(Values::yaml(Key::parse(key), value)),
            ("--data-values-file", _) => match files.iter().find(|&&(path, _)| path == argument) {
                Some(&(path, content)) => documents.push(Values::documents(path, content)),
                None => return Err(Diagnostics::default()),
            },
            _ => panic!("the tester does not know the flag {flag}"),
        }
    }
    request.values = [documents, texts, yamls].concat();
    let files = files.into_iter().map(|(path, content)| File::new(path, content)).collect();
    let program = Program::new(files, &options)?;
    if let Some(job) = reuse::job_that_differs(&program, &request) {
        panic!("reuse changes the outcome for the values {job}");
    }
    Ok(program.render(&request).into_result()?.into_stream())
}
