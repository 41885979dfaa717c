//! Every flag: its name, its help, and the setting that it changes.

use super::{
    flag::{Group, switch, value, values, word, words},
    syntax::{duration, list, optional_path, parsed, pattern, size, text},
};

#[rustfmt::skip]
pub static SOURCES: Group = Group { heading: "Input", flags: &[
    value("file", "[NAME=]PATH", "A file, directory or HTTP(S) URL, or - for standard input (repeatable)",
        |s, v| push(&mut s.files, v.into())).short('f'),
    value("allow-symlink-destination", "PATH", "Follow symbolic links that lead to or below this path (repeatable)",
        |s, v| list(v).map(|paths| s.links.allowed.extend(paths.into_iter().map(Into::into)))),
    switch("dangerous-allow-all-symlink-destinations", "Follow every symbolic link",
        |s| &mut s.links.allow_all),
    switch("strict", "Refuse ambiguous YAML scalars, such as an unquoted yes or 010",
        |s| &mut s.options.strict).short('s'),
]};

#[rustfmt::skip]
pub static TEMPLATES: Group = Group { heading: "Input", flags: &[
    value("file-mark", "FILE:KEY=VALUE", "Set path, type, exclude, for-output or exclusive-for-output (repeatable)",
        |s, v| push(&mut s.options.marks, text(v)?)),
    value("bulk-in", "JSON", r#"Take the files from {"files": [{"name": ..., "data": ...}]} instead of -f"#,
        |s, v| text(v).map(|json| s.bulk_in = Some(json).filter(|json| !json.is_empty()))),
    switch("ignore-unknown-comments", "Allow comments in templates that start with neither #@ nor #!",
        |s| &mut s.options.ignore_unknown_comments),
    switch("implicit-map-key-overrides", "Let a repeated key in a template replace the earlier one",
        |s| &mut s.options.implicit_map_key_overrides),
]};

#[rustfmt::skip]
pub static VALUES: Group = Group { heading: "Data values (repeatable; each kind overrides those above it)", flags: &[
    value("data-values-file", "[@LIB:]PATH", "Plain YAML from a file, directory or URL, or - for standard input",
        |s, v| push(&mut s.values.documents, v.into())),
    value("data-values-env", "[@LIB:]PREFIX", "Strings from the environment: PREFIX_db__host sets db.host",
        |s, v| push(&mut s.values.environment_text, text(v)?)),
    value("data-values-env-yaml", "[@LIB:]PREFIX", "The same, with each value read as YAML",
        |s, v| push(&mut s.values.environment_yaml, text(v)?)),
    value("data-value", "[@LIB:]KEY=TEXT", r"A string, as in db.hosts[0]=localhost; \. is a dot inside a key",
        |s, v| push(&mut s.values.text, v.into())).short('v').secret(),
    value("data-value-yaml", "[@LIB:]KEY=YAML", "A value in YAML, as in replicas=3",
        |s, v| push(&mut s.values.yaml, v.into())).secret(),
    value("data-value-file", "[@LIB:]KEY=PATH", "A string with the bytes of a file or URL, or - for standard input",
        |s, v| push(&mut s.values.file, v.into())),
    value("data-value-unknown", "[@LIB:]KEY", "A value that is not known yet, for ytt check",
        |s, v| push(&mut s.values.unknown, text(v)?)),
]};

#[rustfmt::skip]
pub static CHECKS: Group = Group { heading: "Checks and limits", flags: &[
    switch("dangerous-data-values-disable-validation", "Do not run the validations on data values",
        |s| &mut s.request.skip_validation),
    switch("enable-experiment-schema", "Has no effect: schemas are always on",
        |s| &mut s.ignored),
    switch("warnings-as-errors", "Fail if there is a warning",
        |s| &mut s.request.warnings_as_errors),
    switch("show-values", "Let messages show supplied data values, which are taken for secrets otherwise",
        |s| &mut s.request.show_values),
    value("max-steps", "COUNT", "The most steps of work in one render [default: 1000000000]",
        |s, v| parsed(v, "a whole number").map(|steps| s.request.limits.max_steps = steps)),
    value("max-memory", "SIZE", "The most memory for one render, as in 64M [default: 2G]",
        |s, v| size(v).map(|bytes| s.request.limits.max_memory = bytes)),
    value("timeout", "TIME", "The longest time for one render, as in 500ms or 30s [default: none]",
        |s, v| duration(v).map(|time| s.request.limits.timeout = time)),
]};

