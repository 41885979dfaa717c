package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ytt.local/benches/workload"
)

func TestOnlyCommandsThatAgreeAreTimed(t *testing.T) {
	if _, err := exec.LookPath("time"); err != nil {
		t.Skip("GNU time is not installed")
	}
	*budget = 0
	for _, each := range []struct{ theirs, ours, want string }{
		{"echo a", "echo a", ""},
		{"echo a", "echo b", "the bytes differ"},
		{`echo a > "$2/file"`, `echo a > "$2/file"`, ""},
		{`echo a > "$2/file"`, `echo b > "$2/file"`, "the bytes differ"},
		{`echo a > "$2/file"`, "", "the bytes differ"},
		{"echo a", "echo why >&2; exit 1", "only the reference renders it: why"},
		{"exit 1", "exit 1", "not timed, as both fail"},
	} {
		folder := t.TempDir()
		*referenceCommand, *ourCommand = filepath.Join(folder, "theirs"), filepath.Join(folder, "ours")
		script := func(path, body string) error { return os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o700) }
		if err := errors.Join(script(*referenceCommand, each.theirs), script(*ourCommand, each.ours)); err != nil {
			t.Fatal(err)
		}
		row, err := measureProcess(workload.FromFlags(folder, []string{"--output-files", "."}))
		if each.want == "" && (err != nil || row.Costs[1].PeakBytes == 0) {
			t.Errorf("%q was not measured: %v", each.ours, err)
		} else if each.want != "" && (err == nil || !strings.HasPrefix(err.Error(), each.want)) {
			t.Errorf("%q beside %q gave %v, not %q", each.ours, each.theirs, err, each.want)
		}
		if _, err := os.Stat(filepath.Join(folder, "file")); err == nil {
			t.Error("the user's output directory was written to")
		}
	}
}
