//! Renders projects with the reference: one to a process, or many at once as private libraries.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{outcome::Outcome, project::Project};

/// How long the reference may spend on one program, which normally takes it a few milliseconds.
const TIME_LIMIT: Duration = Duration::from_secs(5);
pub const TIMED_OUT: &str = "it was stopped at the time limit";
/// What a pack writes to standard error before each program.
const STARTING: &str = "starting a program";

/// Gives each library's output or error.
const PACK: &str = r#"#@ load("@ytt:assert", "assert")
#@ load("@ytt:library", "library")
#@ load("@ytt:yaml", "yaml")
#@ def render(name):
#@   print("STARTING")
#@   return assert.try_to(lambda: yaml.encode(library.get(name).eval()))
#@ end
--- #@ [render(str(n)) for n in range(COUNT)]
"#;

pub struct Reference {
    program: PathBuf,
    /// How many times it has been started.
    pub processes: usize,
}

impl Reference {
    pub fn new(program: PathBuf) -> Self {
        Self { program, processes: 0 }
    }

    pub fn run(&mut self, project: &Project) -> io::Result<Outcome> {
        let scratch = tempfile::tempdir()?;
        let [inputs, stdout, stderr] = ["inputs", "stdout", "stderr"].map(|name| scratch.path().join(name));
        project.write_to(&inputs)?;
        self.processes += 1;
        let mut child = Command::new(&self.program)
            .args(["-f", "."])
            .args(project.flags())
            .current_dir(inputs)
            .envs([("GOGC", "400"), ("GOMAXPROCS", "1")])
            .stdin(Stdio::null())
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?)
            .spawn()?;
        let (mut logged, mut last_progress) = (0, Instant::now());
        let status = loop {
            let length = fs::metadata(&stderr)?.len();
            if length > logged {
                (logged, last_progress) = (length, Instant::now());
            }
            match child.try_wait()? {
                Some(status) => break status,
                None if last_progress.elapsed() > TIME_LIMIT => child.kill()?,
                None => thread::sleep(Duration::from_millis(2)),
            }
        };
        let message = String::from_utf8_lossy(&fs::read(stderr)?).into_owned();
        Ok(match status.code() {
            Some(0) => Outcome::Printed(fs::read(stdout)?),
            Some(1) => failure(message),
            Some(_) => Outcome::Crashed(message),
            None => Outcome::Crashed(message + TIMED_OUT),
        })
    }

    /// Renders each project, sharing a process among those with no flags. A library is only very nearly a project of its
    /// own, so an outcome that matters should be confirmed by [`Reference::run`].
    pub fn run_all(&mut self, projects: &[Project]) -> io::Result<Vec<Outcome>> {
        let packable: Vec<&Project> = projects.iter().filter(|project| project.flags().next().is_none()).collect();
        let mut packed = self.run_packed(&packable)?.into_iter();
        let outcome = |project: &Project| match project.flags().next() {
            None => Ok(packed.next().expect("a pack gives an outcome for each project")),
            Some(_) => self.run(project),
        };
        projects.iter().map(outcome).collect()
    }

    fn run_packed(&mut self, projects: &[&Project]) -> io::Result<Vec<Outcome>> {
        if projects.len() < 2 {
            return projects.iter().map(|project| self.run(project)).collect();
        }
        let template = PACK.replace("COUNT", &projects.len().to_string()).replace("STARTING", STARTING);
        let mut pack = format!("--output=json\n-- pack.yml\n{template}");
        for (index, project) in projects.iter().enumerate() {
            for (path, content) in project.files() {
                pack += &format!("\n-- _ytt_lib/{index}/{path}\n{content}");
            }
        }
        match self.run(&Project::new(&pack))? {
            Outcome::Printed(json) => {
                let results: Vec<(Option<String>, Option<String>)> = serde_json::from_slice(&json)?;
                let outcome = |(output, error): (Option<String>, Option<String>)| match error {
                    Some(message) => failure(message),
                    None => Outcome::Printed(output.unwrap_or_default().into_bytes()),
                };
                Ok(results.into_iter().map(outcome).collect())
            }
            // The last program to start took the whole process down.
            Outcome::Failed(log) | Outcome::Crashed(log) => {
                let last = log.matches(STARTING).count().saturating_sub(1);
                let (before, after) = (&projects[..last], &projects[last + 1..]);
                Ok([self.run_packed(before)?, vec![self.run(projects[last])?], self.run_packed(after)?].concat())
            }
        }
    }
}

/// The reference catches many of its own panics. Two are how it refuses bad input, which we must refuse as well: a syntax
/// error on the first line, and a value that YAML cannot hold.
fn failure(message: String) -> Outcome {
    let mentions = |signs: [&str; 2]| signs.iter().any(|sign| message.contains(sign));
    if mentions(["(p) ", "runtime error: "]) && !mentions(["Lines are 1 based", "for conversion to go value"]) {
        Outcome::Crashed(message)
    } else {
        Outcome::Failed(message)
    }
}
