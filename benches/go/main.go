// This command times ytt beside Carvel's, and checks that both give the same bytes. benches/compare builds and runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"ytt.local/benches/report"
	"ytt.local/benches/workload"
)

const usage = `Usage:
  benches/compare [OPTIONS]                 this project's own workloads
  benches/compare [OPTIONS] FOLDER...       each case.json below, and each environments/NAME.yml beside a config/
  benches/compare [OPTIONS] -- YTT-FLAGS    one project, as in: -- -f config --data-values-file prod.yml

Options:
`

var (
	budget       = flag.Duration("time", 100*time.Millisecond, "how long to take each measurement for, at least")
	only         = flag.String("only", "", "run only the cases whose names match this regular `expression`")
	chosen       = flag.String("measure", "process,library,compiled,batch", "the `comparisons` to run; there are also fleet, request and engine")
	fleetJobs    = flag.Int("fleet-jobs", 10000, "how many jobs a fleet has")
	threads      = flag.Int("threads", 2, "how many threads to compare with one")
	otherTools   = flag.Bool("tools", false, "only compare with Helm, kustomize and jsonnet, which benches/tools/compare installs")
	dump         = flag.Int("print-requests", 0, "only print this `many` of one case's jobs, as ytt batch --requests reads them")
	dumpChanges  = flag.Int("changing", changesInARequest, "how many `values` each of the printed jobs changes, at most")
	record       = flag.String("record", "", "put the summary in docs/performance.md, under this `heading`")
	recordStages = flag.String("record-stages", "", "only put the results in this criterion `folder` in docs/performance.md")

	checkout         = flag.String("checkout", "", "the `folder` that holds examples/, benches/ and docs/")
	ourCommand       = flag.String("ytt", "", "the absolute `path` of our command")
	referenceCommand = flag.String("reference", "", "the absolute `path` of Carvel's command")
)

// A comparison times several ways to do the same job.
type comparison struct {
	name, title string
	// ways start with the reference's.
	ways    []report.Way
	measure func(workload.Case) (report.Row, error)
}

// errNotTimed marks a case that cannot be compared, through no fault of ours.
var errNotTimed = errors.New("not timed")

func main() {
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func run() error {
	if *threads < 2 {
		return errors.New("-threads must be at least 2")
	}
	if _, isChild := os.LookupEnv(childVariable); isChild {
		return runAsChild()
	}
	if *recordStages != "" {
		return report.RecordStages(*checkout, *recordStages)
	}
	if *otherTools {
		return compareTools()
	}
	comparisons, err := chooseComparisons()
	if err != nil {
		return err
	}
	cases, err := findCases()
	if err != nil {
		return err
	}
	if *dump > 0 {
		return printRequests(cases)
	}
	fmt.Println(report.Machine())
	suite, faults := report.Suite{Name: *record}, 0
	for _, comparison := range comparisons {
		summary, wrong := comparison.run(cases)
		if faults += wrong; summary.Cases > 0 {
			suite.Summaries = append(suite.Summaries, summary)
		}
	}
	if len(suite.Summaries) > 0 {
		fmt.Printf("\n%s", suite.Markdown())
	}
	for _, summary := range suite.Summaries {
		if err := checkGoals(summary); err != nil {
			return err
		}
	}
	switch {
	case faults > 0:
		return fmt.Errorf("%d of the measurements above went wrong", faults)
	case len(suite.Summaries) == 0:
		return errors.New("nothing could be timed")
	case *record != "":
		return report.RecordSuite(*checkout, suite)
	}
	return nil
}

func (c comparison) run(cases []workload.Case) (summary report.Summary, faults int) {
	nameWidth := 0
	for _, each := range cases {
		nameWidth = max(nameWidth, len(each.Name))
	}
	table := report.StartTable(c.title, c.ways, nameWidth)
	for _, each := range cases {
		row, err := c.measure(each)
		if err == nil {
			table.Add(each.Name, row)
			continue
		}
		table.Note(each.Name, err)
		if !errors.Is(err, errNotTimed) {
			faults++
		}
	}
	return table.Summary(), faults
}

func chooseComparisons() (comparisons []comparison, err error) {
	all := []comparison{
		processComparison(), inProcess("library", "In a Go program"), inProcess("compiled", "Compiled once, in Go"),
		batchComparison(), fleetComparison(), requestComparison(), engineComparison(),
	}
	for name := range strings.SplitSeq(*chosen, ",") {
		at := slices.IndexFunc(all, func(c comparison) bool { return c.name == name })
		if at < 0 {
			return nil, fmt.Errorf("-measure takes process, library, compiled, batch, fleet, request and engine, not %q", name)
		}
		comparisons = append(comparisons, all[at])
	}
	return comparisons, nil
}

func findCases() (cases []workload.Case, err error) {
	if slices.Contains(os.Args, "--") {
		here, err := os.Getwd()
		return []workload.Case{workload.FromFlags(here, flag.Args())}, err
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return nil, err
	}
	folders := flag.Args()
	if len(folders) == 0 {
		folders = []string{filepath.Join(*checkout, "examples"), filepath.Join(*checkout, "benches", "workloads")}
	}
	for _, folder := range folders {
		found, err := workload.Find(folder)
		if err != nil {
			return nil, err
		}
		cases = append(cases, found...)
	}
	return slices.DeleteFunc(cases, func(c workload.Case) bool { return !wanted.MatchString(c.Name) }), nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
