package main

// This file chooses the data values that a project's jobs change. A render reuses what its values leave alone, so the
// choice decides the figures, and must not favour us. Only values that show in the output count, and they are taken in
// an order that a hash fixes.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"carvel.dev/ytt/pkg/orderedmap"
	"carvel.dev/ytt/pkg/yamlmeta"

	"ytt.local/ytt"
)

// everyValue is more values than any project has.
const everyValue = math.MaxInt

// triesForAnArray is how many of an array's scalars are tried, to find one that shows in the output.
const triesForAnArray = 8

// A placement says whether a job's values can override those of flags such as -v.
type placement bool

const (
	// aboveKeyFlags is where a request's values go, in a program that has the case's own values bound.
	aboveKeyFlags placement = true
	// belowKeyFlags is where a job's values go in `ytt batch`.
	belowKeyFlags placement = false
)

// A choice has changes that a project accepts all together, and so do the first few of them.
type choice []change

// changing gives jobs that change that many values, or all if there are fewer.
func (c choice) changing(count int) jobs {
	if count == 0 {
		return jobs{}
	}
	return jobsThatMake(c[:min(count, len(c))]...)
}

func (c choice) String() string { return fmt.Sprintf("values: %d, first %s", len(c), c[0].key()) }

// choose finds up to `most` values to change. It finds at least one, or says why the project cannot be compared.
func (p *project) choose(most int, place placement) (chosen choice, err error) {
	var plain result
	program, err := p.compile()
	if err == nil {
		defer program.Close()
		plain, err = p.render(program, nil)
	}
	if err != nil {
		_, theirs := p.renderReference(nil)
		return nil, cannotCompare(theirs, err)
	}
	// A value that switches a part of the project on or off would make the jobs another workload.
	alters := func(changes ...change) bool {
		// The largest number is tried in case a value's length or range is limited.
		for _, number := range []int{0, largestJob} {
			rendered, err := p.render(program, jobsThatMake(changes...).values(number))
			if err != nil || rendered.lines() != plain.lines() || rendered.equals(plain) {
				return false
			}
		}
		return true
	}
	for _, value := range p.candidates(program, place) {
		tries := variations(value.value)
		for _, variation := range tries[:min(len(tries), triesForAnArray)] {
			next := change{value.path, variation}
			if together := append(slices.Clip(chosen), next); alters(next) && alters(together...) {
				chosen = together
				break
			}
		}
		if len(chosen) == most {
			break
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("%w, as it has no data value that a job could change in the output", errNotTimed)
	}
	return chosen, nil
}

// candidates are the project's data values as they are, strings first. An array is one value, since a job can only give it whole.
func (p *project) candidates(program *ytt.Program, place placement) (found []change) {
	request := p.request
	request.Task, request.Format = ytt.TaskInspectValues, ytt.FormatYAML
	output, err := program.Do(context.Background(), request)
	if err != nil {
		return nil
	}
	parsed, err := yamlmeta.NewParser(yamlmeta.ParserOpts{WithoutComments: true}).ParseBytes(output.Stream, "values")
	if err != nil || len(parsed.Items) == 0 {
		return nil
	}
	setByFlags := p.flags.Keys()
	var visit func(at change)
	visit = func(at change) {
		children, isMap := at.value.(*orderedmap.Map)
		switch {
		// The reference takes a job as a file. A flag can be left out to make way for that, but a part of a flag cannot.
		case slices.Contains(setByFlags, at.key()) && (isMap || place == belowKeyFlags):
		case isMap:
			children.Iterate(func(key, value any) {
				if name, isString := key.(string); isString {
					visit(change{append(slices.Clip(at.path), name), value})
				}
			})
		case len(at.path) > 0:
			found = append(found, at)
		}
	}
	visit(change{value: parsed.Items[0].AsInterface()})

	slices.SortFunc(found, func(a, b change) int { return bytes.Compare(a.rank(), b.rank()) })
	return found
}

// rank puts strings before other values, and otherwise follows a hash of the key.
func (c change) rank() []byte {
	hash := sha256.Sum256([]byte(c.key()))
	if _, isString := c.value.(string); isString {
		return append([]byte{0}, hash[:]...)
	}
	return append([]byte{1}, hash[:]...)
}
