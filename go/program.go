package ytt

// #include <ytt.h>
import "C"

import (
	"context"
	"runtime"
	"sync"
)

// A Program is a compiled project. It is safe for concurrent use, [Program.Close] included.
type Program struct {
	mutex   sync.Mutex
	handle  *C.ytt_program
	users   int
	closed  bool
	cleanup runtime.Cleanup
}

// Compile reads the sources, and reports what is wrong with their templates. The order of the sources is that of
// output, overlays and data values. Later changes to them do not reach the program.
func Compile(options Options, sources ...Source) (*Program, error) {
	project := C.ytt_project_new()
	defer C.ytt_project_free(project)
	if err := options.applyTo(project); err != nil {
		return nil, err
	}
	for _, source := range sources {
		if err := source.addTo(project); err != nil {
			return nil, err
		}
	}
	var handle *C.ytt_program
	var report *C.ytt_report
	if err := check(C.ytt_program_compile(project, &handle, &report), &report); err != nil {
		return nil, err
	}
	program := &Program{handle: handle}
	program.cleanup = runtime.AddCleanup(program, func(handle *C.ytt_program) { C.ytt_program_free(handle) }, handle)
	return program, nil
}

// Render renders YAML with these values on top of the project's own.
func (p *Program) Render(ctx context.Context, values ...Values) (*Output, error) {
	return p.Do(ctx, Request{Values: values})
}

// Do does what the request asks. If ctx ends first, the error wraps ctx.Err().
func (p *Program) Do(ctx context.Context, request Request) (*Output, error) {
	var call call
	defer call.end()
	if err := call.begin(ctx, p, &request); err != nil {
		return nil, err
	}
	var output *C.ytt_output
	var report *C.ytt_report
	status := C.ytt_program_render(p.handle, call.request, call.values, &output, &report)
	defer free(output, report)
	return result(ctx, status, output, report, request.Buffer)
}

// Paths lists the files outside private libraries, after marks.
func (p *Program) Paths() ([]string, error) {
	if err := p.acquire(); err != nil {
		return nil, err
	}
	defer p.release()
	paths := make([]string, C.ytt_program_path_count(p.handle))
	for i := range paths {
		paths[i] = string(view(C.ytt_program_path(p.handle, C.size_t(i))))
	}
	return paths, nil
}

// Close makes later calls fail with [ErrClosed]. It does not wait: renders under way finish as usual, and the last of
// them frees the program. It may be called again, and always returns nil.
func (p *Program) Close() error {
	if p.acquire() == nil {
		p.mutex.Lock()
		p.closed = true
		p.mutex.Unlock()
		p.release()
	}
	return nil
}

func (p *Program) acquire() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return ErrClosed
	}
	p.users++
	return nil
}

func (p *Program) release() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.users--; p.closed && p.users == 0 {
		p.cleanup.Stop()
		C.ytt_program_free(p.handle)
	}
}
