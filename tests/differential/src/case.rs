//! A real project with a command line, copied to where it can be edited.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{outcome::Outcome, process, project::Project};

const EDITABLE: [&str; 5] = ["yml", "yaml", "star", "txt", "json"];

pub struct Case {
    pub name: String,
    directory: TempDir,
    pub arguments: Vec<String>,
    environment: BTreeMap<String, String>,
    stdin: String,
    /// The inputs that a person might edit, by their paths from the working directory.
    pub files: Vec<(PathBuf, String)>,
}

impl Case {
    /// Each folder below `root` that has a `case.json`.
    pub fn all_below(root: &Path) -> io::Result<Vec<Self>> {
        let mut cases = Vec::new();
        for path in files_below(root)?.iter().filter(|path| path.ends_with("case.json")) {
            let folder = path.parent().unwrap_or(root);
            let name = folder.strip_prefix(root).unwrap_or(folder).display().to_string();
            let case = Self::copy(name, folder, &serde_json::from_slice(&fs::read(path)?)?)?;
            cases.extend(Some(case).filter(|case| !case.files.is_empty()));
        }
        if cases.is_empty() {
            return Err(io::Error::other(format!("there is no case.json below {}", root.display())));
        }
        Ok(cases)
    }

    pub fn writes_files(&self) -> bool {
        self.arguments.iter().any(|argument| argument.contains("{out}"))
    }

    /// `program` in the case's directory and environment, with no arguments yet.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.envs(&self.environment).current_dir(&self.directory);
        command
    }

    fn copy(name: String, folder: &Path, description: &Value) -> io::Result<Self> {
        let source = folder.join(description["cwd"].as_str().unwrap_or("in"));
        let arguments: Vec<String> = serde_json::from_value(description["args"].clone())?;
        let environment = serde_json::from_value(description["env"].clone()).unwrap_or_default();
        let stdin = description["stdin"].as_str().unwrap_or_default().to_owned();
        let (directory, mut files) = (tempfile::tempdir()?, Vec::new());

        let named = arguments.iter().filter_map(|argument| argument.rsplit('=').next());
        for named in named.filter(|named| !named.is_empty() && Path::new(named).is_relative() && !named.contains(".."))
        {
            for original in files_below(&source.join(named))? {
                let path = original.strip_prefix(&source).unwrap_or(&original).to_owned();
                let (copy, content) = (directory.path().join(&path), fs::read(&original)?);
                fs::create_dir_all(copy.parent().unwrap_or(directory.path()))?;
                fs::write(copy, &content)?;
                let is_editable = path.extension().is_some_and(|found| EDITABLE.iter().any(|known| found == *known));
                if let (true, Ok(text)) = (is_editable, String::from_utf8(content)) {
                    files.push((path, text));
                }
            }
        }
        Ok(Self { name, directory, arguments, environment, stdin, files })
    }

    /// Its files, with `text` in the one at `index`.
    pub fn as_project(&self, index: usize, text: &str) -> Project {
        let mut all = String::new();
        for (at, (path, original)) in self.files.iter().enumerate() {
            all.extend(["\n-- ", &path.to_string_lossy(), "\n", if at == index { text } else { original }]);
        }
        Project::new(&all)
    }

    /// What each of `programs` makes of the case while the file at `index` holds `text`.
    pub fn run_edited(&self, index: usize, text: &str, programs: [&Path; 2]) -> io::Result<[Outcome; 2]> {
        let (path, original) = &self.files[index];
        let path = self.directory.path().join(path);
        fs::write(&path, text)?;
        let [first, second] =
            programs.map(|program| process::run(self.command(program).args(&self.arguments), self.stdin.as_bytes()));
        fs::write(&path, original)?;
        Ok([first?, second?])
    }
}

/// The file at `path`, or those below it, in order. There are none if it does not exist.
fn files_below(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(path.is_file().then(|| path.to_owned()).into_iter().collect());
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        files.append(&mut files_below(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}
