package workload

import (
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strings"

	"ytt.local/ytt"
)

// Flags are those of the command that affect a render.
type Flags struct {
	Paths   []string
	Options ytt.Options

	// The flags for data values, from the weakest to the strongest.
	ValuesFiles, EnvStrings, EnvYAML, KeyStrings, KeyYAML, KeyFiles []string
	// Contents has the bytes of each path in ValuesFiles and KeyFiles.
	Contents map[string][]byte
	Environ  []string

	OutputTypes                                  []string
	OutputFiles                                  string
	InspectValues, InspectSchema, SkipValidation bool
}

// Parse reads the case's flags, and the values files that they name. It must be called in the case's directory.
func (c Case) Parse() (*Flags, error) {
	f := &Flags{Contents: map[string][]byte{}, Environ: c.Environ()}
	set := f.flagSet()
	if err := set.Parse(c.Args); err != nil {
		return nil, err
	}
	if set.NArg() > 0 {
		return nil, errors.New("expected only flags, with no command")
	}

	var paths []string
	for _, argument := range f.ValuesFiles {
		_, path := splitLibrary(argument)
		paths = append(paths, path)
	}
	for _, argument := range f.KeyFiles {
		_, path, _ := strings.Cut(argument, "=")
		paths = append(paths, path)
	}
	for _, path := range paths {
		var err error
		if path == "-" {
			f.Contents[path] = []byte(c.Stdin)
		} else if f.Contents[path], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *Flags) flagSet() *flag.FlagSet {
	set := flag.NewFlagSet("ytt", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for name, list := range map[string]*[]string{
		"f": &f.Paths, "file": &f.Paths, "file-mark": &f.Options.Marks,
		"allow-symlink-destination": &f.Options.SymlinkDestinations,
		"data-values-file":          &f.ValuesFiles, "data-values-env": &f.EnvStrings, "data-values-env-yaml": &f.EnvYAML,
		"v": &f.KeyStrings, "data-value": &f.KeyStrings, "data-value-yaml": &f.KeyYAML, "data-value-file": &f.KeyFiles,
		"o": &f.OutputTypes, "output": &f.OutputTypes,
	} {
		set.Func(name, "", func(value string) error { *list = append(*list, value); return nil })
	}
	for name, on := range map[string]*bool{
		"s":                          &f.Options.Strict,
		"strict":                     &f.Options.Strict,
		"ignore-unknown-comments":    &f.Options.IgnoreUnknownComments,
		"implicit-map-key-overrides": &f.Options.ImplicitMapKeyOverrides,
		"data-values-inspect":        &f.InspectValues,
		"data-values-schema-inspect": &f.InspectSchema,
		"dangerous-data-values-disable-validation": &f.SkipValidation,
	} {
		set.BoolVar(on, name, false, "")
	}
	set.StringVar(&f.OutputFiles, "output-files", "", "")
	return set
}

// Keys are those that flags and variables set one by one, as in db.host.
func (f *Flags) Keys() (keys []string) {
	for _, assignment := range slices.Concat(f.variables(f.EnvStrings), f.variables(f.EnvYAML), f.KeyStrings, f.KeyYAML, f.KeyFiles) {
		keys = append(keys, keyOf(assignment))
	}
	return keys
}

// Without leaves out the flags and variables that set those keys, so that a values file can.
func (f *Flags) Without(keys []string) *Flags {
	others := func(assignments ...[]string) []string {
		return slices.DeleteFunc(slices.Concat(assignments...), func(assignment string) bool { return slices.Contains(keys, keyOf(assignment)) })
	}
	rest := *f
	rest.EnvStrings, rest.KeyStrings = nil, others(f.variables(f.EnvStrings), f.KeyStrings)
	rest.EnvYAML, rest.KeyYAML = nil, others(f.variables(f.EnvYAML), f.KeyYAML)
	rest.KeyFiles = others(f.KeyFiles)
	return &rest
}

func keyOf(assignment string) string {
	key, _, _ := strings.Cut(assignment, "=")
	return key
}

// Request is what the flags ask for.
func (f *Flags) Request() ytt.Request {
	request := ytt.Request{Values: f.values(), SkipValidation: f.SkipValidation}
	if slices.Contains(f.OutputTypes, "json") {
		request.Format = ytt.FormatJSON
	}
	if f.InspectSchema {
		request.Task = ytt.TaskOpenAPI
	} else if f.InspectValues {
		request.Task = ytt.TaskInspectValues
	}
	return request
}

func (f *Flags) values() (values []ytt.Values) {
	for _, argument := range f.ValuesFiles {
		_, path := splitLibrary(argument)
		values = append(values, ytt.YAML(argument, f.Contents[path]))
	}
	fromFile := func(key, path string) ytt.Values { return ytt.String(key, string(f.Contents[path])) }
	for _, kind := range []struct {
		assignments []string
		make        func(key, value string) ytt.Values
	}{
		{f.variables(f.EnvStrings), ytt.String}, {f.variables(f.EnvYAML), ytt.KeyYAML},
		{f.KeyStrings, ytt.String}, {f.KeyYAML, ytt.KeyYAML}, {f.KeyFiles, fromFile},
	} {
		for _, assignment := range kind.assignments {
			key, value, _ := strings.Cut(assignment, "=")
			values = append(values, kind.make(key, value))
		}
	}
	return values
}

// variables turns PREFIX_db__host=x into db.host=x.
func (f *Flags) variables(arguments []string) (assignments []string) {
	for _, argument := range arguments {
		library, prefix := splitLibrary(argument)
		for _, variable := range f.Environ {
			if rest, ok := strings.CutPrefix(variable, prefix+"_"); ok {
				key, value, _ := strings.Cut(rest, "=")
				assignments = append(assignments, library+strings.ReplaceAll(key, "__", ".")+"="+value)
			}
		}
	}
	return assignments
}

// splitLibrary splits @lib:rest after the colon.
func splitLibrary(argument string) (library, rest string) {
	if !strings.HasPrefix(argument, "@") {
		return "", argument
	}
	end := strings.Index(argument, ":") + 1
	return argument[:end], argument[end:]
}
