package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"ytt.local/benches/workload"
	"ytt.local/ytt"
)

// errNotTimed marks a case that cannot be compared, through no fault of the package.
var errNotTimed = errors.New("not timed")

// A row has the mean time of one job, done in each way.
type row struct {
	reference, compileAndRender, render time.Duration
	// scaling is a batch's rate on several threads over its rate on one.
	scaling float64
	varies  string
}

func measureCase(c workload.Case) (row, error) {
	p, err := load(c)
	if err != nil {
		return row{}, err
	}
	program, err := p.compile()
	if err == nil {
		defer program.Close()
		_, err = p.render(program, nil)
	}
	if err != nil {
		return row{}, p.explainFailure(err)
	}
	return p.measure(program)
}

func load(c workload.Case) (*project, error) {
	if err := os.Chdir(c.Dir); err != nil {
		return nil, err
	}
	flags, err := c.Parse()
	if err != nil {
		return nil, err
	}
	files, err := readInputs(flags)
	return &project{flags, files, flags.Request()}, err
}

func (p *project) explainFailure(err error) error {
	cause := firstLine(err)
	if *withReference {
		if _, err := p.renderReference(nil); err == nil {
			return fmt.Errorf("only the reference renders it: %s", cause)
		}
	}
	return fmt.Errorf("%w, as it fails: %s", errNotTimed, cause)
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(strings.TrimSpace(err.Error()), "\n")
	return line
}

func (p *project) measure(program *ytt.Program) (measured row, err error) {
	jobs, varies := p.chooseJobs(program)
	measured.varies = varies
	render := func(job []byte) (result, error) { return p.render(program, job) }
	var expected []result
	if *withReference {
		measured.reference, err = mean(jobs, func(job []byte) (result, error) {
			rendered, err := p.renderReference(job)
			expected = append(expected, rendered)
			return rendered, err
		})
		if err != nil {
			if _, plain := p.renderReference(nil); plain == nil {
				return measured, fmt.Errorf("only the reference fails, varying %s: %w", varies, err)
			}
			return measured, fmt.Errorf("%w, as the reference fails: %w", errNotTimed, err)
		}
	}
	for number, want := range expected {
		if got, _ := render(jobs.values(number)); !got.equals(want) {
			return measured, fmt.Errorf("the bytes differ from the reference's, varying %s", varies)
		}
	}
	if measured.compileAndRender, err = mean(jobs, p.compileAndRender); err != nil {
		return measured, err
	}
	if measured.render, err = mean(jobs, render); err != nil || *threads == 0 {
		return measured, err
	}
	count := max(int(*budget/measured.render), 4**threads)
	one, err := p.timeBatch(program, jobs, count, 1)
	if err != nil {
		return measured, err
	}
	several, err := p.timeBatch(program, jobs, count, *threads)
	measured.scaling = one.Seconds() / several.Seconds()
	return measured, err
}

// mean does one job after another until the time is up, and at least one. A median would flatter the shorter jobs,
// most of which no garbage collection or other process interrupts.
func mean(jobs jobs, do func(job []byte) (result, error)) (time.Duration, error) {
	// Neither side should pay for the other's garbage.
	runtime.GC()
	start, count := time.Now(), 0
	for ; count == 0 || time.Since(start) < *budget; count++ {
		if _, err := do(jobs.values(count)); err != nil {
			return 0, err
		}
	}
	return time.Since(start) / time.Duration(count), nil
}

func (p *project) timeBatch(program *ytt.Program, jobs jobs, count, threads int) (time.Duration, error) {
	runtime.GC()
	start := time.Now()
	err := program.RenderBatch(context.Background(), ytt.Batch{
		Request: p.request,
		Threads: threads,
		Next: func(job int) ([]ytt.Values, bool) {
			return []ytt.Values{ytt.YAML(jobFile, jobs.values(job))}, job < count
		},
		Deliver: func(_ int, _ *ytt.Output, err error) error { return err },
	})
	return time.Since(start), err
}
