package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ytt.local/benches/workload"
)

// A runner starts commands in a case's directory, and keeps their streams and outputs in a temporary one.
type runner struct {
	workload.Case
	scratch string
}

func newRunner(c workload.Case) (*runner, error) {
	scratch, err := os.MkdirTemp("", "ytt-compare-")
	if err != nil {
		return nil, err
	}
	r := &runner{c, scratch}
	return r, os.WriteFile(r.path("stdin"), []byte(c.Stdin), 0o600)
}

func (r *runner) close() { _ = os.RemoveAll(r.scratch) }

func (r *runner) path(parts ...string) string {
	return filepath.Join(r.scratch, filepath.Join(parts...))
}

// commandLine is `start` and then the case's arguments.
func (r *runner) commandLine(start ...string) []string {
	for _, argument := range r.Args {
		start = append(start, strings.ReplaceAll(argument, workload.Out, r.path("out")))
	}
	return start
}

// time runs a command with an empty output directory. It does without os/exec, whose goroutines and pipes would add a
// good part of a small render's time.
func (r *runner) time(argv []string, stdout string) (time.Duration, error) {
	if err := errors.Join(os.RemoveAll(r.path("out")), os.Mkdir(r.path("out"), 0o700)); err != nil {
		return 0, err
	}
	const emptied = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	attributes := &syscall.ProcAttr{Dir: r.Dir, Env: r.Environ()}
	for _, stream := range []struct {
		path string
		mode int
	}{{r.path("stdin"), os.O_RDONLY}, {stdout, emptied}, {r.path("stderr"), emptied}} {
		file, err := os.OpenFile(stream.path, stream.mode, 0o600)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		attributes.Files = append(attributes.Files, file.Fd())
	}

	start := time.Now()
	child, err := syscall.ForkExec(argv[0], argv, attributes)
	if err != nil {
		return 0, fmt.Errorf("cannot run %q in %s: %w", argv[0], r.Dir, err)
	}
	var status syscall.WaitStatus
	_, err = syscall.Wait4(child, &status, 0, nil)
	elapsed := time.Since(start)
	if err == nil && status != 0 {
		said, _ := os.ReadFile(r.path("stderr"))
		err = errors.New(firstLine(string(said)))
	}
	return elapsed, err
}

// peak runs a command once, for the most memory that it holds and for its outputs.
func (r *runner) peak(argv []string) (bytes float64, outputs result, err error) {
	if bytes, err = r.peakWritingTo(r.path("stdout"), argv); err == nil {
		outputs, err = r.outputs()
	}
	return bytes, outputs, err
}

// peakWritingTo goes through GNU time, since the figure that the kernel keeps for a child of this process starts from
// this process's own.
func (r *runner) peakWritingTo(stdout string, argv []string) (bytes float64, err error) {
	gnuTime, err := exec.LookPath("time")
	if err != nil {
		return 0, err
	}
	if _, err := r.time(append([]string{gnuTime, "-f", "%M", "-o", r.path("peak")}, argv...), stdout); err != nil {
		return 0, err
	}
	figure, err := os.ReadFile(r.path("peak"))
	if err != nil {
		return 0, err
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(figure)), 64)
	return kibibytes * 1024, err
}

// outputs are those of the last command.
func (r *runner) outputs() (result, error) {
	stream, err := os.ReadFile(r.path("stdout"))
	if err != nil {
		return nil, err
	}
	outputs, written := result{"": stream}, os.DirFS(r.path("out"))
	return outputs, fs.WalkDir(written, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			outputs[path], err = fs.ReadFile(written, path)
		}
		return err
	})
}

// medians runs the commands in turn, so that a change in the machine's speed affects them alike. It gives seconds.
func (r *runner) medians(stdout string, leastRounds int, commands ...[]string) ([]float64, error) {
	// A collection now cannot take a core from a child later.
	runtime.GC()
	times := make([][]time.Duration, len(commands))
	for round, start := 0, time.Now(); round < leastRounds || time.Since(start) < 2**budget; round++ {
		for i, argv := range commands {
			elapsed, err := r.time(argv, stdout)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], elapsed)
		}
	}
	var medians []float64
	for _, each := range times {
		slices.Sort(each)
		medians = append(medians, each[len(each)/2].Seconds())
	}
	return medians, nil
}
