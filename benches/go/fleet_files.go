package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ytt.local/benches/workload"
)

// A fleet is a case as many jobs. Each has its own values file, and one in ten an overlay of its own too.
type fleet struct {
	*runner
	// What is left of the case's arguments once its files, marks and values files have moved into the fleet file.
	otherArgs []string
	// The Starlark for those three lists.
	lists  string
	varies string
}

const fleetTemplate = `#@ load("@ytt:data", "data")
#@ patched = {name: True for name in data.list("patches")}
#@ files, marks, values_files = %s
#! Jobs that are new come first, so that an early kill finds them being written.
#@ for job in reversed(range(%d, %d)):
#@   name = str(job) + ".yml"
---
id: #@ "group-{}/job-{}".format(job // 100, job)
files: #@ files + (["patches/" + name] if name in patched else [])
marks: #@ marks
values_files: #@ values_files + ["jobs/" + name]
#@ end
`

const patchTemplate = `#@ load("@ytt:overlay", "overlay")
#@overlay/match by=overlay.subset({}), expects="0+"
---
#@overlay/match missing_ok=True
benchmark_patch: %d
`

func isPatched(job int) bool { return job%10 == 0 }

func newFleet(c workload.Case) (*fleet, error) {
	p, err := load(c)
	if err != nil {
		return nil, err
	}
	flags := p.flags
	if flags.InspectValues || flags.InspectSchema || flags.OutputFiles != "" || len(flags.OutputTypes) > 0 || c.Stdin != "" {
		return nil, fmt.Errorf("%w, as its flags are not those of a fleet", errNotTimed)
	}
	chosen, err := p.choose(1, belowKeyFlags)
	if err != nil {
		return nil, err
	}
	r, err := newRunner(c)
	if err != nil {
		return nil, err
	}
	lists := strings.Join([]string{pathList(c.Dir, flags.Paths), list(flags.Options.Marks), pathList(c.Dir, flags.ValuesFiles)}, ", ")
	f := &fleet{r, withoutFlags(c.Args, "-f", "--file", "--file-mark", "--data-values-file"), lists, "changes " + chosen[0].key()}
	count := *fleetJobs + *fleetJobs/10
	err = errors.Join(r.writeJobs(chosen.changing(1), count), os.Mkdir(r.path("patches"), 0o700))
	for job := 0; job < count && err == nil; job++ {
		if isPatched(job) {
			err = os.WriteFile(r.path("patches", jobName(job)), fmt.Appendf(nil, patchTemplate, job), 0o600)
		}
	}
	if err = errors.Join(err, f.startAt(0)); err != nil {
		r.close()
		return nil, err
	}
	return f, nil
}

// startAt writes the fleet file, with that number for its first job.
func (f *fleet) startAt(first int) error {
	return os.WriteFile(f.path("fleet.yml"), fmt.Appendf(nil, fleetTemplate, f.lists, first, first+*fleetJobs), 0o600)
}

func (f *fleet) batch() []string {
	return slices.Concat([]string{
		*ourCommand, "batch", "--fleet", f.path("fleet.yml"), "--output-dir", f.path("rendered"),
		"--split-pattern", "{index}_{kind}_{name}.yml", "--jobs", strconv.Itoa(*threads),
	}, f.otherArgs)
}

// single is the command line that renders one job alone.
func (f *fleet) single(command string, job int) []string {
	argv := append(f.commandLine(command), "--data-values-file", f.path("jobs", jobName(job)))
	if isPatched(job) {
		argv = append(argv, "-f", f.path("patches", jobName(job)))
	}
	return argv
}

var documentFile = regexp.MustCompile(`^(\d+)_.*\.yml$`)

// documents are what a job wrote, in the order of its stream.
func (f *fleet) documents(job int) (documents [][]byte, err error) {
	directory := f.path("rendered", fmt.Sprintf("group-%d/job-%d", job/100, job))
	entries, err := os.ReadDir(directory)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !documentFile.MatchString(entry.Name()) })
	// Names are sorted already, and a longer index is a later one.
	digits := func(entry fs.DirEntry) int { return strings.Index(entry.Name(), "_") }
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(digits(a), digits(b)) })
	for _, entry := range entries {
		content, readError := os.ReadFile(filepath.Join(directory, entry.Name()))
		documents, err = append(documents, content), errors.Join(err, readError)
	}
	return documents, err
}

// fingerprint has a checksum for every file and directory of the output.
func (f *fleet) fingerprint() (map[string]uint32, error) {
	sums := map[string]uint32{}
	return sums, filepath.WalkDir(f.path("rendered"), func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(path)
		}
		sums[path] = crc32.ChecksumIEEE(content)
		return err
	})
}

var pathPrefix = regexp.MustCompile(`^(@[^:]*:)?([^=]*=)?`)

// pathList makes each [@LIBRARY:][NAME=]PATH absolute, since the fleet file is not in the case's directory.
func pathList(directory string, arguments []string) string {
	var absolute []string
	for _, argument := range arguments {
		prefix := pathPrefix.FindString(argument)
		if path := argument[len(prefix):]; !filepath.IsAbs(path) {
			argument = prefix + filepath.Join(directory, path)
		}
		absolute = append(absolute, argument)
	}
	return list(absolute)
}

// list is in JSON, which Starlark reads too.
func list(items []string) string {
	text, _ := json.Marshal(append([]string{}, items...))
	return string(text)
}

// withoutFlags drops the named flags with their values.
func withoutFlags(args []string, names ...string) (rest []string) {
	for i := 0; i < len(args); i++ {
		name, _, isJoined := strings.Cut(args[i], "=")
		if !slices.Contains(names, name) {
			rest = append(rest, args[i])
		} else if !isJoined {
			i++
		}
	}
	return rest
}
