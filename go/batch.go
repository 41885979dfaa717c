package ytt

/*
#include <ytt.h>

bool yttGoNext(void *context, ytt_values *values);
bool yttGoDeliver(void *context, ytt_status status, ytt_output *output, ytt_report *report);
*/
import "C"

import (
	"context"
	"errors"
	"runtime/cgo"
	"sync"
	"unsafe"
)

// A Batch is many renders of one program, each with values of its own.
//
// Next and Deliver run on the library's threads, which saves waking a goroutine for each job. Each is called by one
// thread at a time, but the two may run at once. They must not call [runtime.Goexit], as testing.T's Fatal does.
// If one panics, the batch stops and [Program.RenderBatch] panics with the same value.
type Batch struct {
	// Request is shared by the jobs, and its limits apply to each alone. A job's values go after its last Object,
	// YAML or JSON, and so under any keys that follow that, as in ytt batch.
	Request Request
	// Threads is how many jobs run at once. Zero means one for each core.
	Threads int
	// Next gives the values of a job, counting from 0, or false if there are no more. It may block, but the batch
	// cannot end while it does.
	Next func(job int) ([]Values, bool)
	// Deliver takes each job's result, in the order of the jobs. An error from it stops the batch.
	Deliver func(job int, output *Output, err error) error
}

// RenderBatch renders every job, in memory that does not grow with their number. A job's failure goes to Deliver and
// stops no other job. The error is that of Deliver, or of the context or the request.
func (p *Program) RenderBatch(ctx context.Context, batch Batch) error {
	if batch.Next == nil || batch.Deliver == nil || batch.Threads < 0 {
		return inputError(errors.New("a Batch needs Next, Deliver, and Threads that is not negative"))
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var call call
	defer call.end()
	if err := call.begin(ctx, p, &batch.Request); err != nil {
		return err
	}
	run := &batchRun{Batch: batch, ctx: ctx, abandon: abandon, panics: make(chan any, 1)}
	handle := cgo.NewHandle(run)
	defer handle.Delete()

	var report *C.ytt_report
	next, deliver := C.ytt_batch_next(C.yttGoNext), C.ytt_batch_deliver(C.yttGoDeliver)
	status := C.ytt_program_batch(
		p.handle, call.request, call.values, C.size_t(batch.Threads), next, deliver, unsafe.Pointer(&handle), &report)
	defer C.ytt_report_free(report)
	switch {
	case len(run.panics) > 0:
		panic(<-run.panics)
	case run.err == nil && status != C.YTT_OK:
		return readError(ctx, status, report)
	}
	return run.err
}

type batchRun struct {
	Batch
	ctx              context.Context
	abandon          context.CancelFunc
	given, delivered int
	// refusals holds the error of each job whose values could not be added, until its turn comes.
	refusals sync.Map
	err      error
	panics   chan any
}

//export yttGoNext
func yttGoNext(context unsafe.Pointer, handle *C.ytt_values) C.bool {
	run := (*cgo.Handle)(context).Value().(*batchRun)
	defer run.catch()
	values, ok := run.Next(run.given)
	if !ok {
		return false
	}
	if err := addValues(handle, values); err != nil {
		run.refusals.Store(run.given, err)
		// Empty JSON is refused too, which keeps the library from rendering the job.
		C.ytt_values_add(handle, C.YTT_FORM_JSON, lend(""), lend(""), nil)
	}
	run.given++
	return true
}

//export yttGoDeliver
func yttGoDeliver(context unsafe.Pointer, status C.ytt_status, handle *C.ytt_output, report *C.ytt_report) C.bool {
	run := (*cgo.Handle)(context).Value().(*batchRun)
	defer run.catch()
	output, err := result(run.ctx, status, handle, report, run.Request.Buffer)
	if err != nil {
		if refusal, ok := run.refusals.LoadAndDelete(run.delivered); ok {
			err = refusal.(error)
		}
	}
	run.err = run.Deliver(run.delivered, output, err)
	run.delivered++
	return run.err == nil
}

// catch keeps a panic from unwinding through the library.
func (r *batchRun) catch() {
	if value := recover(); value != nil {
		select {
		case r.panics <- value:
		default:
		}
		r.abandon()
	}
}
