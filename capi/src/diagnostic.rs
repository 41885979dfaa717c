//! One diagnostic of a report, for callers with no JSON parser.

use ytt_engine::{Diagnostic, Severity};

use crate::{
    barrier::infallible,
    bytes::ytt_bytes,
    report::ytt_report,
    status::{self, ytt_status},
};

/// How much a diagnostic matters.
pub type ytt_severity = u32;

/// It failed the call.
pub const YTT_SEVERITY_ERROR: ytt_severity = 1;
/// It is almost surely a mistake, but the output stands.
pub const YTT_SEVERITY_WARNING: ytt_severity = 2;
/// A check could not decide it, because it depends on an unknown value.
pub const YTT_SEVERITY_DEFERRED: ytt_severity = 3;

/// How many diagnostics a report has.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_diagnostic_count(report: Option<&ytt_report>) -> usize {
    infallible(|| Some(report?.diagnostics().len()))
}

/// Whether a diagnostic is an error, a warning or deferred work.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_diagnostic_severity(report: Option<&ytt_report>, index: usize) -> ytt_severity {
    read(report, index, |diagnostic| match diagnostic.severity {
        Severity::Error => Some(YTT_SEVERITY_ERROR),
        Severity::Warning => Some(YTT_SEVERITY_WARNING),
        Severity::Deferred => Some(YTT_SEVERITY_DEFERRED),
    })
}

/// What part of the pipeline it comes from, as one of `YTT_ERROR_`, whatever its severity.
/// The kind of a bad argument or of a bug is `YTT_ERROR_INPUT`; only the call's status tells those apart.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_diagnostic_kind(report: Option<&ytt_report>, index: usize) -> ytt_status {
    read(report, index, |diagnostic| Some(status::of_kind(diagnostic.kind)))
}

/// Its cause.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_diagnostic_message(report: Option<&ytt_report>, index: usize) -> ytt_bytes<'_> {
    read(report, index, |diagnostic| Some(ytt_bytes::of(&diagnostic.message)))
}

/// The path of its file, or the name of its values. It may have none.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_diagnostic_file(report: Option<&ytt_report>, index: usize) -> ytt_bytes<'_> {
    read(report, index, |diagnostic| Some(ytt_bytes::of(&diagnostic.location.as_ref()?.file)))
}

/// Its line, counted from 1, or 0 if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_diagnostic_line(report: Option<&ytt_report>, index: usize) -> u32 {
    read(report, index, |diagnostic| diagnostic.location.as_ref()?.line)
}

/// Its column, counted in bytes from 1, or 0 if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_diagnostic_column(report: Option<&ytt_report>, index: usize) -> u32 {
    read(report, index, |diagnostic| diagnostic.location.as_ref()?.column)
}

/// The data value that it concerns, as in `db[0].host`. It may have none.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_diagnostic_value_path(report: Option<&ytt_report>, index: usize) -> ytt_bytes<'_> {
    read(report, index, |diagnostic| diagnostic.path.as_ref().map(ytt_bytes::of))
}

fn read<'a, T: Default>(report: Option<&'a ytt_report>, index: usize, field: fn(&'a Diagnostic) -> Option<T>) -> T {
    infallible(|| field(report?.diagnostics().get(index)?))
}
