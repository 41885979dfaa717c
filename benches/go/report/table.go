package report

import (
	"fmt"
	"strings"
)

// A Table prints each case of a comparison as soon as it is measured.
type Table struct {
	title     string
	ways      []Way
	nameWidth int
	rows      []Row
}

// wayWidth has room for a speed-up, a time and a peak.
const wayWidth = 25

// StartTable prints the headings.
func StartTable(title string, ways []Way, nameWidth int) *Table {
	t := &Table{title: title, ways: ways, nameWidth: max(nameWidth, len(title))}
	var headings []string
	for _, way := range ways {
		headings = append(headings, way.Name)
	}
	fmt.Println()
	t.print(title, headings, "")
	return t
}

// Add prints a case that was timed.
func (t *Table) Add(name string, row Row) {
	t.rows = append(t.rows, row)
	var cells []string
	for way, cost := range row.Costs {
		cell := fmt.Sprintf("%6s %7s", duration(cost.Seconds), megabytes(cost.PeakBytes))
		if way > 0 {
			cell = times(row.speedUp(way)) + "  " + cell
		}
		cells = append(cells, cell)
	}
	t.print(name, cells, row.Note)
}

// Note prints why a case was not.
func (t *Table) Note(name string, err error) { t.print(name, nil, err.Error()) }

// Summary covers the rows so far.
func (t *Table) Summary() Summary { return Summarize(t.title, t.ways, t.rows) }

func (t *Table) print(name string, cells []string, note string) {
	line := fmt.Sprintf("%-*s", t.nameWidth, name)
	for _, cell := range cells {
		line += fmt.Sprintf("%*s", wayWidth, cell)
	}
	fmt.Println(strings.TrimRight(line+"   "+note, " "))
}
