package report

import (
	"fmt"
	"html"
	"strings"
)

// Columns and sizes, in pixels.
const (
	chartWidth, waysLeft, barsLeft, longestBar = 760, 160, 320, 380
	lineHeight, barHeight                      = 22, 15
)

// The chart has no background, and its colours are mid-tones, so that it reads on both white and black.
const textColour = "#747e89"

var barColours = []string{"#d9711f", "#3283dc", "#27996b"}

// chart has a bar for each of our ways, all on one linear scale.
func (f Figures) chart() string {
	greatest := 1.0
	for _, suite := range f.Suites {
		for _, summary := range suite.Summaries {
			for _, result := range summary.Results {
				greatest = max(greatest, result.SpeedUp)
			}
		}
	}
	var body strings.Builder
	y := 20
	text := func(x int, style, words string) {
		fmt.Fprintf(&body, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, style, html.EscapeString(words))
	}
	const title = "Times as fast as Carvel's ytt (geometric mean)"
	text(8, ` font-size="17" font-weight="bold"`, title)
	for _, suite := range f.Suites {
		y += lineHeight * 3 / 2
		text(8, ` font-weight="bold"`, suite.Name)
		for i, summary := range suite.Summaries {
			colour := barColours[i%len(barColours)]
			for j, result := range summary.Results[1:] {
				if y += lineHeight; j == 0 {
					text(8, "", summary.Title)
				}
				text(waysLeft, "", result.Name)
				length := max(int(result.SpeedUp/greatest*longestBar), 1)
				fmt.Fprintf(&body, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"2\" fill=\"%s\"/>\n",
					barsLeft, y-barHeight+3, length, barHeight, colour)
				text(barsLeft+length+6, ` font-weight="bold" fill="`+colour+`"`, times(result.SpeedUp))
			}
		}
	}
	const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" ` +
		`font-family="system-ui, sans-serif" font-size="14" fill="%s">` + "\n<title>%s</title>\n%s</svg>\n"
	return fmt.Sprintf(frame, chartWidth, y+lineHeight/2, textColour, html.EscapeString(title), body.String())
}
