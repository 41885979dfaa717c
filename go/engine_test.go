//go:build go1.24

package ytt_test

// What the two engines must do alike, though they do it in very different ways.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"ytt.local/ytt"
)

const maxDepth = 1000

func renderText(t *testing.T, template string, request ytt.Request) error {
	program, err := ytt.Compile(ytt.Options{}, file("a.yml", template))
	if err == nil {
		defer program.Close()
		_, err = program.Do(t.Context(), request)
	}
	return err
}

func TestDeepInputIsAnError(t *testing.T) {
	nested := func(head, open, middle, end string) func(int) string {
		return func(n int) string { return head + strings.Repeat(open, n) + middle + strings.Repeat(end, n) }
	}
	counted := func(code string) func(int) string {
		return func(n int) string { return fmt.Sprintf("#@ n = %d\n%s", n, code) }
	}
	for _, each := range []struct {
		most     int
		template func(int) string
	}{
		{maxDepth, nested("", "- ", "a", "")},
		{maxDepth, nested("", "{a: ", "1", "}")},
		{maxDepth, nested("#@data/values-schema\n---\n", "{a: ", "1", "}")},
		{maxDepth, nested("--- #@ ", "[", "1", "]")},
		{maxDepth, counted("#@ x = 1\n#@ for _ in range(n): x = [x]\n--- #@ x")},
		{maxDepth, counted("#@ def f(n): return n == 0 or sorted([n - 1], key=f)\na: #@ f(n)")},
		{100_000, counted("#@ def f(n): return n == 1 or f(n - 1)\na: #@ f(n)")},
	} {
		expect(t, renderText(t, each.template(each.most), ytt.Request{}), nil)
		for _, depth := range []int{each.most + 1, each.most * 20} {
			expect(t, kindOf(renderText(t, each.template(depth), ytt.Request{})), ytt.KindLimit)
		}
	}
}

// Go ends the process if a goroutine's stack passes 1 GB, so the engine's own bound on its stack must come first.
func TestCallbacksFromDeepInsideTreesAreAnError(t *testing.T) {
	deep := "a: " + strings.Repeat("{a: ", 899) + "1" + strings.Repeat("}", 899)
	var edit strings.Builder
	for depth := range 900 {
		if depth == 899 {
			edit.WriteString("#@overlay/replace via=again\n")
		}
		fmt.Fprintf(&edit, "%*sa:\n", depth, "")
	}
	template := "#@ load('@ytt:overlay', 'overlay')\n#@ def tree():\n" + deep + "\n#@ end\n---\n" +
		"#@ def again(left, right): return overlay.apply(tree(), edit())\n" +
		"#@ def edit():\n" + edit.String() + "#@ end\n---\nb: #@ again(0, 0)"
	err := renderText(t, template, ytt.Request{})
	expect(t, kindOf(err), ytt.KindLimit)
	expect(t, strings.Contains(err.Error(), "nested"), true)
}

func TestSizesDoNotWrapAt32Bits(t *testing.T) {
	for code, kind := range map[string]ytt.Kind{
		"'x' * 65536 * 65536":              ytt.KindEvaluation,
		"[1] * 65536 * 65536":              ytt.KindEvaluation,
		"('x' * 65536).join([''] * 65537)": ytt.KindLimit,
		"''.join(['x' * 65536] * 65536)":   ytt.KindLimit,
		"[1][1 << 32]":                     ytt.KindEvaluation,
		"list(range(1 << 28))":             ytt.KindLimit,
	} {
		expect(t, kindOf(renderText(t, "a: #@ len("+code+")", ytt.Request{})), kind)
	}
	widest := compile(t, file("a.yml", "#@ r = range(-(1 << 31), (1 << 31) - 1)\n--- #@ [len(r), r[-1]]"))
	expect(t, string(do(t, widest, ytt.Request{}).Stream), "- 4294967295\n- 2147483646\n")
}

// The portable engine compiles a program again for each render that overlaps another.
func TestOverlappingRendersSeeTheFilesAsTheyWere(t *testing.T) {
	directory, content, marks := tempDir(t), []byte("memory: old"), []string{"skipped.yml:exclude=true"}
	expect(t, os.WriteFile(filepath.Join(directory, "disk.yml"), []byte("disk: old"), 0o600), nil)
	program, err := ytt.Compile(ytt.Options{Marks: marks}, ytt.Path(directory), ytt.File("memory.yml", content),
		file("skipped.yml", "a: 1"), file("spin.yml", loadData+"#@ while hasattr(data.values, 'spin'):\n#@   pass\n#@ end"))
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	copy(content, "memory: new")
	marks[0] = "memory.yml:exclude=true"
	expect(t, os.Remove(filepath.Join(directory, "disk.yml")), nil)

	ctx, cancel := context.WithCancel(t.Context())
	var spinning sync.WaitGroup
	for range 3 {
		spinning.Add(1)
		go func() {
			defer spinning.Done()
			_, err := program.Do(ctx, ytt.Request{MaxSteps: endless.MaxSteps, Values: []ytt.Values{ytt.String("spin", "")}})
			expect(t, kindOf(err), ytt.KindCancelled)
		}()
		// Nothing tells when that render has begun. If it has not, this one proves less, but still must pass.
		time.Sleep(5 * time.Millisecond)
		expect(t, string(do(t, program, ytt.Request{}).Stream), "disk: old\n---\nmemory: old\n")
	}
	cancel()
	spinning.Wait()
}

func TestAPathThatCannotBeReadIsNamed(t *testing.T) {
	_, err := ytt.Compile(ytt.Options{}, ytt.Path(filepath.Join(tempDir(t), "missing.yml")))
	expect(t, kindOf(err), ytt.KindInput)
	expect(t, strings.Count(err.Error(), "missing.yml"), 1)
}

func TestABatchOverwritesOnlyWhatItHasDelivered(t *testing.T) {
	program := compile(t, echo...)
	values := make([]ytt.Values, 1)
	err := program.RenderBatch(t.Context(), ytt.Batch{
		Request: ytt.Request{Buffer: make([]byte, 100), Values: []ytt.Values{numbered(-1)}},
		Threads: 4,
		Next: func(job int) ([]ytt.Values, bool) {
			values[0] = numbered(job + 1)
			return values, job < 2000
		},
		Deliver: func(job int, output *ytt.Output, err error) error {
			expect(t, isEcho(output, job+1), true)
			return err
		},
	})
	expect(t, err, nil)
}