#[rustfmt::skip]
pub static LINTS: Group = Group { heading: "Checks and limits", flags: &[
    switch("unused", "In a check, warn of each declared data value that no template mentions",
        |s| &mut s.request.list_unused),
]};

#[rustfmt::skip]
pub static FORMAT: Group = Group { heading: "Output", flags: &[
    value("output", "TYPE", "yaml (default), json, jsonl or pos; for a schema, openapi-v3 or json-schema[-layer]",
        |s, v| list(v).map(|types| s.output_types.extend(types))).short('o'),
]};

#[rustfmt::skip]
pub static RESULTS: Group = Group { heading: "Output", flags: &[
    value("output-files", "DIR", "Write a file for each template into this directory",
        |s, v| optional_path(v).map(|path| s.output_files = path)),
    value("dangerous-emptied-output-directory", "DIR", "The same, and delete everything else in the directory",
        |s, v| optional_path(v).map(|path| s.emptied_output_directory = path)),
    switch("bulk-out", "Print the files, or the errors, as one JSON object",
        |s| &mut s.bulk_out),
    switch("files-inspect", "Print the paths of the input files instead of rendering",
        |s| &mut s.inspect_files),
    switch("data-values-inspect", "Print the final data values instead of rendering",
        |s| &mut s.inspect_values),
    switch("data-values-schema-inspect", "Print the schema instead of rendering (needs -o openapi-v3 or json-schema)",
        |s| &mut s.inspect_schema),
]};

#[rustfmt::skip]
pub static DIRECTORY: Group = Group { heading: "Output", flags: &[
    switch("split", "Write a file for each document, named after its namespace, kind and name",
        |s| &mut s.split),
    value("split-pattern", "PATTERN", "The same, with names such as {namespace}/{kind}-{name}.yml",
        |s, v| text(v).map(|pattern| s.split_pattern = Some(pattern))),
    switch("diff", "Write nothing: print what would change in the output directory, and fail if anything would",
        |s| &mut s.diff),
]};

#[rustfmt::skip]
pub static BATCH: Group = Group { heading: "Jobs", flags: &[
    value("fleet", "PATH", "A job for each document of this template: id, files, values_files, values and marks",
        |s, v| optional_path(v).map(|path| s.batch.fleet = path)),
    values("each", "PATH", "A job for each of these values files, and each .yml, .yaml or .json below a directory",
        |s, v| push(&mut s.batch.each, v.into())),
    value("output-dir", "DIR", "Where jobs write, each at its id or its values file's path; stale output is removed",
        |s, v| optional_path(v).map(|path| s.batch.output_directory = path)),
    switch("directory-per-job", "Write a directory for each job, as --output-files would, instead of one stream",
        |s| &mut s.batch.directory_per_job),
    value("requests", "PATH", r#"A job for each line {"id": ..., "values": {...}} of a file, or - for standard input"#,
        |s, v| optional_path(v).map(|path| s.batch.requests = path)),
    value("jobs", "COUNT", "How many jobs run at once [default: one for each core]",
        |s, v| parsed(v, "a whole number").map(|count| s.batch.threads = count)).short('j'),
    value("only", "GLOB", "Run only the jobs whose id, or a directory above that, matches (repeatable)",
        |s, v| pattern(v).map(|pattern| s.batch.only.push(pattern))),
    value("shard", "K/N", "Run only share K of N; K counts from 0 or from 1",
        |s, v| parsed(v, "K/N with K at most N, as in 2/8").map(|shard| s.batch.shard = shard)),
    switch("fail-fast", "Stop at the first job that fails",
        |s| &mut s.batch.fail_fast),
    switch("check", "Check each job as ytt check does, and write no output",
        |s| &mut s.check),
]};

