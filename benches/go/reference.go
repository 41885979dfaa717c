package main

import (
	"fmt"
	"io"
	"slices"

	"carvel.dev/ytt/pkg/cmd/template"
	"carvel.dev/ytt/pkg/cmd/ui"
	"carvel.dev/ytt/pkg/files"
	"carvel.dev/ytt/pkg/version"
	"carvel.dev/ytt/pkg/yamlmeta"
	_ "carvel.dev/ytt/pkg/yttlibraryext" // For @ytt:toml.

	"ytt.local/benches/workload"
	"ytt.local/ytt"
)

// As a library the reference calls itself "develop", which fails every version.require_at_least.
func init() { version.Version = ytt.ReferenceVersion() }

// readInputs lets the reference say what -f means, so that both sides get the files that it would read.
func readInputs(flags *workload.Flags) (inputs []input, err error) {
	links := files.SymlinkAllowOpts{AllowedDstPaths: flags.Options.SymlinkDestinations}
	found, err := files.NewSortedFilesFromPaths(flags.Paths, links)
	if err != nil {
		return nil, err
	}
	for _, file := range found {
		content, err := file.Bytes()
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input{file.RelativePath(), content})
	}
	return inputs, nil
}

// renderReference does the whole job, since the reference has no way to compile once.
func (p *project) renderReference(job []byte) (rendered result, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	var inputs []*files.File
	for _, file := range p.files {
		inputs = append(inputs, inMemory(file.path, file.content))
	}
	silent := ui.NewCustomWriterTTY(false, io.Discard, io.Discard)
	output := p.referenceOptions(job).RunWithFiles(template.Input{Files: files.NewSortedFiles(inputs)}, silent)
	if output.Err != nil {
		return nil, output.Err
	}
	rendered = result{}
	switch {
	case p.flags.OutputFiles != "":
		for _, file := range output.Files {
			rendered[file.RelativePath()] = file.Bytes()
		}
	case p.request.Format == ytt.FormatJSON:
		asJSON := func(out io.Writer) yamlmeta.DocumentPrinter { return yamlmeta.NewJSONPrinter(out) }
		rendered[""], err = output.DocSet.AsBytesWithPrinter(asJSON)
	default:
		rendered[""], err = output.DocSet.AsBytes()
	}
	return rendered, err
}

func (p *project) referenceOptions(job []byte) *template.Options {
	flags, options := p.flags, template.NewOptions()
	options.StrictYAML = flags.Options.Strict
	options.IgnoreUnknownComments = flags.Options.IgnoreUnknownComments
	options.ImplicitMapKeyOverrides = flags.Options.ImplicitMapKeyOverrides
	options.FileMarksOpts.FileMarks = flags.Options.Marks
	options.RegularFilesSourceOpts.OutputType.Types = flags.OutputTypes

	values := &options.DataValuesFlags
	values.Inspect, values.InspectSchema = flags.InspectValues, flags.InspectSchema
	values.SkipValidation = flags.SkipValidation
	values.EnvFromStrings, values.EnvFromYAML = flags.EnvStrings, flags.EnvYAML
	values.KVsFromStrings, values.KVsFromYAML, values.KVsFromFiles = flags.KeyStrings, flags.KeyYAML, flags.KeyFiles
	values.FromFiles = flags.ValuesFiles
	if job != nil {
		values.FromFiles = slices.Concat(flags.ValuesFiles, []string{jobFile})
	}
	values.EnvironFunc = func() []string { return flags.Environ }
	values.ReadFilesFunc = func(path string) ([]*files.File, error) {
		if path == jobFile {
			return []*files.File{inMemory(path, job)}, nil
		}
		return []*files.File{inMemory("values.yml", flags.Contents[path])}, nil
	}
	return options
}

func inMemory(path string, content []byte) *files.File {
	return files.MustNewFileFromSource(files.NewBytesSource(path, content))
}
