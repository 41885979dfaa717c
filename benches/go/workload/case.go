// Package workload turns command lines for ytt into calls of the Go package.
package workload

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Out stands for a fresh directory in a case's arguments.
const Out = "{out}"

// A Case is one run of the command, as a case.json describes it.
type Case struct {
	Name string   `json:"-"`
	Args []string `json:"args"`
	// Dir is where to run.
	Dir   string            `json:"cwd"`
	Env   map[string]string `json:"env"`
	Stdin string            `json:"stdin"`
}

// FromFlags makes a case of a user's flags. An output directory becomes Out, so that none of the user's is written to.
func FromFlags(directory string, flags []string) Case {
	args := slices.Clone(flags)
	for i, argument := range args {
		switch name, _, joined := strings.Cut(argument, "="); name {
		case "--output-files", "--output-directory", "--dangerous-emptied-output-directory":
			if joined {
				args[i] = name + "=" + Out
			} else if i+1 < len(args) {
				args[i+1] = Out
			}
		}
	}
	return Case{Name: "project", Dir: directory, Args: args}
}

// Environ is as os.Environ gives it, with the case's variables last.
func (c Case) Environ() []string {
	environ := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		_, replaced := c.Env[name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		environ = append(environ, name+"="+c.Env[name])
	}
	return environ
}

// Find lists the cases below a folder: each case.json, and each environments/NAME.yml that has a config/ beside it.
func Find(folder string) (cases []Case, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	name := func(path string) string {
		if path == folder {
			return filepath.Base(folder)
		}
		return strings.TrimPrefix(path, folder+"/")
	}
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		parent := filepath.Dir(path)
		if entry.Name() == "case.json" {
			found, err := read(path)
			found.Name = name(parent)
			cases = append(cases, found)
			return err
		}
		if project := filepath.Dir(parent); filepath.Base(parent) == "environments" && isProject(project) {
			args := []string{"-f", "config", "--data-values-file", path}
			environment := strings.TrimSuffix(entry.Name(), filepath.Ext(path))
			cases = append(cases, Case{Name: name(project) + "/" + environment, Args: args, Dir: project})
		}
		return nil
	})
	if err == nil && len(cases) == 0 {
		err = fmt.Errorf("there is no case.json, and no environments/ beside a config/, below %s", folder)
	}
	return cases, err
}

func isProject(directory string) bool {
	info, err := os.Stat(filepath.Join(directory, "config"))
	return err == nil && info.IsDir()
}

func read(path string) (Case, error) {
	found := Case{Dir: "in"}
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &found)
	}
	if err != nil {
		return found, fmt.Errorf("%s: %w", path, err)
	}
	found.Dir = filepath.Join(filepath.Dir(path), found.Dir)
	return found, nil
}
