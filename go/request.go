package ytt

// #include <ytt.h>
import "C"

import "time"

// A Request says what to produce, and how. The zero value renders YAML with the project's own values.
type Request struct {
	Task   Task
	Format Format
	// Explain, if it is set, takes the place of Task.
	Explain *Query
	// Values apply in order, on top of the project's own.
	Values []Values
	// SkipValidation leaves out the validations on data values.
	SkipValidation bool
	// WarningsAsErrors fails the render if there is a warning.
	WarningsAsErrors bool
	// MaxSteps limits calls and loop turns. Zero means 1,000,000,000.
	MaxSteps uint64
	// MaxMemory limits bytes, output included. Zero means 2 GiB.
	MaxMemory uint64
	// Timeout limits each render, which a context cannot do for the jobs of a batch. Zero means no limit.
	Timeout time.Duration
	// Buffer, if the stream fits in its capacity, holds [Output.Stream] in place of new memory. Passing the last
	// stream spares the garbage collector. It serves one call at a time; in a batch, each output then lasts only
	// until Deliver returns.
	Buffer []byte
}

// A Task is what a render produces.
type Task uint64

const (
	// TaskRender gives the documents and text files.
	TaskRender Task = C.YTT_TASK_RENDER
	// TaskCheck runs the whole pipeline only for its diagnostics, and takes [Unknown] values.
	TaskCheck Task = C.YTT_TASK_CHECK
	// TaskInspectValues gives the final data values.
	TaskInspectValues Task = C.YTT_TASK_INSPECT_VALUES
	// TaskOpenAPI gives the schema as OpenAPI 3.0.
	TaskOpenAPI Task = C.YTT_TASK_OPENAPI
	// TaskJSONSchema gives the schema as JSON Schema 2020-12.
	TaskJSONSchema Task = C.YTT_TASK_JSON_SCHEMA
)

// A Format is how documents are written.
type Format uint64

const (
	// FormatYAML has --- between documents.
	FormatYAML Format = C.YTT_FORMAT_YAML
	// FormatJSON has sorted keys, and nothing between documents.
	FormatJSON Format = C.YTT_FORMAT_JSON
	// FormatJSONLines has one document a line, with keys in source order.
	FormatJSONLines Format = C.YTT_FORMAT_JSON_LINES
	// FormatPositions shows each node with the line that it came from.
	FormatPositions Format = C.YTT_FORMAT_POSITIONS
)

// A Query asks for the history of a value, as ytt explain does. The answer is [Output.Stream]: text, or JSON under
// [FormatJSON].
type Query struct {
	// Path is as in spec.containers[0].image.
	Path string
	// Kind and Name, if they are set, select documents by kind and metadata.name.
	Kind, Name string
	// OfDataValues makes Path that of a data value, rather than of a value in the output.
	OfDataValues bool
}

func (r *Request) applyTo(handle *C.ytt_request) error {
	var report *C.ytt_report
	timeout := r.Timeout
	if timeout < 0 {
		timeout = time.Nanosecond
	}
	for setting, value := range [...]uint64{
		C.YTT_SETTING_TASK:               uint64(r.Task),
		C.YTT_SETTING_FORMAT:             uint64(r.Format),
		C.YTT_SETTING_SKIP_VALIDATION:    number(r.SkipValidation),
		C.YTT_SETTING_WARNINGS_AS_ERRORS: number(r.WarningsAsErrors),
		C.YTT_SETTING_MAX_STEPS:          r.MaxSteps,
		C.YTT_SETTING_MAX_MEMORY:         r.MaxMemory,
		C.YTT_SETTING_TIMEOUT_NS:         uint64(timeout),
	} {
		if value == 0 {
			continue
		}
		if err := check(C.ytt_request_set(handle, C.ytt_setting(setting), C.uint64_t(value), &report), &report); err != nil {
			return err
		}
	}
	if query := r.Explain; query != nil {
		path, kind, name := lend(query.Path), lend(query.Kind), lend(query.Name)
		return check(C.ytt_request_set_explain(handle, path, kind, name, C.bool(query.OfDataValues), &report), &report)
	}
	return nil
}

func number(on bool) uint64 {
	if on {
		return 1
	}
	return 0
}
