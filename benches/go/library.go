package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"ytt.local/benches/report"
	"ytt.local/benches/workload"
	"ytt.local/ytt"
)

// checkedJobs is how many jobs of each kind must give the reference's bytes before they are timed.
const checkedJobs = 2

// A trial is a project, the jobs to do with it, and how long to do them for.
type trial struct {
	*project
	jobs   jobs
	budget time.Duration
	// expected has the reference's result for the first jobs.
	expected []result
}

// A way is one way to do jobs in this process.
type way struct {
	report.Way
	// changes is how many data values each job changes.
	changes int
	// measure gives the mean time of a job.
	measure func(*trial) (time.Duration, error)
}

func newWay(name string, changes int, measure func(*trial) (time.Duration, error)) way {
	return way{report.Way{Name: name}, changes, measure}
}

// waysOf gives the ways of a comparison that runs in this process. The reference's comes first.
func waysOf(comparison string) []way {
	switch comparison {
	case "library":
		return []way{newWay("reference", 0, (*trial).timeReference), newWay("compile and render", 0, (*trial).timeCompileAndRender)}
	case "compiled":
		render, inBatch := withBuffer((*trial).timeRender), withBuffer((*trial).timeThreads)
		return []way{
			newWay("reference", 1, (*trial).timeReference),
			newWay("1 value, no Buffer", 1, (*trial).timeRender),
			newWay("1 value", 1, render), {report.Threaded("1 value", *threads), 1, inBatch},
			newWay("5 values", 5, render),
			newWay("every value", everyValue, render), {report.Threaded("every value", *threads), everyValue, inBatch},
		}
	case "request":
		return []way{
			newWay("reference", 0, (*trial).timeFreshReference),
			newWay("compile and render", 0, (*trial).timeFreshCompile),
			newWay("Request.Files", 0, (*trial).timeFreshRequest),
		}
	case "engine":
		return []way{newWay("reference", 1, (*trial).timeReference), newWay("render", 1, (*trial).timeRender)}
	}
	return []way{newWay("first render", 0, (*trial).printFirstRender)}
}

// inProcess is the comparison of the ways with that name.
func inProcess(name, title string) comparison {
	var ways []report.Way
	for _, each := range waysOf(name) {
		ways = append(ways, each.Way)
	}
	return comparison{name, title, ways, func(c workload.Case) (report.Row, error) { return measureWays(c, name) }}
}

func measureWays(c workload.Case, comparison string) (row report.Row, err error) {
	t, ways := &trial{budget: *budget}, waysOf(comparison)
	if t.project, err = load(c); err != nil {
		return row, err
	}
	var chosen choice
	if most := ways[len(ways)-1].changes; most > 0 {
		if chosen, err = t.choose(most, aboveKeyFlags); err != nil {
			return row, err
		}
		row.Note = chosen.String()
	}
	for i, way := range ways {
		t.jobs = chosen.changing(way.changes)
		if i > 0 && way.changes != ways[i-1].changes {
			if err := t.expectAgain(); err != nil {
				return row, err
			}
		}
		mean, err := way.measure(t)
		if err != nil {
			return row, err
		}
		peak, _, err := runChild(childTask{c, comparison, i, t.jobs})
		if err != nil {
			return row, err
		}
		row.Costs = append(row.Costs, report.Cost{Seconds: mean.Seconds(), PeakBytes: peak})
	}
	return row, nil
}

// reference does a job as the reference must: with no flag left to override the job's values.
func (t *trial) reference() func(job []byte) (result, error) {
	theirs := *t.project
	theirs.flags = t.flags.Without(t.jobs.Keys)
	return theirs.renderReference
}

func (t *trial) timeReference() (time.Duration, error) {
	return t.referenceMean(t.reference())
}

// referenceMean keeps the results, for checkedMean to compare with.
func (t *trial) referenceMean(do func(job []byte) (result, error)) (time.Duration, error) {
	mean, err := t.mean(func(job []byte) (result, error) {
		rendered, err := do(job)
		t.expected = append(t.expected, rendered)
		return rendered, err
	})
	return mean, cannotCompare(err, nil)
}

// expectAgain replaces the expected results, after a change of the jobs.
func (t *trial) expectAgain() (err error) {
	t.expected = make([]result, checkedJobs)
	for number := range t.expected {
		if t.expected[number], err = t.reference()(t.jobs.values(number)); err != nil {
			return fmt.Errorf("the reference fails on a job that we render: %s", firstLine(err.Error()))
		}
	}
	return nil
}

func (t *trial) timeCompileAndRender() (time.Duration, error) {
	return t.checkedMean(t.compileAndRender)
}

func (t *trial) timeRender() (time.Duration, error) {
	program, bound, err := t.bind()
	if err != nil {
		return 0, err
	}
	defer program.Close()
	return t.checkedMean(func(job []byte) (result, error) { return bound.render(program, job) })
}

func (t *trial) timeThreads() (time.Duration, error) {
	program, bound, err := t.bind()
	if err != nil {
		return 0, err
	}
	defer program.Close()
	// The first batch warms up each thread's memory, as the check of the bytes does on one thread.
	if _, err := bound.batchMean(program, t.jobs, 0); err != nil {
		return 0, err
	}
	return bound.batchMean(program, t.jobs, t.budget)
}

// withBuffer gives every job one buffer for its stream, with room for the longest job number.
func withBuffer(measure func(*trial) (time.Duration, error)) func(*trial) (time.Duration, error) {
	return func(t *trial) (time.Duration, error) {
		program, err := t.compile()
		if err != nil {
			return 0, err
		}
		output, err := program.Do(context.Background(), t.requestFor(t.jobs.values(largestJob)))
		program.Close()
		if err != nil {
			return 0, err
		}
		t.request.Buffer = output.Stream
		defer func() { t.request.Buffer = nil }()
		return measure(t)
	}
}

func (p *project) batchMean(program *ytt.Program, jobs jobs, budget time.Duration) (time.Duration, error) {
	shared := p.request
	shared.Values = nil
	runtime.GC()
	start, done := time.Now(), 0
	err := program.RenderBatch(context.Background(), ytt.Batch{
		Request: shared,
		Threads: *threads,
		Next: func(job int) ([]ytt.Values, bool) {
			return p.valuesFor(jobs.values(job)), job < 2**threads || time.Since(start) < budget
		},
		Deliver: func(_ int, _ *ytt.Output, err error) error { done++; return err },
	})
	return time.Since(start) / time.Duration(max(done, 1)), err
}

func (t *trial) checkedMean(do func(job []byte) (result, error)) (time.Duration, error) {
	for number, want := range t.expected {
		got, err := do(t.jobs.values(number))
		if err != nil {
			return 0, cannotCompare(nil, err)
		}
		if !got.equals(want) {
			return 0, errBytesDiffer
		}
	}
	return t.mean(do)
}

// mean does one job after another until the time is up, and at least one. A median would flatter the shorter jobs,
// most of which no garbage collection or other process interrupts.
func (t *trial) mean(do func(job []byte) (result, error)) (time.Duration, error) {
	// Neither side should pay for the other's garbage.
	runtime.GC()
	start, count := time.Now(), 0
	for ; count == 0 || time.Since(start) < t.budget; count++ {
		if _, err := do(t.jobs.values(count)); err != nil {
			return 0, err
		}
	}
	return time.Since(start) / time.Duration(count), nil
}
