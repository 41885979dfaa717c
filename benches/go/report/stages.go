package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"
)

// A Stage is the result of one criterion benchmark. It has either bytes or elements.
type Stage struct {
	Name     string  `json:"name"`
	Seconds  float64 `json:"seconds"`
	Bytes    float64 `json:"bytes,omitempty"`
	Elements float64 `json:"elements,omitempty"`

	finished time.Time
}

// readStages gives the latest result of each benchmark, in the order that they ran.
func readStages(criterion string) (stages []Stage, err error) {
	err = filepath.WalkDir(criterion, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "new" {
			return err
		}
		var benchmark struct {
			Name       string `json:"full_id"`
			Throughput struct{ BytesDecimal, Elements float64 }
		}
		var estimates struct {
			Median struct {
				Nanoseconds float64 `json:"point_estimate"`
			}
		}
		info, err := entry.Info()
		err = errors.Join(err, readJSON(filepath.Join(path, "benchmark.json"), &benchmark),
			readJSON(filepath.Join(path, "estimates.json"), &estimates))
		if err == nil {
			seconds, amount := estimates.Median.Nanoseconds/1e9, benchmark.Throughput
			stages = append(stages, Stage{benchmark.Name, seconds, amount.BytesDecimal, amount.Elements, info.ModTime()})
		}
		return err
	})
	if err == nil && len(stages) == 0 {
		err = fmt.Errorf("%s holds no results of criterion", criterion)
	}
	slices.SortFunc(stages, func(a, b Stage) int { return cmp.Or(a.finished.Compare(b.finished), cmp.Compare(a.Name, b.Name)) })
	return stages, err
}

func stagesMarkdown(stages []Stage) string {
	rows := [][]string{{"Benchmark", "Size", "Time", "Throughput"}}
	for _, stage := range stages {
		size, rate := megabytes(stage.Bytes), megabytes(stage.Bytes/stage.Seconds)+"/s"
		if stage.Bytes == 0 {
			size, rate = figure(stage.Elements), fmt.Sprintf("%.2f million/s", stage.Elements/stage.Seconds/1e6)
		}
		rows = append(rows, []string{"`" + stage.Name + "`", size, duration(stage.Seconds), rate})
	}
	return markdownTable(rows)
}
