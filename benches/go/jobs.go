package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"carvel.dev/ytt/pkg/orderedmap"
)

// jobFile names a job's values.
const jobFile = "benchmark-job.yml"

// largestJob has the most digits that a job's number could have, and adds the most to a number.
const largestJob = 9_999_999

// Jobs all change the same data values, each in its own way. A job's values are one line of JSON, which is YAML too.
// They are made while the clock runs, so the line is prepared as text with holes for the job's number.
type jobs struct {
	// Keys name the values that change, as in db.host.
	Keys  []string
	Holes []hole
	// End follows the last hole.
	End string
}

// A hole is a place for a job's number: at the end of a string, or added to an integer.
type hole struct {
	Before    string
	IsInteger bool
	Integer   int
}

func (j jobs) values(number int) []byte {
	var line []byte
	for _, hole := range j.Holes {
		filling := number
		if hole.IsInteger {
			// It stays near the project's own, which may be a size or a port.
			filling = hole.Integer + 1 + number%10
		}
		line = strconv.AppendInt(append(line, hole.Before...), int64(filling), 10)
	}
	return append(line, j.End...)
}

// requests are the first jobs, as `ytt batch --requests` reads them.
func (j jobs) requests(count int) (lines []byte) {
	for number := range count {
		lines = fmt.Appendf(lines, "{\"id\": %d, \"values\": %s}\n", number, j.values(number))
	}
	return lines
}

// A change is a data value as the jobs give it. One scalar in it is marked as [varied].
type change struct {
	path  []string
	value any
}

// varied marks a string, integer or boolean that the jobs change.
type varied struct{ scalar any }

func (c change) key() string { return strings.Join(c.path, ".") }

func jobsThatMake(changes ...change) (j jobs) {
	root := orderedmap.NewMap()
	for _, change := range changes {
		j.Keys = append(j.Keys, change.key())
		parent, last := root, len(change.path)-1
		for _, key := range change.path[:last] {
			child, found := parent.Get(key)
			if !found {
				child = orderedmap.NewMap()
				parent.Set(key, child)
			}
			parent = child.(*orderedmap.Map)
		}
		parent.Set(change.path[last], change.value)
	}
	j.write(root)
	return j
}

// write appends a value as JSON, with its keys in their order.
func (j *jobs) write(value any) {
	separator := ""
	switch value := value.(type) {
	case *orderedmap.Map:
		j.End += "{"
		value.Iterate(func(key, item any) {
			j.End += separator + asJSON(key) + ": "
			j.write(item)
			separator = ", "
		})
		j.End += "}"
	case []any:
		j.End += "["
		for _, item := range value {
			j.End += separator
			j.write(item)
			separator = ", "
		}
		j.End += "]"
	case varied:
		j.writeVaried(value.scalar)
	default:
		j.End += asJSON(value)
	}
}

func (j *jobs) writeVaried(scalar any) {
	switch scalar := scalar.(type) {
	case string:
		// The number goes before any last newlines, so that it adds no line.
		text := strings.TrimRight(scalar, "\n")
		j.Holes = append(j.Holes, hole{Before: j.End + strings.TrimSuffix(asJSON(text), `"`)})
		j.End = strings.TrimPrefix(asJSON(scalar[len(text):]), `"`)
	case int:
		j.Holes = append(j.Holes, hole{Before: j.End, IsInteger: true, Integer: scalar})
		j.End = ""
	case bool:
		j.End += asJSON(!scalar)
	}
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// variations are copies of a value, each with another of its scalars marked as [varied].
func variations(value any) (copies []any) {
	switch value := value.(type) {
	case string, int, bool:
		return []any{varied{value}}
	case []any:
		for i, item := range value {
			for _, variation := range variations(item) {
				copies = append(copies, slices.Concat(value[:i], []any{variation}, value[i+1:]))
			}
		}
	case *orderedmap.Map:
		value.Iterate(func(key, item any) {
			for _, variation := range variations(item) {
				copied := orderedmap.NewMap()
				value.Iterate(copied.Set)
				copied.Set(key, variation)
				copies = append(copies, copied)
			}
		})
	}
	return copies
}
