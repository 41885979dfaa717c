package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"ytt.local/benches/report"
	"ytt.local/benches/workload"
)

// A batch has as many jobs as fit in the time for a measurement, between these.
const fewestJobs, mostFiles, mostRequests = 8, 5000, 50000

const changesInARequest = 3

func batchComparison() comparison {
	ways := []report.Way{{Name: "reference in a loop"}}
	for _, name := range []string{"--each", "--requests"} {
		ways = append(ways, report.Way{Name: name}, report.Threaded(name, *threads))
	}
	return comparison{"batch", "ytt batch", ways, measureBatch}
}

// measureBatch gives the costs of one job. Each turn of a loop costs the same, so the reference does only one.
func measureBatch(c workload.Case) (row report.Row, err error) {
	chosen, err := chooseForBatch(c, changesInARequest)
	if err != nil {
		return row, err
	}
	r, err := newRunner(c)
	if err != nil {
		return row, err
	}
	defer r.close()
	one, several := chosen.changing(1), chosen.changing(changesInARequest)
	if err := r.checkRequests(several); err != nil {
		return row, err
	}
	files, err := r.writeEnough(r.each(1), mostFiles, func(count int) error { return r.writeJobs(one, count) })
	if err != nil {
		return row, err
	}
	requests, err := r.writeEnough(r.requests(1), mostRequests, func(count int) error { return r.writeRequests(several, count) })
	if err != nil {
		return row, err
	}

	last := jobName(files - 1)
	theirs := r.referenceWith(r.path("jobs", last))
	peak, want, err := r.peak(theirs)
	if err != nil {
		return row, cannotCompare(err, nil)
	}
	commands := [][]string{theirs, r.each(1), r.each(*threads), r.requests(1), r.requests(*threads)}
	counts := []int{1, files, files, requests, requests}
	seconds, err := r.medians(os.DevNull, 3, commands...)
	if err != nil {
		return row, err
	}
	for i, command := range commands {
		if i > 0 {
			if peak, err = r.peakWritingTo(os.DevNull, command); err != nil {
				return row, err
			}
		}
		if slices.Contains(command, "--each") {
			if written, err := os.ReadFile(r.path("out", last)); err != nil || !bytes.Equal(written, want[""]) {
				return row, errBytesDiffer
			}
		}
		row.Costs = append(row.Costs, report.Cost{Seconds: seconds[i] / float64(counts[i]), PeakBytes: peak})
	}
	row.Note = fmt.Sprintf("%d files, %d requests, %s", files, requests, chosen)
	return row, nil
}

func chooseForBatch(c workload.Case, most int) (choice, error) {
	p, err := load(c)
	if err != nil {
		return nil, err
	}
	if p.flags.InspectValues || p.flags.InspectSchema || p.flags.OutputFiles != "" {
		return nil, fmt.Errorf("%w, as its flags are not those of a batch", errNotTimed)
	}
	return p.choose(most, belowKeyFlags)
}

// printRequests is for profiling a batch by hand.
func printRequests(cases []workload.Case) error {
	if len(cases) != 1 {
		return fmt.Errorf("-print-requests takes one case, not %d; choose it with -only", len(cases))
	}
	if *dumpChanges < 1 {
		return fmt.Errorf("-changing takes at least 1, not %d", *dumpChanges)
	}
	chosen, err := chooseForBatch(cases[0], *dumpChanges)
	if err == nil {
		_, err = os.Stdout.Write(chosen.changing(*dumpChanges).requests(*dump))
	}
	return err
}

func jobName(number int) string { return strconv.Itoa(number) + ".yml" }

func (r *runner) referenceWith(valuesFile string) []string {
	return append(r.commandLine(*referenceCommand), "--data-values-file", valuesFile)
}

func (r *runner) each(threads int) []string {
	return r.commandLine(*ourCommand, "batch", "--each", r.path("jobs"), "--output-dir", r.path("out"), "--jobs", strconv.Itoa(threads))
}

func (r *runner) requests(threads int) []string {
	return r.commandLine(*ourCommand, "batch", "--requests", r.path("requests"), "--jobs", strconv.Itoa(threads))
}

// writeEnough writes as many jobs as the command does in the time for a measurement. It estimates twice, as the smallest
// batch is mostly start-up.
func (r *runner) writeEnough(command []string, most int, write func(count int) error) (count int, err error) {
	count = fewestJobs
	for range 2 {
		if err := write(count); err != nil {
			return 0, err
		}
		elapsed, err := r.time(command, os.DevNull)
		if err != nil {
			return 0, err
		}
		count = min(max(int(time.Duration(count)**budget/elapsed), count), most)
	}
	return count, write(count)
}

func (r *runner) writeJobs(jobs jobs, count int) error {
	err := os.MkdirAll(r.path("jobs"), 0o700)
	for number := 0; number < count && err == nil; number++ {
		err = os.WriteFile(r.path("jobs", jobName(number)), jobs.values(number), 0o600)
	}
	return err
}

func (r *runner) writeRequests(jobs jobs, count int) error {
	return os.WriteFile(r.path("requests"), jobs.requests(count), 0o600)
}

// checkRequests compares the last answer of a short batch with the reference's bytes.
func (r *runner) checkRequests(jobs jobs) error {
	if err := os.WriteFile(r.path(jobFile), jobs.values(fewestJobs-1), 0o600); err != nil {
		return err
	}
	if err := r.writeRequests(jobs, fewestJobs); err != nil {
		return err
	}
	_, want, theirError := r.peak(r.referenceWith(r.path(jobFile)))
	_, got, ourError := r.peak(r.requests(*threads))
	if err := cannotCompare(theirError, ourError); err != nil {
		return err
	}
	var answer struct{ Output string }
	for line := range bytes.Lines(got[""]) {
		if err := json.Unmarshal(line, &answer); err != nil {
			return err
		}
	}
	if answer.Output != string(want[""]) {
		return errBytesDiffer
	}
	return nil
}
