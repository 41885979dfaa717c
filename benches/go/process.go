package main

import (
	"errors"
	"fmt"
	"os"

	"ytt.local/benches/report"
	"ytt.local/benches/workload"
)

var errBytesDiffer = errors.New("the bytes differ from the reference's")

func processComparison() comparison {
	return comparison{"process", "One process", []report.Way{{Name: "reference"}, {Name: "ytt"}}, measureProcess}
}

func measureProcess(c workload.Case) (report.Row, error) {
	r, err := newRunner(c)
	if err != nil {
		return report.Row{}, err
	}
	defer r.close()
	theirs, ours := r.commandLine(*referenceCommand), r.commandLine(*ourCommand)
	theirPeak, want, theirError := r.peak(theirs)
	ourPeak, got, ourError := r.peak(ours)
	if err := cannotCompare(theirError, ourError); err != nil {
		return report.Row{}, err
	}
	if !got.equals(want) {
		return report.Row{}, errBytesDiffer
	}
	seconds, err := r.medians(os.DevNull, 5, theirs, ours)
	if err != nil {
		return report.Row{}, err
	}
	return report.Row{Costs: []report.Cost{{Seconds: seconds[0], PeakBytes: theirPeak}, {Seconds: seconds[1], PeakBytes: ourPeak}}}, nil
}

// cannotCompare says what follows from how each side's first run ended. It is nil if both succeeded.
func cannotCompare(theirs, ours error) error {
	switch {
	case theirs != nil && ours != nil:
		return fmt.Errorf("%w, as both fail: %s", errNotTimed, firstLine(ours.Error()))
	case theirs != nil:
		return fmt.Errorf("%w, as the reference fails: %s", errNotTimed, firstLine(theirs.Error()))
	case ours != nil:
		return fmt.Errorf("only the reference renders it: %s", firstLine(ours.Error()))
	}
	return nil
}
