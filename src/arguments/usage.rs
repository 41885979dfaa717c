//! Reporting arguments that cannot be read.

use std::{ffi::OsString, slice};

use clap::error::{ContextKind, ErrorKind};

use super::flags;
use crate::console::{Stop, input_error};

/// Words the error afresh, since that of `clap` could repeat a secret.
pub fn error(error: &clap::Error, arguments: &[OsString]) -> Stop {
    let context = |kinds: [ContextKind; 2]| kinds.into_iter().find_map(|kind| error.get(kind)).map(ToString::to_string);
    let culprit = context([ContextKind::InvalidArg, ContextKind::InvalidSubcommand]).unwrap_or_default();
    let is_stray = matches!(error.kind(), ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand);
    // The second word of a value that lacks its quotes, or a value that lacks its flag.
    let is_secret = |word: &OsString| {
        flags::VALUES.flags.iter().any(|flag| flag.is_secret() && flag.may_be_among(slice::from_ref(word)))
    };
    let may_be_secret = arguments.iter().take_while(|word| **word != *culprit).any(is_secret);
    let culprit = culprit.split_inclusive('=').next().unwrap_or_default();
    let suggestion = context([ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand]);
    let is_misspelt_flag = suggestion.is_some() && culprit.starts_with("--");
    let mut diagnostic = match error.kind() {
        _ if is_stray && may_be_secret && !is_misspelt_flag => input_error(
            "an argument is neither a known flag nor a flag's value; it is not shown, as it may be a secret",
        )
        .hint("put quotes around a value that has spaces, as in -v 'key=two words'"),
        _ if is_stray && culprit.starts_with('-') => input_error(format!("unknown flag '{culprit}'")),
        _ if is_stray => input_error(format!("unexpected argument '{culprit}'")).hint("each input needs its own -f"),
        ErrorKind::InvalidValue => input_error(format!("expected a value in '{culprit}'")),
        kind => input_error(format!("cannot read the arguments: {kind}")),
    };
    if let Some(suggestion) = suggestion.filter(|_| is_misspelt_flag || !may_be_secret) {
        diagnostic.hints = vec![format!("did you mean '{suggestion}'?")];
    }
    diagnostic.hint("'ytt --help' lists the commands and flags").into()
}

/// Whether the last `--diagnostics` says `json`, among arguments that could not be read as a whole.
pub fn asks_for_json(arguments: &[OsString]) -> bool {
    let form = |(at, word): (usize, &OsString)| match word.to_str()?.strip_prefix("--diagnostics")? {
        "" => Some(arguments.get(at + 1)? == "json"),
        rest => Some(rest.strip_prefix('=')? == "json"),
    };
    arguments.iter().enumerate().rev().find_map(form).unwrap_or(false)
}
