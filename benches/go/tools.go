package main

// This file times the jobs of benches/tools, each of which is written once for ytt, Helm, kustomize and jsonnet.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"carvel.dev/ytt/pkg/orderedmap"
	"carvel.dev/ytt/pkg/yamlmeta"

	"ytt.local/benches/report"
	"ytt.local/benches/workload"
)

// A tool has its arguments for a job, which it runs in the job's folder, and those that print its version.
type tool struct {
	name, command   string
	render, version []string
}

func tools() []tool {
	ytt, version := []string{"-f", "ytt", "--data-values-file", "production.yaml"}, []string{"version"}
	return []tool{
		{"this ytt", *ourCommand, ytt, nil},
		{"Carvel's ytt", *referenceCommand, ytt, version},
		{"Helm", "helm", []string{"template", "helm", "--values", "production.yaml"}, version},
		{"kustomize", "kustomize", []string{"build", "kustomize"}, version},
		{"go-jsonnet", "jsonnet", []string{"--yaml-stream", "jsonnet/main.jsonnet"}, []string{"--version"}},
	}
}

func compareTools() error {
	var jobs []report.ToolJob
	for _, each := range []struct{ folder, title string }{
		{"app", "A ten-service app"}, {"patch", "A patch on 1 MB of vendored manifests"},
	} {
		job, err := measureToolJob(each.folder)
		if err != nil {
			return fmt.Errorf("%s: %w", each.folder, err)
		}
		job.Title = each.title
		jobs = append(jobs, job)
	}
	fmt.Printf("%s\n\n%s", report.Machine(), report.ToolsMarkdown(jobs))
	if *record != "" {
		return report.RecordTools(*checkout, jobs)
	}
	return nil
}

// measureToolJob fails unless every tool gives the same resources.
func measureToolJob(folder string) (job report.ToolJob, err error) {
	r, err := newRunner(workload.Case{})
	if err != nil {
		return job, err
	}
	defer r.close()
	r.Dir = r.path("job")
	err = os.CopyFS(r.Dir, os.DirFS(filepath.Join(*checkout, "benches", "tools", folder)))
	if err == nil && folder == "patch" {
		err = vendorManifests(r.Dir)
	}
	if err != nil {
		return job, err
	}
	var commands [][]string
	var ours []string
	for i, tool := range tools() {
		command, name, err := tool.find()
		if err != nil {
			return job, err
		}
		peak, printed, err := r.peak(command)
		if err != nil {
			return job, fmt.Errorf("%s fails: %w", name, err)
		}
		resources, err := resourcesOf(printed[""])
		if i == 0 {
			ours, job.Resources = resources, len(resources)
		}
		if err = errors.Join(err, sameResources(ours, resources)); err != nil {
			return job, fmt.Errorf("%s: %w", name, err)
		}
		commands = append(commands, command)
		job.Tools = append(job.Tools, report.ToolCost{Name: name, Cost: report.Cost{PeakBytes: peak}})
	}
	rounds := 5
	if *budget == 0 {
		rounds = 1
	}
	seconds, err := r.medians(os.DevNull, rounds, commands...)
	for i := range seconds {
		job.Tools[i].Seconds = seconds[i]
	}
	return job, err
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// find gives the tool's command line for a job, and its name with its version.
func (t tool) find() (command []string, name string, err error) {
	path, err := exec.LookPath(t.command)
	if name = t.name; err == nil && t.version != nil {
		var printed []byte
		printed, err = exec.Command(path, t.version...).Output()
		name += " " + string(versionNumber.Find(printed))
	}
	return append([]string{path}, t.render...), name, err
}

// vendorManifests gives each tool an upstream.yaml. As in a real release, a few controllers come with many large CRDs.
func vendorManifests(directory string) error {
	var manifests []byte
	for _, part := range []struct{ template, operators string }{{"controllers.yml", "10"}, {"definitions.yml", "68"}} {
		generate := exec.Command(*ourCommand, "-f", "operators.star", "-f", part.template, "--data-value-yaml", "operators="+part.operators)
		generate.Dir, generate.Stderr = filepath.Join(*checkout, "examples", "platform", "config", "upstream"), os.Stderr
		documents, err := generate.Output()
		if err != nil {
			return err
		}
		if manifests != nil {
			manifests = append(manifests, "---\n"...)
		}
		manifests = append(manifests, documents...)
	}
	var err error
	for _, folder := range []string{"ytt", "helm", "kustomize", "jsonnet"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(directory, folder, "upstream.yaml"), manifests, 0o600))
	}
	return err
}

// resourcesOf gives each document as JSON. Keys and documents are sorted, since each tool has its own order.
func resourcesOf(stream []byte) (resources []string, err error) {
	parsed, err := yamlmeta.NewParser(yamlmeta.ParserOpts{WithoutComments: true}).ParseBytes(stream, "output")
	if err != nil {
		return nil, err
	}
	for _, document := range parsed.Items {
		if !document.IsEmpty() {
			resources = append(resources, asJSON(orderedmap.Conversion{Object: document.AsInterface()}.AsUnorderedStringMaps()))
		}
	}
	slices.Sort(resources)
	return resources, nil
}

func sameResources(want, got []string) error {
	for i := range min(len(want), len(got)) {
		if got[i] != want[i] {
			return fmt.Errorf("it gives\n%.2000s\nwhere this ytt gives\n%.2000s", got[i], want[i])
		}
	}
	if len(got) != len(want) || len(got) == 0 {
		return fmt.Errorf("it gives %d resources, and this ytt %d", len(got), len(want))
	}
	return nil
}
