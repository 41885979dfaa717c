package ytt

/*
#include <ytt.h>

// These gather many answers in one crossing.

typedef struct { ytt_bytes stream; size_t documents, files; } summary;
typedef struct { ytt_bytes path, content; bool is_text; } part;

static summary summarise(const ytt_output *output) {
	return (summary){ytt_output_stream(output), ytt_output_document_count(output), ytt_output_file_count(output)};
}

static void list_parts(const ytt_output *output, summary counts, uint64_t *room) {
	part *parts = (part *)room;
	for (size_t i = 0; i < counts.documents; i++) {
		parts++->content = ytt_output_document(output, i);
	}
	for (size_t i = 0; i < counts.files; i++) {
		*parts++ = (part){
			ytt_output_file_path(output, i), ytt_output_file_content(output, i), ytt_output_file_is_text(output, i)};
	}
}

static void free_both(ytt_output *output, ytt_report *report) {
	ytt_output_free(output);
	ytt_report_free(report);
}
*/
import "C"

import (
	"bytes"
	"context"
	"unsafe"
)

// Output is what a render produced. It is ordinary Go memory. Documents and YAML files share the bytes of Stream.
type Output struct {
	// Stream is what the command would print.
	Stream []byte
	// Documents have no ---.
	Documents [][]byte
	// Files are what --output-files would write.
	Files []OutputFile
	// Diagnostics are warnings and deferred work.
	Diagnostics []Diagnostic
	// Printed is what templates passed to print, a line for each call.
	Printed string
}

// An OutputFile is the output of one template.
type OutputFile struct {
	// Path is whatever the input's path or a mark made it, so write it through an [os.Root].
	Path    string
	Content []byte
	// IsText is set for a text file, which is not part of the stream.
	IsText bool
}

// Fmt lays out a YAML file as ytt fmt does. The name stands for it in diagnostics; strict is as [Options.Strict].
func Fmt(name string, content []byte, strict bool) ([]byte, error) {
	var output *C.ytt_output
	var report *C.ytt_report
	if err := check(C.ytt_format(lend(name), lendBytes(content), C.bool(strict), &output, &report), &report); err != nil {
		return nil, err
	}
	defer free(output, report)
	return bytes.Clone(view(C.ytt_output_stream(output))), nil
}

// result copies what a render gave.
func result(ctx context.Context, status C.ytt_status, handle *C.ytt_output, report *C.ytt_report, buffer []byte) (*Output, error) {
	if status != C.YTT_OK {
		return nil, readError(ctx, status, report)
	}
	output := readOutput(handle, buffer)
	if report != nil {
		output.Diagnostics, output.Printed = readReport(report)
	}
	return output, nil
}

func readOutput(handle *C.ytt_output, buffer []byte) *Output {
	summary := C.summarise(handle)
	parts := listParts(handle, summary)
	output := &Output{
		Stream:    append(buffer[:0], view(summary.stream)...),
		Documents: make([][]byte, summary.documents),
		Files:     make([]OutputFile, summary.files),
	}
	inStream := func(content C.ytt_bytes) []byte {
		if content.len == 0 {
			return nil
		}
		start := uintptr(unsafe.Pointer(content.data)) - uintptr(unsafe.Pointer(summary.stream.data))
		return output.Stream[start:][:content.len:content.len]
	}
	for i, part := range parts[:summary.documents] {
		output.Documents[i] = inStream(part.content)
	}
	for i, part := range parts[summary.documents:] {
		file := &output.Files[i]
		file.Path, file.IsText = string(view(part.path)), bool(part.is_text)
		if file.IsText {
			file.Content = bytes.Clone(view(part.content))
		} else {
			file.Content = inStream(part.content)
		}
	}
	return output
}

// listParts keeps them in memory whose type has no pointers, since cgo would check each one.
func listParts(handle *C.ytt_output, summary C.summary) []C.part {
	count := summary.documents + summary.files
	room := make([]C.uint64_t, (count+1)*C.sizeof_part/8)
	C.list_parts(handle, summary, &room[0])
	return unsafe.Slice((*C.part)(unsafe.Pointer(&room[0])), count)
}

func free(output *C.ytt_output, report *C.ytt_report) {
	C.free_both(output, report)
}
