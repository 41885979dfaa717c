package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"ytt.local/benches/workload"
	"ytt.local/ytt"
)

// A project is a case with every input in memory, so that neither side is timed on the disk.
type project struct {
	flags   *workload.Flags
	files   []input
	request ytt.Request
}

type input struct {
	path    string
	content []byte
}

// A result has the content of each output file, or the stream under an empty name.
type result map[string][]byte

func (r result) equals(other result) bool { return maps.EqualFunc(r, other, slices.Equal) }

func (r result) lines() (count int) {
	for _, content := range r {
		count += bytes.Count(content, []byte("\n"))
	}
	return count
}

// load enters the case's directory.
func load(c workload.Case) (*project, error) {
	if err := os.Chdir(c.Dir); err != nil {
		return nil, err
	}
	flags, err := c.Parse()
	if err == nil && slices.Contains(flags.Paths, "-") {
		err = errors.New("a template is on standard input")
	}
	var files []input
	if err == nil {
		files, err = readInputs(flags)
	}
	if err != nil {
		return nil, fmt.Errorf("%w, as its inputs cannot be loaded into memory: %s", errNotTimed, firstLine(err.Error()))
	}
	return &project{flags, files, flags.Request()}, nil
}

func (p *project) compile() (*ytt.Program, error) {
	sources := make([]ytt.Source, len(p.files))
	for i, file := range p.files {
		sources[i] = ytt.File(file.path, file.content)
	}
	return ytt.Compile(p.flags.Options, sources...)
}

// bind compiles the project for many jobs. The case's own values are given here, and a job gives only what it changes.
// It returns the project to render that program as.
func (p *project) bind() (*ytt.Program, *project, error) {
	program, err := p.compile()
	if err != nil {
		return nil, nil, err
	}
	defer program.Close()
	withValues, err := program.WithValues(p.request.Values...)
	bound := *p
	bound.request.Values = nil
	return withValues, &bound, err
}

// valuesFor puts a job's values over any that the request has.
func (p *project) valuesFor(job []byte) []ytt.Values {
	if job == nil {
		return p.request.Values
	}
	return append(slices.Clip(p.request.Values), ytt.YAML(jobFile, job))
}

func (p *project) requestFor(job []byte) ytt.Request {
	request := p.request
	request.Values = p.valuesFor(job)
	return request
}

func (p *project) render(program *ytt.Program, job []byte) (result, error) {
	output, err := program.Do(context.Background(), p.requestFor(job))
	if err != nil {
		return nil, err
	}
	if p.flags.OutputFiles == "" {
		return result{"": output.Stream}, nil
	}
	files := result{}
	for _, file := range output.Files {
		files[file.Path] = file.Content
	}
	return files, nil
}

func (p *project) compileAndRender(job []byte) (result, error) {
	program, err := p.compile()
	if err != nil {
		return nil, err
	}
	defer program.Close()
	return p.render(program, job)
}
