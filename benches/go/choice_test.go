package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ytt.local/benches/workload"
)

const choiceProject = `#@data/values
---
name: shop
unread: x
flagged: x
mode: fast
script: "run\n"
replicas: 2
verbose: false
extra: false
hosts: [{z: unread, a: one}]
`

const choiceTemplate = `#@ load("@ytt:data", "data")
#@ v = data.values
shown: #@ [v.name, v.flagged, v.script, v.replicas, v.verbose, v.hosts[0].a, {"fast": 1}[v.mode]]
#@ if/end v.extra:
extra: true
`

func TestJobsChangeOnlyValuesThatShowInTheOutput(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	for name, text := range map[string]string{"values.yml": choiceProject, "template.yml": choiceTemplate} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := load(workload.FromFlags(folder, []string{"-f", ".", "-v", "flagged=y"}))
	if err != nil {
		t.Fatal(err)
	}
	for place, want := range map[placement][]string{
		aboveKeyFlags: {"flagged", "hosts", "name", "replicas", "script", "verbose"},
		belowKeyFlags: {"hosts", "name", "replicas", "script", "verbose"},
	} {
		chosen, err := p.choose(everyValue, place)
		if err != nil {
			t.Fatal(err)
		}
		all := chosen.changing(everyValue)
		if got := slices.Sorted(slices.Values(all.Keys)); !slices.Equal(got, want) {
			t.Errorf("the jobs change %v, not %v", got, want)
		}
		if first := slices.Sorted(slices.Values(chosen.changing(len(want) - 3).Keys)); slices.Contains(first, "replicas") {
			t.Errorf("a number came before a string in %v", first)
		}
		for _, part := range []string{`"shop12"`, `"run12\n"`, `"replicas": 5`, `"verbose": true`, `[{"z": "unread", "a": "one12"}]`} {
			if job := string(all.values(12)); !strings.Contains(job, part) {
				t.Errorf("%s lacks %s", job, part)
			}
		}
	}
}
