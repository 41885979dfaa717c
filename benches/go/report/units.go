package report

import "fmt"

// figure has no more digits than a timing can support.
func figure(number float64) string {
	if number < 9.95 {
		return fmt.Sprintf("%.1f", number)
	}
	return fmt.Sprintf("%.0f", number)
}

// times has a dash for what was not measured.
func times(ratio float64) string {
	if ratio == 0 {
		return "-"
	}
	return figure(ratio) + "x"
}

func duration(seconds float64) string {
	switch {
	case seconds < 1e-3:
		return figure(seconds*1e6) + " µs"
	case seconds < 1:
		return figure(seconds*1e3) + " ms"
	}
	return figure(seconds) + " s"
}

func megabytes(bytes float64) string { return figure(bytes/1e6) + " MB" }
