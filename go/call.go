package ytt

// #include <ytt.h>
import "C"

import "context"

// A call holds what one render or batch needs from the library. It must be ended, even if it fails to begin.
type call struct {
	program *Program
	request *C.ytt_request
	values  *C.ytt_values
	cancel  *C.ytt_cancel
	// unwatch returns false if the context has ended, and so taken over cancel.
	unwatch func() bool
}

func (c *call) begin(ctx context.Context, program *Program, request *Request) error {
	if err := ctx.Err(); err != nil {
		return newError(KindCancelled, err)
	}
	if err := program.acquire(); err != nil {
		return err
	}
	c.program, c.request = program, C.ytt_request_new()
	if ctx.Done() != nil {
		c.watch(ctx)
	}
	if len(request.Values) > 0 {
		c.values = C.ytt_values_new()
		if err := addValues(c.values, request.Values); err != nil {
			return err
		}
	}
	return request.applyTo(c.request)
}

// watch starts no goroutine unless the context ends.
func (c *call) watch(ctx context.Context) {
	cancel := C.ytt_cancel_new()
	// It fails only for a nil request.
	C.ytt_request_set_cancel(c.request, cancel, nil)
	c.cancel = cancel
	c.unwatch = context.AfterFunc(ctx, func() {
		C.ytt_cancel_trigger(cancel)
		C.ytt_cancel_free(cancel)
	})
}

func (c *call) end() {
	if c.program == nil {
		return
	}
	if c.cancel != nil && c.unwatch() {
		C.ytt_cancel_free(c.cancel)
	}
	if c.values != nil {
		C.ytt_values_free(c.values)
	}
	C.ytt_request_free(c.request)
	c.program.release()
}
