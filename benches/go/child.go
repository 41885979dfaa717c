package main

import (
	"encoding/json"
	"fmt"
	"os"

	"ytt.local/benches/workload"
)

// A process has one peak, so each way's memory is measured in a copy of this program. childVariable is set in that
// copy, which reads a childTask from its standard input.
const childVariable = "YTT_COMPARE_CHILD"

type childTask struct {
	Case       workload.Case
	Comparison string
	Way        int
	Jobs       jobs
}

func runChild(task childTask) (peak float64, printed result, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, nil, err
	}
	r, err := newRunner(workload.Case{Dir: task.Case.Dir, Env: map[string]string{childVariable: "1"}, Stdin: asJSON(task)})
	if err != nil {
		return 0, nil, err
	}
	defer r.close()
	return r.peak([]string{self, fmt.Sprint("-threads=", *threads), fmt.Sprint("-time=", *budget/4)})
}

func runAsChild() error {
	var task childTask
	if err := json.NewDecoder(os.Stdin).Decode(&task); err != nil {
		return err
	}
	p, err := load(task.Case)
	if err == nil {
		_, err = waysOf(task.Comparison)[task.Way].measure(&trial{project: p, jobs: task.Jobs, budget: *budget})
	}
	return err
}
