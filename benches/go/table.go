package main

import (
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"ytt.local/benches/workload"
)

// A table prints each row as soon as it is measured. Its times are in microseconds, and its ratios are speed-ups.
type table struct {
	nameWidth int
	rows      []figures
}

type figures [len(headings)]float64

var headings = [...]string{"reference-µs", "compile+render-µs", "speed-up", "render-µs", "speed-up", "batch-scaling"}
var formats = [len(headings)]string{"%.1f", "%.1f", "%.1fx", "%.1f", "%.1fx", "%.2fx"}

const meanName = "geometric-mean"

func newTable(cases []workload.Case) *table {
	t := &table{nameWidth: len(meanName)}
	for _, c := range cases {
		t.nameWidth = max(t.nameWidth, len(c.Name))
	}
	t.print("case", headings, "varies")
	return t
}

func (t *table) add(name string, r row) {
	micro := func(d time.Duration) float64 { return d.Seconds() * 1e6 }
	reference, whole, render := micro(r.reference), micro(r.compileAndRender), micro(r.render)
	row := figures{reference, whole, reference / whole, render, reference / render, r.scaling}
	t.rows = append(t.rows, row)
	t.print(name, row.cells(), r.varies)
}

func (t *table) note(name string, err error) {
	fmt.Printf("%-*s  %v\n", t.nameWidth, name, err)
}

func (t *table) finish() {
	var mean figures
	for column := range mean {
		for _, row := range t.rows {
			mean[column] += math.Log(row[column])
		}
		mean[column] = math.Exp(mean[column] / float64(len(t.rows)))
	}
	t.print(meanName, mean.cells(), fmt.Sprintf("(%d cases)", len(t.rows)))
}

// cells has a dash for what was not measured.
func (f figures) cells() (cells [len(headings)]string) {
	for column, figure := range f {
		cells[column] = "-"
		if figure > 0 {
			cells[column] = fmt.Sprintf(formats[column], figure)
		}
	}
	return cells
}

func (t *table) print(name string, cells [len(headings)]string, last string) {
	fmt.Printf("%-*s", t.nameWidth, name)
	for column, cell := range cells {
		fmt.Printf("  %*s", utf8.RuneCountInString(headings[column]), cell)
	}
	fmt.Printf("  %s\n", last)
}
