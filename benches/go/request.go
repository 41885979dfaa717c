package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"ytt.local/benches/report"
	"ytt.local/benches/workload"
	"ytt.local/ytt"
)

// A tool such as kapp applies a fixed template to one resource after another, so each call has a file and values that no
// call had before. A case stands for that if it has these two files. Each job has its number in place of serial in both.
const (
	freshFile   = "resource.yml"
	freshValues = "values.yml"
	serial      = "SERIAL"
)

func requestComparison() comparison {
	request := inProcess("request", "A fresh file for each call")
	request.measure = measureRequest
	return request
}

func measureRequest(c workload.Case) (report.Row, error) {
	if !slices.Contains(c.Args, freshFile) || !slices.Contains(c.Args, freshValues) {
		return report.Row{}, fmt.Errorf("%w, as it has no %s and %s", errNotTimed, freshFile, freshValues)
	}
	return measureWays(c, "request")
}

// A freshJob is a project with no values but those of the job, and the job's file last among its files.
type freshJob struct {
	project
	values []byte
}

// eachFreshJob adapts do to [trial.mean] and [trial.checkedMean].
func (t *trial) eachFreshJob(do func(*freshJob) (result, error)) func([]byte) (result, error) {
	// What those two pass as a job's values is then its bare number.
	t.jobs = jobs{Holes: []hole{{}}}
	flags := *t.flags
	flags.ValuesFiles = nil
	at := slices.IndexFunc(t.files, func(file input) bool { return file.path == freshFile })
	fixed := slices.Delete(slices.Clone(t.files), at, at+1)
	return func(number []byte) (result, error) {
		numbered := func(text []byte) []byte { return bytes.Replace(text, []byte(serial), number, 1) }
		files := append(fixed, input{freshFile, numbered(t.files[at].content)})
		return do(&freshJob{project{flags: &flags, files: files}, numbered(t.flags.Contents[freshValues])})
	}
}

func (t *trial) timeFreshReference() (time.Duration, error) {
	return t.referenceMean(t.eachFreshJob(func(job *freshJob) (result, error) { return job.renderReference(job.values) }))
}

func (t *trial) timeFreshCompile() (time.Duration, error) {
	return t.checkedMean(t.eachFreshJob(func(job *freshJob) (result, error) { return job.compileAndRender(job.values) }))
}

func (t *trial) timeFreshRequest() (time.Duration, error) {
	fixed := project{flags: t.flags, files: slices.DeleteFunc(slices.Clone(t.files), func(file input) bool { return file.path == freshFile })}
	program, err := fixed.compile()
	if err != nil {
		return 0, err
	}
	defer program.Close()
	return t.checkedMean(t.eachFreshJob(func(job *freshJob) (result, error) {
		request := job.requestFor(job.values)
		request.Files = []ytt.Source{ytt.File(freshFile, job.files[len(job.files)-1].content)}
		output, err := program.Do(context.Background(), request)
		if err != nil {
			return nil, err
		}
		return result{"": output.Stream}, nil
	}))
}
