//! Errors and warnings as data. The engine turns their positions into paths and source lines.

use ytt_yaml::Pos;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One or more problems, behind one pointer so that a `Result` stays small.
#[derive(Clone, Debug)]
#[allow(clippy::box_collection)]
pub struct Error(Box<Vec<Problem>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub severity: Severity,
    pub kind: Kind,
    /// The bare cause, which is also what `assert.try_to` returns.
    pub message: String,
    /// `Pos::NONE` until someone who knows the place fills it in.
    pub pos: Pos,
    /// Counted in bytes from 1.
    pub column: Option<u32>,
    /// The data value concerned, as in `db_conn[0].hostname`.
    pub path: Option<String>,
    pub details: Vec<Detail>,
    pub hints: Vec<String>,
    /// What led here, innermost first.
    pub trace: Vec<Step>,
}

/// How much a problem matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// It fails the render.
    Error,
    /// Almost surely a mistake, but the output stands.
    Warning,
    /// Could not be decided, because it depends on an unknown value.
    Deferred,
}

/// The part of the pipeline that a problem comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A file, flag or mark that cannot be used.
    Input,
    /// YAML or Starlark that does not parse.
    Syntax,
    /// A template went wrong as it ran.
    Evaluation,
    /// A template called `fail`, so the message is its own.
    Assertion,
    /// An overlay does not fit its documents.
    Overlay,
    /// A schema is wrong, or a data value does not fit it.
    Schema,
    /// A value breaks a rule.
    Validation,
    /// Work looked at an unknown value.
    Unknown,
    /// A limit on steps, memory, time, size or depth was reached.
    Limit,
    /// The caller stopped the render.
    Cancelled,
    /// A document or a file cannot be written.
    Output,
}

/// A labelled line under the message, as in `expected: string (by schema.yml:4)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Detail {
    pub label: &'static str,
    pub text: String,
    /// A preposition and the place that it points to.
    pub place: Option<(&'static str, Pos)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// `function` made a call at `pos`.
    Call { function: String, pos: Pos },
    /// What the pipeline was doing, as in `Evaluating library 'app'`.
    Phase(String),
}

impl Problem {
    #[cold]
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            severity: if kind == Kind::Unknown { Severity::Deferred } else { Severity::Error },
            kind,
            message: message.into(),
            pos: Pos::NONE,
            column: None,
            path: None,
            details: Vec::new(),
            hints: Vec::new(),
            trace: Vec::new(),
        }
    }

    /// A limit that no setting changes.
    #[cold]
    pub fn fixed_limit(message: impl Into<String>) -> Self {
        Self::new(Kind::Limit, message).hint("this limit cannot be raised")
    }

    pub fn warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn at(self, pos: Pos) -> Self {
        Self { pos, ..self }
    }

    pub fn path(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    pub fn detail(mut self, label: &'static str, text: impl Into<String>) -> Self {
        self.details.push(Detail { label, text: text.into(), place: None });
        self
    }

    pub fn detail_at(mut self, label: &'static str, text: impl Into<String>, word: &'static str, pos: Pos) -> Self {
        self.details.push(Detail { label, text: text.into(), place: pos.is_known().then_some((word, pos)) });
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// Adds a did-you-mean hint, if one of `candidates` is close to `name`.
    pub fn suggest<S: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        match nearest(name, candidates) {
            Some(found) => self.hint(format!("did you mean \"{}\"?", found.as_ref())),
            None => self,
        }
    }
}

/// Counts the problems past the first thousand instead of keeping them, since they only cost time to make and to read.
pub fn abridge(problems: &mut Vec<Problem>) {
    const MOST: usize = 1000;
    if problems.len() > MOST + 1 {
        let rest = problems.split_off(MOST);
        let worst = rest.iter().find(|problem| problem.severity == Severity::Error).unwrap_or(&rest[0]);
        let message = format!("and {} more, such as: {}", rest.len(), worst.message);
        problems.push(Problem { message, ..worst.clone() });
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    const LONGEST_NAME: usize = 200;
    /// Comparing two names takes the product of their lengths.
    const MOST_WORK: usize = 1 << 22;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let plain = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let (wanted, allowed) = (plain(name), (name.len() / 3).max(1));
    // Each edit takes away at most one of the name's letters, which rules most candidates out cheaply.
    let letters = |text: &str| text.bytes().filter(u8::is_ascii_alphabetic).fold(0_u32, |set, it| set | 1 << (it & 31));
    let own_letters = letters(name);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref() != name && candidate.as_ref().len().abs_diff(name.len()) <= allowed + 2)
        .take(MOST_WORK / (name.len() + 16).pow(2))
        .filter(|candidate| (own_letters & !letters(candidate.as_ref())).count_ones() as usize <= allowed)
        .map(|candidate| (strsim::osa_distance(&wanted, &plain(candidate.as_ref())), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < name.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

impl Error {
    /// Several problems found together; `Ok` if there are none.
    pub fn check(problems: Vec<Problem>) -> Result<()> {
        if problems.is_empty() { Ok(()) } else { Err(Self(Box::new(problems))) }
    }

    pub fn first(&self) -> &Problem {
        &self.0[0]
    }

    pub fn problems(&self) -> &[Problem] {
        &self.0
    }

    pub fn into_problems(self) -> Vec<Problem> {
        *self.0
    }

    /// Applies a change to every problem.
    #[cold]
    pub fn edit(mut self, change: impl FnMut(&mut Problem)) -> Self {
        self.0.iter_mut().for_each(change);
        self
    }

    /// Gives `pos` to the problems that have no place yet.
    pub fn or_at(self, pos: Pos) -> Self {
        self.edit(|problem| {
            if !problem.pos.is_known() {
                problem.pos = pos;
            }
        })
    }

    /// Records what the pipeline was doing.
    pub fn during(mut self, phase: &str) -> Self {
        abridge(&mut self.0);
        self.edit(|problem| problem.trace.push(Step::Phase(phase.to_owned())))
    }

    /// Whether nothing failed, and work only stopped at an unknown value.
    pub fn is_deferred(&self) -> bool {
        self.0.iter().all(|problem| problem.severity == Severity::Deferred)
    }

    /// Whether the whole render must stop. Nothing may catch such an error.
    pub fn is_fatal(&self) -> bool {
        self.0.iter().any(|problem| matches!(problem.kind, Kind::Limit | Kind::Cancelled))
    }

    /// Whether a template may catch this, as `assert.try_to` and validation rules do.
    pub fn is_catchable(&self) -> bool {
        !self.is_fatal() && !self.is_deferred()
    }
}

impl From<Problem> for Error {
    #[cold]
    fn from(problem: Problem) -> Self {
        Self(Box::new(vec![problem]))
    }
}

impl From<ytt_yaml::Error> for Error {
    #[cold]
    fn from(error: ytt_yaml::Error) -> Self {
        let kind = if error.is_limit { Kind::Limit } else { Kind::Syntax };
        let hints = error.hint.into_iter().collect();
        Problem { column: error.column, hints, ..Problem::new(kind, error.message).at(error.pos) }.into()
    }
}
