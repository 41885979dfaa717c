//! What both implementations made of one project, and whether that is a fault.

use std::{fmt, io};

use crate::{intended, ours, outcome::Outcome, project::Project, reference::Reference};

#[derive(Clone)]
pub struct Comparison {
    pub project: Project,
    pub ours: Outcome,
    pub theirs: Outcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    BothSucceed,
    BothFail,
    /// With the reason.
    Intended(&'static str),
    Differs,
}

impl Comparison {
    /// Compares many projects cheaply. Whatever seems to differ is run again alone.
    pub fn all(projects: Vec<Project>, reference: &mut Reference) -> io::Result<Vec<Self>> {
        let outcomes = reference.run_all(&projects)?;
        let compare = |(project, theirs)| {
            let packed = Self { ours: ours::run(&project), project, theirs };
            if packed.verdict() == Verdict::Differs { Self::alone(packed.project, reference) } else { Ok(packed) }
        };
        projects.into_iter().zip(outcomes).map(compare).collect()
    }

    pub fn alone(project: Project, reference: &mut Reference) -> io::Result<Self> {
        Ok(Self { ours: ours::run(&project), theirs: reference.run(&project)?, project })
    }

    pub fn verdict(&self) -> Verdict {
        match self.ours {
            Outcome::Crashed(_) => Verdict::Differs,
            _ if !self.ours.agrees_with(&self.theirs) => {
                intended::reason(self).map_or(Verdict::Differs, Verdict::Intended)
            }
            Outcome::Printed(_) => Verdict::BothSucceed,
            Outcome::Failed(_) => Verdict::BothFail,
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { project, ours, theirs } = self;
        writeln!(f, "{}\n>>> the reference {theirs}\n>>> ours {ours}", project.text().trim_end_matches('\n'))
    }
}
