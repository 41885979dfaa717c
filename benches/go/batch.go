package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"

	"ytt.local/benches/report"
	"ytt.local/benches/workload"
)

// A batch has as many jobs as fit in the time for a measurement, between these.
const fewestJobs, mostJobs = 8, 5000

func batchComparison() comparison {
	ways := []report.Way{{Name: "reference in a loop"}, {Name: "ytt batch, 1 thread"}, report.Threaded("ytt batch", *threads)}
	return comparison{"batch", "Many values files", ways, measureBatch}
}

func measureBatch(c workload.Case) (report.Row, error) {
	p, err := load(c)
	if err != nil {
		return report.Row{}, err
	}
	if p.flags.InspectValues || p.flags.InspectSchema || p.flags.OutputFiles != "" {
		return report.Row{}, fmt.Errorf("%w, as its flags are not those of a batch", errNotTimed)
	}
	jobs, varies, err := p.chooseJobs()
	if err != nil {
		return report.Row{}, err
	}
	r, err := newRunner(c)
	if err != nil {
		return report.Row{}, err
	}
	defer r.close()
	count, err := r.writeEnoughJobs(jobs)
	if err != nil {
		return report.Row{}, err
	}
	costs, err := r.batchCosts(count)
	return report.Row{Costs: costs, Note: fmt.Sprintf("%d jobs, %s", count, varies)}, err
}

func jobName(number int) string { return strconv.Itoa(number) + ".yml" }

func (r *runner) batch(threads int) []string {
	return r.commandLine(*ourCommand, "batch", "--each", r.path("jobs"), "--output-dir", r.path("out"), "--jobs", strconv.Itoa(threads))
}

// writeEnoughJobs estimates twice, as the smallest batch is mostly start-up.
func (r *runner) writeEnoughJobs(jobs jobs) (count int, err error) {
	count = fewestJobs
	for range 2 {
		if err := r.writeJobs(jobs, count); err != nil {
			return 0, err
		}
		elapsed, err := r.time(r.batch(1), os.DevNull)
		if err != nil {
			return 0, err
		}
		count = min(max(int(time.Duration(count)**budget/elapsed), count), mostJobs)
	}
	return count, r.writeJobs(jobs, count)
}

func (r *runner) writeJobs(jobs jobs, count int) error {
	err := os.MkdirAll(r.path("jobs"), 0o700)
	for number := 0; number < count && err == nil; number++ {
		err = os.WriteFile(r.path("jobs", jobName(number)), jobs.values(number), 0o600)
	}
	return err
}

// batchCosts are for one job. Each turn of a loop costs the same, so the reference does only the last job.
func (r *runner) batchCosts(count int) ([]report.Cost, error) {
	last := jobName(count - 1)
	theirs := append(r.commandLine(*referenceCommand), "--data-values-file", r.path("jobs", last))
	peak, want, err := r.peak(theirs)
	if err != nil {
		return nil, cannotCompare(err, nil)
	}
	commands := [][]string{theirs, r.batch(1), r.batch(*threads)}
	seconds, err := r.medians(r.path("stdout"), 3, commands...)
	if err != nil {
		return nil, err
	}
	costs := []report.Cost{{Seconds: seconds[0], PeakBytes: peak}}
	for i := 1; i < len(commands); i++ {
		peak, got, err := r.peak(commands[i])
		if err != nil {
			return nil, err
		}
		if written, found := got[last]; !found || !bytes.Equal(written, want[""]) {
			return nil, errBytesDiffer
		}
		costs = append(costs, report.Cost{Seconds: seconds[i] / float64(count), PeakBytes: peak})
	}
	return costs, nil
}
