// Package report turns measurements into tables, a summary, and the generated parts of docs/performance.md.
package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Way is one way to do a job.
type Way struct {
	Name string `json:"name"`
	// Threads is set if the way before it is the same on one thread.
	Threads int `json:"threads,omitempty"`
}

// Threaded is the way called `name`, on several threads.
func Threaded(name string, threads int) Way {
	return Way{fmt.Sprintf("%s, %d threads", name, threads), threads}
}

// A Cost is the time of one job, and the peak memory of the process that does it.
type Cost struct {
	Seconds   float64 `json:"seconds"`
	PeakBytes float64 `json:"peak_bytes"`
}

// A Row has one case's cost in each way, starting with the reference's.
type Row struct {
	Costs []Cost
	Note  string
}

func (r Row) speedUp(way int) float64 { return r.Costs[0].Seconds / r.Costs[way].Seconds }

// A case is heavy if it takes the reference longer than this.
const heavySeconds = 0.1

// A Suite has the summaries of the comparisons on one set of cases.
type Suite struct {
	Name      string    `json:"name"`
	Summaries []Summary `json:"comparisons"`
}

// A Summary has a result for each way of a comparison, starting with the reference's.
type Summary struct {
	Title      string   `json:"title"`
	Cases      int      `json:"cases"`
	HeavyCases int      `json:"heavy_cases"`
	Results    []Result `json:"ways"`
}

// A Result has geometric means over the cases, and the extremes. A figure over no cases is zero.
type Result struct {
	Way
	Cost
	SpeedUp       float64 `json:"speed_up"`
	HeavySpeedUp  float64 `json:"heavy_speed_up"`
	LeastSpeedUp  float64 `json:"least_speed_up"`
	MostPeakBytes float64 `json:"most_peak_bytes"`
}

// Summarize needs each row to have a cost for each way.
func Summarize(title string, ways []Way, rows []Row) Summary {
	summary := Summary{Title: title, Cases: len(rows)}
	if len(rows) == 0 {
		return summary
	}
	for i, way := range ways {
		var seconds, peaks, speedUps, heavy []float64
		for _, row := range rows {
			seconds, peaks = append(seconds, row.Costs[i].Seconds), append(peaks, row.Costs[i].PeakBytes)
			speedUps = append(speedUps, row.speedUp(i))
			if row.Costs[0].Seconds > heavySeconds {
				heavy = append(heavy, row.speedUp(i))
			}
		}
		summary.HeavyCases = len(heavy)
		summary.Results = append(summary.Results, Result{
			Way: way, Cost: Cost{geometricMean(seconds), geometricMean(peaks)},
			SpeedUp: geometricMean(speedUps), HeavySpeedUp: geometricMean(heavy), LeastSpeedUp: slices.Min(speedUps),
			MostPeakBytes: slices.Max(peaks),
		})
	}
	return summary
}

func geometricMean(figures []float64) float64 {
	if len(figures) == 0 {
		return 0
	}
	var sum float64
	for _, figure := range figures {
		sum += math.Log(figure)
	}
	return math.Exp(sum / float64(len(figures)))
}

// Markdown is the suite as one table, padded to be read in a terminal too.
func (s Suite) Markdown() string {
	rows := [][]string{{"", "Time", "Speed-up", "Heavy cases", "Worst case", "Peak memory", "Highest peak"}}
	for _, summary := range s.Summaries {
		heading := fmt.Sprintf("**%s** (cases: %d, heavy: %d)", summary.Title, summary.Cases, summary.HeavyCases)
		rows = append(rows, []string{heading, "", "", "", "", "", ""})
		for i, result := range summary.Results {
			name, speedUps := result.Name, []string{"", "", ""}
			if i > 0 {
				speedUps = []string{times(result.SpeedUp), times(result.HeavySpeedUp), times(result.LeastSpeedUp)}
			}
			if result.Threads > 0 {
				name += fmt.Sprintf(" (%.2fx one thread)", summary.Results[i-1].Seconds/result.Seconds)
			}
			memory := []string{megabytes(result.PeakBytes), megabytes(result.MostPeakBytes)}
			rows = append(rows, slices.Concat([]string{name, duration(result.Seconds)}, speedUps, memory))
		}
	}
	return markdownTable(rows)
}

// markdownTable aligns all but the first column to the right.
func markdownTable(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len([]rune(cell)))
		}
	}
	rule := []string{strings.Repeat("-", widths[0])}
	for _, width := range widths[1:] {
		rule = append(rule, strings.Repeat("-", width-1)+":")
	}
	var table strings.Builder
	for _, row := range slices.Insert(rows, 1, rule) {
		fmt.Fprintf(&table, "| %-*s |", widths[0], row[0])
		for i, cell := range row[1:] {
			fmt.Fprintf(&table, " %*s |", widths[i+1], cell)
		}
		table.WriteByte('\n')
	}
	return table.String()
}
