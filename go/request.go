package ytt

import (
	"context"
	"slices"
	"time"

	"ytt.local/ytt/internal/abi"
)

// A Request says what to produce, and how. The zero value renders YAML with the project's own values.
type Request struct {
	Task   Task
	Format Format
	// Explain, if it is set, takes the place of Task.
	Explain *Query
	// Files are for this render alone, and come after the program's own, as in [Program.WithFiles].
	Files []Source
	// Marks are for this render alone, and come after [Options.Marks].
	Marks []string
	// Values apply in order, on top of the project's own.
	Values []Values
	// SkipValidation leaves out the validations on data values.
	SkipValidation bool
	// WarningsAsErrors fails the render if there is a warning.
	WarningsAsErrors bool
	// ShowValues says that the values are no secrets, so diagnostics may show them and what is computed from them.
	ShowValues bool
	// ListUnused makes [TaskCheck] warn of each declared data value that no template mentions.
	ListUnused bool
	// Profile times the parts of the render, for [Output.Profile].
	Profile bool
	// MaxSteps limits work, such as calls and loop turns. Zero means 1,000,000,000.
	MaxSteps uint64
	// MaxMemory limits bytes, output included. Zero means 2 GiB.
	MaxMemory uint64
	// Timeout limits each render, which a context cannot do for the jobs of a batch. Zero means no limit.
	// The error of a render that runs past it wraps [context.DeadlineExceeded].
	Timeout time.Duration
	// Buffer, if the stream fits in its capacity, holds [Output.Stream] in place of new memory. Passing the last
	// stream spares the garbage collector. It serves one call at a time. A batch then overwrites each stream that it
	// has delivered, so an output lasts only until Deliver returns.
	Buffer []byte
}

// A Task is what a render produces.
type Task uint64

const (
	// TaskRender gives the documents and text files.
	TaskRender Task = abi.TaskRender
	// TaskCheck runs the whole pipeline only for its diagnostics, and takes [Unknown] values.
	TaskCheck Task = abi.TaskCheck
	// TaskInspectValues gives the final data values.
	TaskInspectValues Task = abi.TaskInspectValues
	// TaskOpenAPI gives the schema as OpenAPI 3.0.
	TaskOpenAPI Task = abi.TaskOpenAPI
	// TaskJSONSchema gives the schema as JSON Schema 2020-12.
	TaskJSONSchema Task = abi.TaskJSONSchema
	// TaskJSONSchemaLayer is as TaskJSONSchema, for one values file of several: nothing is required, and it may be empty.
	TaskJSONSchemaLayer Task = abi.TaskJSONSchemaLayer
)

// A Format is how documents are written.
type Format uint64

const (
	// FormatYAML has --- between documents.
	FormatYAML Format = abi.FormatYAML
	// FormatJSON has sorted keys, and nothing between documents.
	FormatJSON Format = abi.FormatJSON
	// FormatJSONLines has one document a line, with keys in source order.
	FormatJSONLines Format = abi.FormatJSONLines
	// FormatPositions shows each node with the line that it came from.
	FormatPositions Format = abi.FormatPositions
)

// A Query asks for the history of a value and of the data values behind it, as ytt explain does. The answer is
// [Output.Stream]: text, or JSON under [FormatJSON].
type Query struct {
	// Path is as in spec.containers[0].image or spec.containers[*].image, or @app:db.host for a library's data value.
	Path string
	// Kind and Name, if they are set, select documents by kind and metadata.name.
	Kind, Name string
	// OfDataValues makes Path that of a data value, rather than of a value in the output.
	OfDataValues bool
}

// An openRequest is a [Request] inside the library.
type openRequest struct {
	handle abi.Request
	// unwatch is nil for a context that cannot end.
	unwatch func()
}

// requestFiles gives a request its files and marks. It may be called again, and is nil if there are none.
type requestFiles func(*abi.Library, abi.Request) error

// readFiles takes the options of the program that is to be rendered.
func (r *Request) readFiles(program *Options) (requestFiles, error) {
	if len(r.Files) == 0 && len(r.Marks) == 0 {
		return nil, nil
	}
	addFiles, err := readSources(r.Files)
	if err != nil {
		return nil, err
	}
	options := program.forMoreFiles(slices.Clone(r.Marks))
	return func(library *abi.Library, request abi.Request) error {
		return options.withProject(library, addFiles, func(project abi.Project) error {
			return library.RequestSetFiles(request, project)
		})
	}, nil
}

// open gives the library all of the request but its values.
func (r *Request) open(ctx context.Context, library *abi.Library, files requestFiles) (openRequest, error) {
	request := openRequest{handle: library.RequestNew()}
	err := r.applyTo(library, request.handle)
	if err == nil && files != nil {
		err = files(library, request.handle)
	}
	if err != nil {
		freeRequest(library, request)
		return openRequest{}, err
	}
	if ctx.Done() != nil {
		request.unwatch = library.RequestWatch(ctx, request.handle)
	}
	return request, nil
}

// forBatch gives a function for [abi.NewResident], which opens the request with its values.
func (r Request) forBatch(ctx context.Context, files requestFiles) func(*abi.Library) (openRequest, error) {
	r.Values = slices.Clone(r.Values)
	return func(library *abi.Library) (openRequest, error) {
		values := library.ValuesNew()
		defer library.ValuesFree(values)
		if err := addValues(library, values, r.Values); err != nil {
			return openRequest{}, err
		}
		request, err := r.open(ctx, library, files)
		if err != nil {
			return openRequest{}, err
		}
		// It fails only for values that were refused.
		return request, library.RequestSetValues(request.handle, values)
	}
}

func freeRequest(library *abi.Library, request openRequest) {
	if request.unwatch != nil {
		request.unwatch()
	}
	library.RequestFree(request.handle)
}

func (r *Request) applyTo(library *abi.Library, handle abi.Request) error {
	timeout := r.Timeout
	if timeout < 0 {
		timeout = time.Nanosecond
	}
	for setting, value := range [...]uint64{
		abi.SettingTask:             uint64(r.Task),
		abi.SettingFormat:           uint64(r.Format),
		abi.SettingSkipValidation:   number(r.SkipValidation),
		abi.SettingWarningsAsErrors: number(r.WarningsAsErrors),
		abi.SettingMaxSteps:         r.MaxSteps,
		abi.SettingMaxMemory:        r.MaxMemory,
		abi.SettingTimeoutNS:        uint64(timeout),
		abi.SettingShowValues:       number(r.ShowValues),
		abi.SettingListUnused:       number(r.ListUnused),
		abi.SettingProfile:          number(r.Profile),
	} {
		if value == 0 {
			continue
		}
		if err := library.RequestSet(handle, abi.Setting(setting), value); err != nil {
			return err
		}
	}
	if query := r.Explain; query != nil {
		return library.RequestSetExplain(handle, query.Path, query.Kind, query.Name, query.OfDataValues)
	}
	return nil
}

func number(on bool) uint64 {
	if on {
		return 1
	}
	return 0
}
