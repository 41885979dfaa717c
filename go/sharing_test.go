//go:build go1.24

package ytt_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"ytt.local/ytt"
)

const showValues = loadData + "--- #@ data.values"

func streamOf(t testing.TB, program *ytt.Program, values ...ytt.Values) string {
	t.Helper()
	return string(do(t, program, ytt.Request{Values: values}).Stream)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tempDir is as [testing.T.TempDir], but does not fail the test under Wine, where [os.RemoveAll] fails.
func tempDir(t *testing.T) string {
	directory, err := os.MkdirTemp("", "ytt-test-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(directory) })
	return directory
}

// symlink skips the rest of the test if the system makes no link. Wine makes none, and reports success.
func symlink(t *testing.T, target, path string) {
	err := os.Symlink(target, path)
	if err == nil {
		_, err = os.Lstat(path)
	}
	if err != nil {
		t.Skip("this system makes no symbolic links:", err)
	}
}

func TestARequestBringsFiles(t *testing.T) {
	program := compile(t, file("label.yml", loadData+`#@ load("@ytt:overlay", "overlay")
#@overlay/match by=overlay.all, expects="0+"
---
#@overlay/match missing_ok=True
owner: #@ data.values.owner
`))
	for i := range 50 {
		request := ytt.Request{
			Files:  []ytt.Source{file("resource.json", fmt.Sprintf(`{"spec": {"replicas": %d}}`, i))},
			Marks:  []string{"resource.json:type=yaml-plain"},
			Values: []ytt.Values{ytt.String("owner", "ada")},
		}
		expect(t, string(do(t, program, request).Stream), fmt.Sprintf("spec:\n  replicas: %d\nowner: ada\n", i))
	}
	expect(t, streamOf(t, program, ytt.String("owner", "ada")), "")

	_, err := program.Do(t.Context(), ytt.Request{Files: []ytt.Source{file("../up.yml", "")}})
	expect(t, kindOf(err), ytt.KindInput)
}

func TestTheJobsOfABatchShareTheFilesOfItsRequest(t *testing.T) {
	var streams []string
	check(t, compile(t).RenderBatch(t.Context(), ytt.Batch{
		Request: ytt.Request{Files: []ytt.Source{file("app.yml", showValues)}},
		Next:    func(job int) ([]ytt.Values, bool) { return []ytt.Values{ytt.KeyYAML("job", fmt.Sprint(job))}, job < 2 },
		Deliver: func(_ int, output *ytt.Output, err error) error {
			if err == nil {
				streams = append(streams, string(output.Stream))
			}
			return err
		},
	}))
	expect(t, streams, []string{"job: 0\n", "job: 1\n"})
}

func TestADerivedProgramOutlivesItsBase(t *testing.T) {
	base, err := ytt.Compile(ytt.Options{Marks: []string{"*.yaml:exclude=true"}}, file("a.yml", "a: 1"), file("b.yaml", "b: 1"))
	check(t, err)
	added, err := base.WithFiles(file("a.yml", "a: 2"), file("c.yaml", "c: 1"))
	check(t, err)
	replaced, err := base.WithReplacements(file("./a.yml", "a: 2"))
	check(t, err)
	_, err = base.WithFiles(file("c.yml", "c: #@ +"))
	expect(t, kindOf(err), ytt.KindSyntax)

	base.Close()
	expect(t, streamOf(t, added), "a: 1\n---\na: 2\n")
	expect(t, streamOf(t, replaced), "a: 2\n")
	_, err = base.WithFiles()
	expect(t, err, ytt.ErrClosed)
}

func TestBoundValuesComeBeforeThoseOfARender(t *testing.T) {
	base := compile(t, file("a.yml", showValues))
	bound, err := base.WithValues(ytt.YAML("shared.yml", []byte("a: 1\nb: 1")))
	check(t, err)
	defer bound.Close()
	expect(t, streamOf(t, base, ytt.KeyYAML("b", "2")), "b: 2\n")
	_, err = base.WithValues(ytt.ValuesPath("no such file"))
	expect(t, kindOf(err), ytt.KindInput)

	base.Close()
	for job := range 20 {
		expect(t, streamOf(t, bound, ytt.KeyYAML("b", fmt.Sprint(job))), fmt.Sprintf("a: 1\nb: %d\n", job))
		expect(t, streamOf(t, bound), "a: 1\nb: 1\n")
	}
	_, err = base.WithValues()
	expect(t, err, ytt.ErrClosed)
}

func TestOnlyAFileGivenByNameMustBeUsed(t *testing.T) {
	program := compile(t, ytt.FS(fstest.MapFS{"README.md": {}}), ytt.FileFrom("deploy/app", "app", nil))
	diagnostics := do(t, program, ytt.Request{}).Diagnostics
	expect(t, len(diagnostics), 1)
	expect(t, diagnostics[0].Message, "deploy/app was given as an input, but nothing rendered, loaded or read it")
}

// mount lays files out as Kubernetes does in the middle of an update, when the last version is still there.
func mount(t *testing.T, files map[string]string) string {
	root := tempDir(t)
	for name, content := range files {
		for version, content := range map[string]string{"..2024_01": "stale: true", "..2024_02": content} {
			path := filepath.Join(root, version, name)
			check(t, os.MkdirAll(filepath.Dir(path), 0o755))
			check(t, os.WriteFile(path, []byte(content), 0o644))
		}
		top, _, _ := strings.Cut(name, "/")
		symlink(t, filepath.Join("..data", top), filepath.Join(root, top))
	}
	symlink(t, "..2024_02", filepath.Join(root, "..data"))
	return root
}

func TestFSReadsAMountedConfigMap(t *testing.T) {
	root := mount(t, map[string]string{"a.yml": "a: 1", "sub/b.yml": "b: 2"})
	expect(t, streamOf(t, compile(t, ytt.FS(os.DirFS(root)))), "a: 1\n---\nb: 2\n")

	symlink(t, filepath.Join(root, "a.yml"), filepath.Join(root, "other.yml"))
	_, err := ytt.Compile(ytt.Options{}, ytt.FS(os.DirFS(root)))
	expect(t, kindOf(err), ytt.KindInput)
}

func TestValuesComeFromPathsAndTheEnvironment(t *testing.T) {
	program := compile(t, file("app.yml", showValues))
	root := mount(t, map[string]string{"a.yml": "a: 1", "b.yml": "b: 2"})
	expect(t, streamOf(t, program, ytt.ValuesPath(root)), "a: 1\nb: 2\n")
	expect(t, streamOf(t, program, ytt.KeyPath("text", filepath.Join(root, "b.yml"))), "text: 'b: 2'\n")
	_, err := program.Render(t.Context(), ytt.ValuesPath(filepath.Join(root, "missing.yml")))
	expect(t, kindOf(err), ytt.KindInput)

	t.Setenv("SHOP_db__port", "5432")
	t.Setenv("SHOPPING", "no")
	expect(t, streamOf(t, program, ytt.Env("SHOP")), "db:\n  port: \"5432\"\n")
	expect(t, streamOf(t, program, ytt.EnvYAML("SHOP")), "db:\n  port: 5432\n")
	expect(t, streamOf(t, program, ytt.Env("UNSET"), ytt.Object(map[string]int(nil)), ytt.String("a", "b")), "a: b\n")
}

func TestAnErrorSaysWhichLimitWasMet(t *testing.T) {
	growing := compile(t, file("a.star", "x = []\nwhile True:\n  x.append(1)\nend"))
	recursing := compile(t, file("a.star", "def f():\n  f()\nend\nf()"))
	for _, c := range []struct {
		program *ytt.Program
		request ytt.Request
		limit   ytt.Limit
		hint    string
	}{
		{growing, ytt.Request{MaxSteps: 1000}, ytt.LimitSteps, "Request.MaxSteps"},
		{growing, ytt.Request{MaxMemory: 1 << 20}, ytt.LimitMemory, "Request.MaxMemory"},
		{growing, ytt.Request{Timeout: time.Millisecond}, ytt.LimitTime, "Request.Timeout"},
		{recursing, ytt.Request{}, ytt.LimitDepth, "cannot be raised"},
	} {
		_, err := c.program.Do(t.Context(), c.request)
		var failure *ytt.Error
		if !errors.As(err, &failure) || failure.Limit != c.limit || !strings.Contains(err.Error(), c.hint) {
			t.Errorf("for %s, got %v", c.limit, err)
		}
		expect(t, errors.Is(err, context.DeadlineExceeded), c.limit == ytt.LimitTime)
	}
}

func TestValuesAreShownOnRequest(t *testing.T) {
	program := compile(t, file("a.yml", loadData+"port: #@ int(data.values.port)"))
	request := ytt.Request{Values: []ytt.Values{ytt.String("port", "hunter2")}}
	for _, request.ShowValues = range []bool{false, true} {
		_, err := program.Do(t.Context(), request)
		expect(t, strings.Contains(err.Error(), "hunter2"), request.ShowValues)
		expect(t, strings.Contains(err.Error(), "Request.ShowValues"), !request.ShowValues)
	}
}
