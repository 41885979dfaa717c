package main

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"time"

	"ytt.local/benches/report"
	"ytt.local/benches/workload"
	"ytt.local/ytt"
)

var (
	leastSpeedUp = flag.Float64("least-speed-up", 0, "fail if a render in the engine comparison gains less than this `factor`")
	longestStart = flag.Duration("longest-start", time.Hour, "fail if the first render of a process takes longer than this")
)

// engineComparison is what tells the Go package's engines apart: how soon one starts, and how fast it then runs.
func engineComparison() comparison {
	ways := []report.Way{{Name: "reference"}, {Name: "first render of a process"}, {Name: "render"}}
	return comparison{"engine", "In a Go program, " + ytt.Engine() + " engine", ways, measureEngine}
}

func measureEngine(c workload.Case) (row report.Row, err error) {
	if row, err = measureWays(c, "engine"); err != nil {
		return row, err
	}
	first, err := firstRender(c)
	row.Costs = slices.Insert(row.Costs, 1, first)
	return row, err
}

// firstRender is the median of a few new processes. It includes starting the engine, and compiling the project.
func firstRender(c workload.Case) (cost report.Cost, err error) {
	seconds := make([]float64, 3)
	for i := range seconds {
		var printed result
		if cost.PeakBytes, printed, err = runChild(childTask{Case: c, Comparison: "first"}); err != nil {
			return cost, err
		}
		if seconds[i], err = strconv.ParseFloat(string(printed[""]), 64); err != nil {
			return cost, err
		}
	}
	slices.Sort(seconds)
	cost.Seconds = seconds[len(seconds)/2]
	return cost, nil
}

func (t *trial) printFirstRender() (time.Duration, error) {
	start := time.Now()
	_, err := t.compileAndRender(nil)
	elapsed := time.Since(start)
	fmt.Print(elapsed.Seconds())
	return elapsed, err
}

// checkGoals judges the means of an engine comparison.
func checkGoals(summary report.Summary) error {
	if summary.Title != engineComparison().title {
		return nil
	}
	first, later := summary.Results[1], summary.Results[2]
	if first.Seconds > longestStart.Seconds() || later.SpeedUp < *leastSpeedUp {
		return fmt.Errorf("the goals are a first render within %v and a speed-up of %v", *longestStart, *leastSpeedUp)
	}
	return nil
}
