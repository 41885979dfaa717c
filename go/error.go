package ytt

// #include <ytt.h>
import "C"

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// ErrClosed is the error from a [Program] that was closed.
var ErrClosed = errors.New("ytt: the program is closed")

// An Error is why compiling or rendering failed.
type Error struct {
	// Kind is that of the first error.
	Kind Kind
	// Diagnostics hold at least one error, and any warnings.
	Diagnostics []Diagnostic
	// Printed is what templates passed to print before the failure.
	Printed string

	text  string
	cause error
}

// Error lays the diagnostics out as the command does.
func (e *Error) Error() string { return e.text }

// Unwrap gives the error of the context, file system or JSON encoder that caused this one, if any did.
func (e *Error) Unwrap() error { return e.cause }

// check turns a status into an error, and frees the report of a failure. The report is passed by its address so that
// the call that writes it can be the first argument.
func check(status C.ytt_status, report **C.ytt_report) error {
	if status == C.YTT_OK {
		return nil
	}
	defer C.ytt_report_free(*report)
	return readError(context.Background(), status, *report)
}

func readError(ctx context.Context, status C.ytt_status, report *C.ytt_report) error {
	err := &Error{Kind: KindInternal, text: strings.TrimRight(string(view(C.ytt_report_text(report))), "\n")}
	err.Diagnostics, err.Printed = readReport(report)
	first := slices.IndexFunc(err.Diagnostics, func(d Diagnostic) bool { return d.Severity == SeverityError })
	if first >= 0 && status != C.YTT_ERROR_INTERNAL {
		err.Kind = err.Diagnostics[first].Kind
	}
	if status == C.YTT_ERROR_CANCELLED {
		err.cause = ctx.Err()
	}
	return err
}

func readReport(report *C.ytt_report) (diagnostics []Diagnostic, printed string) {
	for line := range bytes.Lines(view(C.ytt_report_json(report))) {
		var diagnostic Diagnostic
		if err := json.Unmarshal(line, &diagnostic); err != nil {
			diagnostic = Diagnostic{Severity: SeverityError, Kind: KindInternal, Message: err.Error()}
		}
		diagnostics = append(diagnostics, diagnostic)
	}
	return diagnostics, string(view(C.ytt_report_printed(report)))
}

// newError is for a failure on this side of the library.
func newError(kind Kind, cause error) error {
	diagnostic := Diagnostic{Severity: SeverityError, Kind: kind, Message: cause.Error()}
	return &Error{Kind: kind, Diagnostics: []Diagnostic{diagnostic}, text: "ytt: " + cause.Error(), cause: cause}
}

func inputError(cause error) error { return newError(KindInput, cause) }
