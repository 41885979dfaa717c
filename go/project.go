package ytt

// #include <ytt.h>
import "C"

import (
	"fmt"
	"io/fs"
	"slices"
)

// Options say how the files of a project are read.
type Options struct {
	// Marks are as --file-mark takes them, such as "notes.yml:exclude=true".
	Marks []string
	// Strict refuses ambiguous YAML scalars.
	Strict bool
	// IgnoreUnknownComments allows comments in templates that start with neither #@ nor #!.
	IgnoreUnknownComments bool
	// ImplicitMapKeyOverrides lets a repeated key in a template replace the earlier one.
	ImplicitMapKeyOverrides bool
	// SymlinkDestinations are where the symbolic links in a [Path] may lead. Any other link is an error.
	SymlinkDestinations []string
	// Lazy leaves compiling each file, and its errors, to the first render that needs it, as the command does.
	Lazy bool
}

// A Source gives files to [Compile]. [File], [FS] and [Path] make one.
type Source interface {
	addTo(project *C.ytt_project) error
}

type source func(project *C.ytt_project) error

func (add source) addTo(project *C.ytt_project) error { return add(project) }

// File is one file. Its path is relative to the project's root, with / between the parts.
func File(path string, content []byte) Source {
	return source(func(project *C.ytt_project) error {
		var report *C.ytt_report
		return check(C.ytt_project_add_file(project, lend(path), lendBytes(content), &report), &report)
	})
}

// Path is a file or directory on disk, as -f takes it. It is only ever a path: not -, a URL or NAME=PATH.
func Path(path string) Source {
	return source(func(project *C.ytt_project) error {
		var report *C.ytt_report
		return check(C.ytt_project_add_path(project, lend(path), &report), &report)
	})
}

// FS is every file in fsys, in the order in which -f takes a directory. Use [fs.Sub] for a part of it.
// A symbolic link is an error, since it could lead anywhere.
func FS(fsys fs.FS) Source {
	return source(func(project *C.ytt_project) error {
		paths, err := sortedPaths(fsys)
		if err != nil {
			return inputError(err)
		}
		for _, path := range paths {
			content, err := fs.ReadFile(fsys, path)
			if err != nil {
				return inputError(err)
			}
			if err := File(path, content).addTo(project); err != nil {
				return err
			}
		}
		return nil
	})
}

func sortedPaths(fsys fs.FS) (paths []string, err error) {
	err = fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return fmt.Errorf("%q is not a regular file; only ytt.Path can follow symbolic links", path)
		}
		paths = append(paths, path)
		return nil
	})
	// The walk puts a/b.yml before a.yml.
	slices.Sort(paths)
	return paths, err
}

func (o Options) applyTo(project *C.ytt_project) error {
	var report *C.ytt_report
	for option, on := range map[C.ytt_option]bool{
		C.YTT_OPTION_STRICT:                     o.Strict,
		C.YTT_OPTION_IGNORE_UNKNOWN_COMMENTS:    o.IgnoreUnknownComments,
		C.YTT_OPTION_IMPLICIT_MAP_KEY_OVERRIDES: o.ImplicitMapKeyOverrides,
		C.YTT_OPTION_LAZY:                       o.Lazy,
	} {
		if err := check(C.ytt_project_set(project, option, C.bool(on), &report), &report); err != nil {
			return err
		}
	}
	for _, mark := range o.Marks {
		if err := check(C.ytt_project_add_mark(project, lend(mark), &report), &report); err != nil {
			return err
		}
	}
	for _, destination := range o.SymlinkDestinations {
		if err := check(C.ytt_project_allow_symlinks(project, lend(destination), &report), &report); err != nil {
			return err
		}
	}
	return nil
}
