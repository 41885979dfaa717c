package report_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ytt.local/benches/report"
)

// suite has a light case on which one thread is `gain` times as fast as the reference, and a heavy one with four times that.
func suite(name string, gain float64) report.Suite {
	row := func(reference, speedUp, peak float64) report.Row {
		ours := reference / speedUp
		return report.Row{Costs: []report.Cost{{Seconds: reference, PeakBytes: 10 * peak}, {Seconds: ours, PeakBytes: peak}, {Seconds: ours / 1.5, PeakBytes: peak}}}
	}
	ways := []report.Way{{Name: "reference"}, {Name: "ours"}, report.Threaded("ours", 2)}
	rows := []report.Row{row(0.01, gain, 2e6), row(1, 4*gain, 8e6)}
	return report.Suite{Name: name, Summaries: []report.Summary{report.Summarize("Title", ways, rows)}}
}

func TestSummaryHasGeometricMeansAndExtremes(t *testing.T) {
	want := `
|                                    |   Time | Speed-up | Heavy cases | Worst case | Peak memory | Highest peak |
| ---------------------------------- | -----: | -------: | ----------: | ---------: | ----------: | -----------: |
| **Title** (cases: 2, heavy: 1)     |        |          |             |            |             |              |
| reference                          | 100 ms |          |             |            |       40 MB |        80 MB |
| ours                               | 5.0 ms |      20x |         40x |        10x |      4.0 MB |       8.0 MB |
| ours, 2 threads (1.50x one thread) | 3.3 ms |      30x |         60x |        15x |      4.0 MB |       8.0 MB |
`
	if got := "\n" + suite("", 10).Markdown(); got != want {
		t.Errorf("got:%s", got)
	}
}

func TestRecordingReplacesOnlyWhatWasMeasuredAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"benches/figures.json": `{"machine": "another", "suites": [{"name": "Stale"}]}`,
		"docs/performance.md": "Top\n<!-- generated: suites -->\nold\n<!-- end of generated -->\nMiddle\n" +
			"<!-- generated: tools -->\n<!-- end of generated -->\n<!-- generated: stages -->\n<!-- end of generated -->\nBottom\n",
		"criterion/read/new/benchmark.json": `{"full_id": "read", "throughput": {"BytesDecimal": 1000000}}`,
		"criterion/read/new/estimates.json": `{"median": {"point_estimate": 2500000}}`,
	} {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	must(t, report.RecordSuite(".", suite("A & B", 111)))
	must(t, report.RecordSuite(".", suite("Other", 333)))
	tools := []report.ToolCost{{Name: "ours", Cost: report.Cost{Seconds: 1}}, {Name: "Other 1.2", Cost: report.Cost{Seconds: 12}}}
	must(t, report.RecordTools(".", []report.ToolJob{{Title: "Job", Tools: tools}}))
	must(t, report.RecordStages(".", "criterion"))
	must(t, report.RecordSuite(".", suite("A & B", 7)))

	for path, inOrder := range map[string][]string{
		"docs/performance.md":  {"Top", "### A & B", " 14x", "### Other", " 666x", "Middle", "Other 1.2", " 12x", "2.5 ms", "400 MB/s", "Bottom"},
		"docs/performance.svg": {"A &amp; B", ">14x", "Other", ">666x"},
	} {
		content, err := os.ReadFile(path)
		must(t, err)
		rest, found := string(content), false
		for _, stale := range []string{"\nold\n", "Stale", "222x"} {
			if strings.Contains(rest, stale) {
				t.Errorf("%s still has %q", path, stale)
			}
		}
		for _, part := range inOrder {
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Fatalf("%s lacks %q in its place:\n%s", path, part, content)
			}
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
