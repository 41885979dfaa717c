package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// Paths from the checkout.
const (
	figuresPath = "benches/figures.json"
	pagePath    = "docs/performance.md"
	chartPath   = "docs/performance.svg"
)

// Figures are all that the page's tables and its chart are generated from.
type Figures struct {
	Machine string    `json:"machine"`
	Suites  []Suite   `json:"suites"`
	Tools   []ToolJob `json:"tools"`
	Stages  []Stage   `json:"stages"`
}

// Machine describes this one.
func Machine() string {
	processor := "an unknown processor"
	about, _ := os.ReadFile("/proc/cpuinfo")
	if found := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(about); found != nil {
		processor = string(found[1])
	}
	return fmt.Sprintf("%d cores of %s, %s/%s, %s", runtime.NumCPU(), processor, runtime.GOOS, runtime.GOARCH, runtime.Version())
}

// RecordSuite adds a suite to the page, or replaces the one with its name.
func RecordSuite(checkout string, suite Suite) error {
	return update(checkout, func(figures *Figures) {
		if at := slices.IndexFunc(figures.Suites, func(s Suite) bool { return s.Name == suite.Name }); at >= 0 {
			figures.Suites[at] = suite
		} else {
			figures.Suites = append(figures.Suites, suite)
		}
	})
}

// RecordStages replaces the page's stages with the results in criterion's folder.
func RecordStages(checkout, criterion string) error {
	stages, err := readStages(criterion)
	if err != nil {
		return err
	}
	return update(checkout, func(figures *Figures) { figures.Stages = stages })
}

func update(checkout string, change func(*Figures)) error {
	var figures Figures
	if err := readJSON(filepath.Join(checkout, figuresPath), &figures); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The page names one machine, so another's figures cannot stay.
	if figures.Machine != Machine() {
		figures = Figures{Machine: Machine()}
	}
	change(&figures)
	data, err := json.MarshalIndent(figures, "", "  ")
	if err != nil {
		return err
	}
	page, err := os.ReadFile(filepath.Join(checkout, pagePath))
	if err != nil {
		return err
	}
	filled, err := figures.fill(string(page))
	if err != nil {
		return err
	}
	write := func(path, text string) error { return os.WriteFile(filepath.Join(checkout, path), []byte(text), 0o644) }
	return errors.Join(write(figuresPath, string(data)+"\n"), write(pagePath, filled), write(chartPath, figures.chart()))
}

// fill replaces what stands between each pair of the page's markers.
func (f Figures) fill(page string) (string, error) {
	suites := "Measured on " + f.Machine + ".\n"
	for _, suite := range f.Suites {
		suites += fmt.Sprintf("\n### %s\n\n%s", suite.Name, suite.Markdown())
	}
	for name, text := range map[string]string{"suites": suites, "tools": ToolsMarkdown(f.Tools), "stages": stagesMarkdown(f.Stages)} {
		start, end := "<!-- generated: "+name+" -->\n", "<!-- end of generated -->"
		before, rest, _ := strings.Cut(page, start)
		_, after, found := strings.Cut(rest, end)
		if !found {
			return "", fmt.Errorf("%s has no %q with %q after it", pagePath, start, end)
		}
		page = before + start + "\n" + text + "\n" + end + after
	}
	return page, nil
}

func readJSON(path string, value any) error {
	content, err := os.ReadFile(path)
	if err == nil {
		if err = json.Unmarshal(content, value); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return err
}