#[rustfmt::skip]
pub static QUERY: Group = Group { heading: "Question", flags: &[
    word("PATH", r"The value to explain, as in spec.containers[*].image, spec.containers[name=app].image or @lib:db.host",
        |s, v| text(v).map(|path| s.query.path = path)),
    value("kind", "KIND", "Only documents with this kind",
        |s, v| text(v).map(|kind| s.query.kind = Some(kind))),
    value("name", "NAME", "Only documents with this metadata.name",
        |s, v| text(v).map(|name| s.query.name = Some(name))),
    switch("data-values-inspect", "Explain a data value instead of a value in the output",
        |s| &mut s.query.of_data_values),
    value("output", "TYPE", "json gives the answer as data",
        |s, v| list(v).map(|types| s.output_types.extend(types))).short('o'),
]};

#[rustfmt::skip]
pub static TESTS: Group = Group { heading: "Tests", flags: &[
    words("PATH", "A _test.star file, or a directory with some [default: the directories of -f]",
        |s, v| push(&mut s.test.paths, v.into())),
    value("run", "PATTERN", "Only the tests in whose name or file this regular expression is found",
        |s, v| text(v).map(|pattern| s.test.pattern = Some(pattern))),
    switch("update", "Store each snapshot as it is now, and remove those that no test takes",
        |s| &mut s.test.update),
    value("junit", "PATH", "Write the results to this file too, as JUnit XML",
        |s, v| optional_path(v).map(|path| s.test.junit = path)),
    value("jobs", "COUNT", "How many tests run at once [default: one for each core]",
        |s, v| parsed(v, "a whole number").map(|count| s.batch.threads = count)).short('j'),
]};

#[rustfmt::skip]
pub static FMT: Group = Group { heading: "Formatting", flags: &[
    words("PATH", "A file or a directory, as after -f",
        |s, v| push(&mut s.files, v.into())),
    value("exclude", "GLOB", "Leave out the files and directories whose path or name matches (repeatable)",
        |s, v| pattern(v).map(|pattern| s.exclude.push(pattern))),
    switch("check", "List the files whose layout would change, and fail if there are any",
        |s| &mut s.check),
    switch("write", "Rewrite the files in place",
        |s| &mut s.write),
]};

#[rustfmt::skip]
pub static LSP: Group = Group { heading: "Server", flags: &[
    switch("stdio", "Has no effect; many editors pass it",
        |s| &mut s.ignored),
]};

#[rustfmt::skip]
pub static COMPLETION: Group = Group { heading: "Script", flags: &[
    word("SHELL", "bash, elvish, fish, powershell or zsh",
        |s, v| parsed(v, "bash, elvish, fish, powershell or zsh").map(|shell| s.shell = Some(shell))),
    switch("no-descriptions", "Leave out the description of each flag",
        |s| &mut s.no_descriptions),
]};

#[rustfmt::skip]
pub static TOPIC: Group = Group { heading: "Topic", flags: &[
    word("COMMAND", "The command to describe",
        |s, v| text(v).map(|name| s.topic = Some(name))),
    value("man", "DIR", "Write a man page for each command into this directory instead",
        |s, v| optional_path(v).map(|path| s.man_directory = path)),
]};

#[rustfmt::skip]
pub static MESSAGES: Group = Group { heading: "General", flags: &[
    value("diagnostics", "FORM", "text, or json for one object a line on standard error [default: text]",
        |s, v| match v.to_str() {
            Some(form @ ("text" | "json")) => { s.json_diagnostics = form == "json"; Ok(()) }
            _ => Err("text or json".to_owned()),
        }),
    switch("debug", "Print the bytecode of each template to standard error",
        |s| &mut s.debug),
]};

#[rustfmt::skip]
pub static PROFILE: Group = Group { heading: "General", flags: &[
    switch("profile", "Print where the time went to standard error, by file, function and overlay",
        |s| &mut s.request.profile),
]};

#[rustfmt::skip]
pub static HELP: Group = Group { heading: "General", flags: &[
    switch("help", "Print help", |s| &mut s.help).short('h'),
]};

#[rustfmt::skip]
pub static VERSION: Group = Group { heading: "General", flags: &[
    switch("version", "Print the version", |s| &mut s.version),
]};

fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), String> {
    list.push(item);
    Ok(())
}
