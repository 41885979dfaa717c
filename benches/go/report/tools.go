package report

import "fmt"

// A ToolJob has what one job costs in each tool, starting with this ytt.
type ToolJob struct {
	Title     string     `json:"title"`
	Resources int        `json:"resources"`
	Tools     []ToolCost `json:"tools"`
}

// A ToolCost has a tool's version in its name.
type ToolCost struct {
	Name string `json:"name"`
	Cost
}

// RecordTools replaces the page's table of other tools.
func RecordTools(checkout string, jobs []ToolJob) error {
	return update(checkout, func(figures *Figures) { figures.Tools = jobs })
}

// ToolsMarkdown has the jobs in one table.
func ToolsMarkdown(jobs []ToolJob) string {
	rows := [][]string{{"", "Time", "Times as long", "Peak memory"}}
	for _, job := range jobs {
		rows = append(rows, []string{fmt.Sprintf("**%s** (%d resources)", job.Title, job.Resources), "", "", ""})
		for i, tool := range job.Tools {
			ratio := ""
			if i > 0 {
				ratio = times(tool.Seconds / job.Tools[0].Seconds)
			}
			rows = append(rows, []string{tool.Name, duration(tool.Seconds), ratio, megabytes(tool.PeakBytes)})
		}
	}
	return markdownTable(rows)
}
