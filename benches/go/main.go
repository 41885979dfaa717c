// This command times the Go package beside carvel.dev/ytt in one process, and checks that both give the same bytes.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"ytt.local/benches/workload"
)

const usage = `Usage:
  compare [OPTIONS] FOLDER...       each case.json below, and each environments/NAME.yml beside a config/
  compare [OPTIONS] -- YTT-FLAGS    one project, as in: -- -f config --data-values-file prod.yml

Options:
`

var (
	budget        = flag.Duration("time", 80*time.Millisecond, "how long to take each measurement for")
	only          = flag.String("only", "", "run only the cases whose names match this regular expression")
	withReference = flag.Bool("reference", true, "run the reference, and compare its bytes")
	threads       = flag.Int("threads", 2, "compare a batch on this many threads with one on a single thread; 0 skips it")
)

func main() {
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func run() error {
	cases, err := findCases()
	if err != nil {
		return err
	}
	table, faults := newTable(cases), 0
	for _, c := range cases {
		row, err := measureCase(c)
		if err == nil {
			table.add(c.Name, row)
			continue
		}
		table.note(c.Name, err)
		if !errors.Is(err, errNotTimed) {
			faults++
		}
	}
	table.finish()
	if faults > 0 || len(table.rows) == 0 {
		return fmt.Errorf("%d of %d cases were timed, and %d went wrong", len(table.rows), len(cases), faults)
	}
	return nil
}

func findCases() (cases []workload.Case, err error) {
	if slices.Contains(os.Args, "--") {
		return []workload.Case{{Name: "project", Dir: ".", Args: flag.Args()}}, nil
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return nil, err
	}
	for _, folder := range flag.Args() {
		found, err := workload.Find(folder)
		if err != nil {
			return nil, err
		}
		cases = append(cases, found...)
	}
	return slices.DeleteFunc(cases, func(c workload.Case) bool { return !wanted.MatchString(c.Name) }), nil
}
