//! What an implementation made of a project.

use std::{fmt, mem::discriminant};

#[derive(Clone)]
pub enum Outcome {
    Printed(Vec<u8>),
    Failed(String),
    Crashed(String),
}

impl Outcome {
    /// Errors are in each implementation's own words, so any two agree. A crash agrees with nothing.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Printed(one), Self::Printed(other)) => one == other,
            (Self::Failed(_), Self::Failed(_)) => true,
            _ => false,
        }
    }

    pub fn ends_like(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Printed(output) => write!(f, "prints\n{}", String::from_utf8_lossy(output).trim_end_matches('\n')),
            Self::Failed(message) => write!(f, "fails\n{}", message.trim()),
            Self::Crashed(message) => write!(f, "crashes\n{}", message.trim()),
        }
    }
}
