package workload_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"ytt.local/benches/workload"
	"ytt.local/ytt"
)

func TestExamplesGiveTheBytesOfTheCommand(t *testing.T) { compareAll(t, "../../../examples") }

func TestCorpusGivesTheBytesOfTheCommand(t *testing.T) {
	folder := os.Getenv("YTT_CORPUS")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("YTT_CORPUS does not name a folder of cases")
	}
	compareAll(t, folder)
}

func compareAll(t *testing.T, folder string) {
	command := os.Getenv("YTT_COMMAND")
	if command == "" {
		t.Skip("YTT_COMMAND is not set")
	}
	cases, err := workload.Find(folder)
	must(t, err)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Chdir(c.Dir)
			want, got := throughCommand(t, command, c), throughPackage(t, c)
			if !maps.Equal(got, want) {
				t.Errorf("the package gave:\n%.2000q\nthe command gave:\n%.2000q", got, want)
			}
		})
	}
}

// A result has the content of each output file, or else of the stream, or else the diagnostics.
type result map[string]string

// failure leaves out the wording, since the command names values by their flags.
func failure(diagnostics []ytt.Diagnostic) result {
	var summary strings.Builder
	for _, diagnostic := range diagnostics {
		line := cmp.Or(diagnostic.Location, &ytt.Location{}).Line
		fmt.Fprintln(&summary, diagnostic.Severity, diagnostic.Kind, diagnostic.Path, line)
	}
	return result{"diagnostics": summary.String()}
}

func throughPackage(t *testing.T, c workload.Case) result {
	flags, err := c.Parse()
	must(t, err)
	var sources []ytt.Source
	for _, path := range flags.Paths {
		sources = append(sources, ytt.Path(path))
	}
	program, err := ytt.Compile(flags.Options, sources...)
	if err != nil {
		return failure(err.(*ytt.Error).Diagnostics)
	}
	defer program.Close()
	output, err := program.Do(t.Context(), flags.Request())
	if err != nil {
		return failure(err.(*ytt.Error).Diagnostics)
	}
	if flags.OutputFiles == "" {
		return result{"stream": string(output.Stream)}
	}
	files := result{}
	for _, file := range output.Files {
		files[file.Path] = string(file.Content)
	}
	return files
}

func throughCommand(t *testing.T, path string, c workload.Case) result {
	out := t.TempDir()
	var stderr bytes.Buffer
	command := exec.Command(path, "--diagnostics", "json")
	command.Stdin, command.Stderr, command.Env = strings.NewReader(c.Stdin), &stderr, c.Environ()
	for _, argument := range c.Args {
		command.Args = append(command.Args, strings.ReplaceAll(argument, workload.Out, out))
	}
	stream, err := command.Output()
	if command.ProcessState.ExitCode() == 1 {
		var diagnostics []ytt.Diagnostic
		for line := range bytes.Lines(stderr.Bytes()) {
			// Other lines come from print.
			if diagnostic := (ytt.Diagnostic{}); json.Unmarshal(line, &diagnostic) == nil {
				diagnostics = append(diagnostics, diagnostic)
			}
		}
		return failure(diagnostics)
	}
	must(t, err)

	files, written := result{}, os.DirFS(out)
	must(t, fs.WalkDir(written, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(written, path)
		files[path] = string(content)
		return err
	}))
	if len(files) == 0 {
		return result{"stream": string(stream)}
	}
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
