//go:build go1.24

package ytt_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"ytt.local/ytt"
)

const loadData = "#@ load('@ytt:data', 'data')\n"

func file(path, content string) ytt.Source { return ytt.File(path, []byte(content)) }

func compile(t testing.TB, sources ...ytt.Source) *ytt.Program {
	t.Helper()
	program, err := ytt.Compile(ytt.Options{}, sources...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { program.Close() })
	return program
}

func do(t testing.TB, program *ytt.Program, request ytt.Request) *ytt.Output {
	t.Helper()
	output, err := program.Do(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func expect[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// kindOf is empty unless err is an *Error.
func kindOf(err error) ytt.Kind {
	var failure *ytt.Error
	if errors.As(err, &failure) {
		return failure.Kind
	}
	return ""
}

func TestOutputHasDocumentsAndFiles(t *testing.T) {
	program := compile(t, file("a.yml", "#@ print('hi')\na: 1\n---\nb: 2"), file("empty.yml", ""), file("n.txt", "(@= 'n' @)"))
	output := do(t, program, ytt.Request{})
	_ = append(output.Documents[0], "spill"...)
	expect(t, output, &ytt.Output{
		Stream:    []byte("a: 1\n---\nb: 2\n"),
		Documents: [][]byte{[]byte("a: 1\n"), []byte("b: 2\n")},
		Files: []ytt.OutputFile{
			{Path: "n.txt", Content: []byte("n"), IsText: true},
			{Path: "a.yml", Content: []byte("a: 1\n---\nb: 2\n")},
		},
		Printed: "hi\n",
	})
}

func TestABufferHoldsTheStreamIfItFits(t *testing.T) {
	program := compile(t, file("a.yml", "a: 1\n---\nb: 2"))
	want := do(t, program, ytt.Request{})
	for _, size := range []int{len(want.Stream) - 1, len(want.Stream), 100} {
		buffer := make([]byte, size)
		output := do(t, program, ytt.Request{Buffer: buffer[:1]})
		expect(t, output, want)
		expect(t, &output.Stream[0] == &buffer[0], size >= len(want.Stream))
	}
}

func TestFSAndPathTakeADirectoryAlike(t *testing.T) {
	files := fstest.MapFS{"a/b.yml": {Data: []byte("b: 1")}, "a.yml": {Data: []byte("a: 1")}, "a0.yml": {Data: []byte("c: 1")}}
	directory := tempDir(t)
	expect(t, os.CopyFS(directory, files), nil)
	fromDisk := compile(t, ytt.Path(directory))
	expect(t, do(t, compile(t, ytt.FS(files)), ytt.Request{}), do(t, fromDisk, ytt.Request{}))
	paths, _ := fromDisk.Paths()
	expect(t, paths, []string{"a.yml", "a/b.yml", "a0.yml"})

	symlink(t, "a.yml", filepath.Join(directory, "link.yml"))
	for _, source := range []ytt.Source{ytt.FS(os.DirFS(directory)), ytt.Path(directory)} {
		_, err := ytt.Compile(ytt.Options{}, source)
		expect(t, kindOf(err), ytt.KindInput)
	}
	_, err := ytt.Compile(ytt.Options{SymlinkDestinations: []string{directory}}, ytt.Path(directory))
	expect(t, err, nil)
	_, err = ytt.Compile(ytt.Options{}, ytt.FS(os.DirFS(filepath.Join(directory, "missing"))))
	expect(t, errors.Is(err, fs.ErrNotExist), true)
}

func TestEachOptionChangesWhatCompiles(t *testing.T) {
	for template, options := range map[string]ytt.Options{
		"a: 010":              {Strict: true},
		"# note\na: #@ 1":     {IgnoreUnknownComments: true},
		"a: #@ 1\na: 2":       {ImplicitMapKeyOverrides: true},
		"a: #@ fail('never')": {Marks: []string{"a.yml:exclude=true"}},
	} {
		renders := func(options ytt.Options) bool {
			program, err := ytt.Compile(options, file("a.yml", template))
			if err == nil {
				_, err = program.Render(t.Context())
			}
			return err == nil
		}
		expect(t, renders(options), !renders(ytt.Options{}))
	}
}

func TestGoValuesKeepTheirMeaning(t *testing.T) {
	type settings struct {
		Words   []string `json:"words"`
		Largest uint64   `json:"largest"`
		Small   float64  `json:"small"`
		Nothing *int     `json:"nothing"`
		Unset   string   `json:"unset,omitempty"`
	}
	words := []string{"yes", "010", "1e3", "~", "#@ fail('x')", "!unknown", "a\n<😀>\ufffd", `\ufffd`}
	program := compile(t, file("a.yml", loadData+"#@ v = data.values\n--- #@ [v, v.largest + 1, type(v.small)]"))
	values := []ytt.Values{{}, ytt.Object(settings{words, math.MaxUint64, 1e-7, nil, ""})}
	expect(t, string(do(t, program, ytt.Request{Values: values}).Stream), `- words:
  - "yes"
  - "010"
  - "1e3"
  - "~"
  - '#@ fail(''x'')'
  - '!unknown'
  - "a\n<\U0001F600>`+"\ufffd"+`"
  - \ufffd
  largest: 18446744073709551615
  small: 1e-07
  nothing: null
- 18446744073709551616
- float
`)
	for _, object := range []any{map[string]any{"a": "\xff"}, map[string]any{"a": math.NaN()}, []int{1}} {
		_, err := program.Render(t.Context(), ytt.Object(object))
		expect(t, kindOf(err), ytt.KindInput)
	}
}

func TestValuesApplyInOrderAndReachLibraries(t *testing.T) {
	template := loadData + "#@ load('@ytt:library', 'library')\n--- #@ [data.values, library.get('app').data_values()]"
	program := compile(t, file("a.yml", template), file("_ytt_lib/app/empty.yml", ""))
	output := do(t, program, ytt.Request{Format: ytt.FormatJSON, Values: []ytt.Values{
		ytt.String("a", "1"), ytt.YAML("base", []byte("a: 2")), ytt.String(`app\.ini`, "3"),
		ytt.JSON("job", []byte(`{"b":4}`)).For("app"), ytt.KeyYAML("c", "[5]").For("@app"),
	}})
	expect(t, string(output.Stream), `[{"a":2,"app.ini":"3"},{"b":4,"c":[5]}]`)
}

func TestTasks(t *testing.T) {
	program := compile(t, ytt.FS(config))
	for want, request := range map[string]ytt.Request{
		"replicas: 0":    {Task: ytt.TaskInspectValues, SkipValidation: true, Values: []ytt.Values{ytt.KeyYAML("replicas", "0")}},
		"openapi: 3.0.0": {Task: ytt.TaskOpenAPI},
		`"$schema"`:      {Task: ytt.TaskJSONSchema, Format: ytt.FormatJSON},
		"app.yml:2":      {Format: ytt.FormatPositions},
		"app.yml:3":      {Explain: &ytt.Query{Path: "pods"}},
		`"schema.yml"`:   {Explain: &ytt.Query{Path: "replicas", OfDataValues: true}, Format: ytt.FormatJSON},
	} {
		if stream := string(do(t, program, request).Stream); !strings.Contains(stream, want) {
			t.Errorf("%q is not in:\n%s", want, stream)
		}
	}
	checked := do(t, program, ytt.Request{Task: ytt.TaskCheck, Values: []ytt.Values{ytt.Unknown("replicas")}})
	expect(t, checked.Diagnostics[0].Severity, ytt.SeverityDeferred)
	ports := compile(t, file("values.yml", "#@data/values\n---\nports: [80, 443]\nunused: 1"),
		file("a.yml", loadData+"next: #@ data.values.ports[1] + 1\nfirst: #@ data.values.ports[0] + 1"))
	checked = do(t, ports, ytt.Request{Task: ytt.TaskCheck, ListUnused: true, Values: []ytt.Values{ytt.Unknown("ports[1]")}})
	expect(t, len(checked.Diagnostics), 2)
	expect(t, checked.Diagnostics[0].Path, "unused")
	expect(t, checked.Diagnostics[1].Severity, ytt.SeverityDeferred)

	formatted, _ := ytt.Fmt("a.yml", []byte("a:    1"), false)
	expect(t, string(formatted), "a: 1\n")
	_, err := ytt.Fmt("a.yml", []byte("a: ["), false)
	expect(t, kindOf(err), ytt.KindSyntax)
}

func TestExplainFollowsAValueIntoALibrary(t *testing.T) {
	template := loadData + "#@ load('@ytt:library', 'library')\n" +
		"ports: #@ library.get('app').with_data_values({'port': len(data.values.word)}).eval()[0]"
	program := compile(t, file("a.yml", template), file("_ytt_lib/app/ports.yml", loadData+"- #@ data.values.port"))
	request := ytt.Request{Explain: &ytt.Query{Path: "ports[*]"}, Values: []ytt.Values{ytt.String("word", "hunter2")}}
	answer := string(do(t, program, request).Stream)
	for _, want := range []string{"data value @app:port = 7", "data value word = <string>", "Request.ShowValues"} {
		expect(t, strings.Contains(answer, want), true)
	}
	request.Explain.Path, request.ShowValues, request.Format = "@app:port", true, ytt.FormatJSON
	expect(t, strings.Contains(string(do(t, program, request).Stream), `"path":"word","value":"hunter2"`), true)
}

func TestProfile(t *testing.T) {
	program := compile(t, file("a.yml", "#@ def one():\n#@   return 1\n#@ end\na: #@ [one() for _ in range(5000)]"))
	expect(t, do(t, program, ytt.Request{}).Profile == nil, true)
	profile := do(t, program, ytt.Request{Profile: true}).Profile
	function := profile.Functions[0]
	expect(t, fmt.Sprintf("%s:%d %s %d", function.File, function.Line, function.Name, function.Count), "a.yml:1 one 5000")
	expect(t, profile.Files[0].Count, 1)

	_, err := program.Do(t.Context(), ytt.Request{Profile: true, MaxSteps: 4000})
	expect(t, err.(*ytt.Error).Profile.Functions[0].Name, "one")
}

func TestErrorsCarryDiagnostics(t *testing.T) {
	program := compile(t, file("a.yml", "#@ def f():\n#@   fail('no')\n#@ end\n#@ print('hi')\na: #@ f()"))
	_, err := program.Render(t.Context())
	failure := err.(*ytt.Error)
	diagnostic := failure.Diagnostics[0]
	expect(t, failure.Kind, ytt.KindAssertion)
	expect(t, failure.Printed, "hi\n")
	expect(t, fmt.Sprint(diagnostic.Location.File, diagnostic.Location.Line), "a.yml2")
	expect(t, diagnostic.Trace[len(diagnostic.Trace)-1].Location.Line, 5)
	expect(t, strings.Contains(err.Error(), "a.yml:2"), true)
}

func TestWarnings(t *testing.T) {
	program := compile(t, file("a.yml", "#@overlay/mach by='a'\na: 1"))
	expect(t, do(t, program, ytt.Request{}).Diagnostics[0].Severity, ytt.SeverityWarning)
	_, err := program.Do(t.Context(), ytt.Request{WarningsAsErrors: true})
	expect(t, kindOf(err) != "", true)
}

func TestValuesStaySecret(t *testing.T) {
	request := ytt.Request{Values: []ytt.Values{ytt.String("replicas", "hunter2")}}
	_, err := compile(t, ytt.FS(config)).Do(t.Context(), request)
	expect(t, kindOf(err), ytt.KindSchema)
	expect(t, strings.Contains(fmt.Sprintf("%v %#v %+v %#v", err, err, request, request), "hunter2"), false)
}

func TestLimits(t *testing.T) {
	program := compile(t, file("a.yml", "#@ x = []\n#@ while True:\n#@   x.append(1)\n#@ end"))
	for word, request := range map[string]ytt.Request{
		"steps": {MaxSteps: 1000}, "memory": {MaxMemory: 1 << 20}, "time": {Timeout: time.Millisecond}, "1ns": {Timeout: -1},
	} {
		_, err := program.Do(t.Context(), request)
		expect(t, kindOf(err), ytt.KindLimit)
		expect(t, strings.Contains(err.Error(), word), true)
	}
}
