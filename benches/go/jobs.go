package main

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ytt.local/ytt"
)

// jobFile names a job's values.
const jobFile = "benchmark-job.yml"

// largestJob has the most digits that a job's number could have.
const largestJob = 9_999_999

// Jobs are values files that each add their number to one string of the project's data values.
type jobs struct {
	// path is empty if the project takes no such value, and then the jobs are all alike.
	path []string
	// A file is these two, with the number between them.
	before, after string
}

func varying(path []string, text string) jobs {
	var before strings.Builder
	for _, key := range path {
		before.WriteString("{" + strconv.QuoteToASCII(key) + ": ")
	}
	before.WriteString(strings.TrimSuffix(strconv.QuoteToASCII(text), `"`))
	return jobs{path, before.String(), `"` + strings.Repeat("}", len(path))}
}

func (j jobs) values(number int) []byte {
	if j.path == nil {
		return nil
	}
	return []byte(j.before + strconv.Itoa(number) + j.after)
}

// chooseJobs varies a value that shows in the output if it can, and else one that leaves the output as it is.
// It returns a label for the choice, or the reason why the project cannot be compared.
func (p *project) chooseJobs() (jobs, string, error) {
	var plain result
	program, err := p.compile()
	if err == nil {
		defer program.Close()
		plain, err = p.render(program, nil)
	}
	if err != nil {
		_, theirs := p.renderReference(nil)
		return jobs{}, "", cannotCompare(theirs, err)
	}
	chosen, label := jobs{}, "varies nothing"
	for _, candidate := range append(p.stringValues(program), varying([]string{"benchmark_job"}, "")) {
		first, err := p.render(program, candidate.values(0))
		// A value that switches a part of the project on or off would make the jobs another workload.
		if err != nil || first.lines() != plain.lines() {
			continue
		}
		// In case the value's length is limited.
		last, err := p.render(program, candidate.values(largestJob))
		name := "varies " + strings.Join(candidate.path, ".")
		if err == nil && !first.equals(last) {
			return candidate, name, nil
		} else if err == nil && first.equals(plain) && chosen.path == nil {
			chosen, label = candidate, name+" (not in the output)"
		}
	}
	return chosen, label, nil
}

// stringValues lists ways to vary each string outside arrays. Empty ones come last, as they tend to switch features on.
func (p *project) stringValues(program *ytt.Program) []jobs {
	request := p.request
	request.Task, request.Format = ytt.TaskInspectValues, ytt.FormatJSON
	var values any
	if output, err := program.Do(context.Background(), request); err != nil || json.Unmarshal(output.Stream, &values) != nil {
		return nil
	}
	var filled, empty []jobs
	var visit func(path []string, value any)
	visit = func(path []string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(append(slices.Clip(path), key), value[key])
			}
		case string:
			if value == "" {
				empty = append(empty, varying(path, value))
			} else {
				filled = append(filled, varying(path, value))
			}
		}
	}
	visit(nil, values)
	return append(filled, empty...)
}
