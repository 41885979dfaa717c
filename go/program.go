package ytt

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"ytt.local/ytt/internal/abi"
)

// A Program is a compiled project. It is safe for concurrent use, [Program.Close] included.
type Program struct {
	compiled *abi.Resident[abi.Program]
	options  Options

	mutex  sync.Mutex
	users  int
	closed bool
}

// Compile reads the sources, and reports what is wrong with their templates. The order of the sources is that of
// output, overlays and data values. Later changes to them do not reach the program.
func Compile(options Options, sources ...Source) (*Program, error) {
	return newProgram(options.clone(), sources, (*abi.Library).ProgramCompile)
}

// WithFiles derives a program that has this one's files and options, and then the sources. It shares all that this one
// has compiled, so it costs only the new files. Either program can be closed first.
func (p *Program) WithFiles(sources ...Source) (*Program, error) {
	return p.derive(sources, (*abi.Library).ProgramWithFiles)
}

// WithReplacements is as [Program.WithFiles], but a file whose path this program has takes the place of that file.
func (p *Program) WithReplacements(sources ...Source) (*Program, error) {
	return p.derive(sources, (*abi.Library).ProgramWithReplacements)
}

// WithValues derives a program that applies the values in every render, after any that this one has and before those of
// the request. Bind what many renders have in common: each then costs only what its own values change. Values on disk
// are read now, but none are parsed or checked before a render. Either program can be closed first.
func (p *Program) WithValues(list ...Values) (*Program, error) {
	if err := p.acquire(); err != nil {
		return nil, err
	}
	defer p.release()
	compiled, list := p.compiled, slices.Clone(list)
	return buildProgram(p.options, func(library *abi.Library) (abi.Program, error) {
		base, err := compiled.In(library)
		if err != nil {
			return base, err
		}
		values := library.ValuesNew()
		defer library.ValuesFree(values)
		if err := addValues(library, values, list); err != nil {
			return base, err
		}
		return library.ProgramWithValues(base, values)
	})
}

func (p *Program) derive(sources []Source, derive func(*abi.Library, abi.Program, abi.Project) (abi.Program, error)) (*Program, error) {
	if err := p.acquire(); err != nil {
		return nil, err
	}
	defer p.release()
	compiled := p.compiled
	return newProgram(p.options.forMoreFiles(nil), sources, func(library *abi.Library, project abi.Project) (abi.Program, error) {
		base, err := compiled.In(library)
		if err != nil {
			return base, err
		}
		return derive(library, base, project)
	})
}

// newProgram calls compile as [abi.NewResident] calls its build, with a project of the sources.
func newProgram(options Options, sources []Source, compile func(*abi.Library, abi.Project) (abi.Program, error)) (*Program, error) {
	addFiles, err := readSources(sources)
	if err != nil {
		return nil, err
	}
	return buildProgram(options, func(library *abi.Library) (program abi.Program, err error) {
		err = options.withProject(library, addFiles, func(project abi.Project) error {
			program, err = compile(library, project)
			return err
		})
		return program, err
	})
}

func buildProgram(options Options, build func(*abi.Library) (abi.Program, error)) (*Program, error) {
	compiled, err := abi.NewResident(build, (*abi.Library).ProgramFree)
	if err != nil {
		return nil, publicError(context.Background(), err)
	}
	program := &Program{compiled: compiled, options: options}
	runtime.SetFinalizer(program, (*Program).Close)
	return program, nil
}

// Render renders YAML with these values on top of the project's own.
func (p *Program) Render(ctx context.Context, values ...Values) (*Output, error) {
	return p.Do(ctx, Request{Values: values})
}

// Do does what the request asks. If ctx ends first, the error wraps ctx.Err().
func (p *Program) Do(ctx context.Context, request Request) (output *Output, err error) {
	files, err := request.readFiles(&p.options)
	if err != nil {
		return nil, err
	}
	err = p.use(ctx, func(library *abi.Library, program abi.Program) error {
		opened, err := request.open(ctx, library, files)
		if err != nil {
			return err
		}
		defer freeRequest(library, opened)
		output, err = render(library, program, opened.handle, request.Values, request.Buffer)
		return err
	})
	return output, err
}

func render(library *abi.Library, program abi.Program, request abi.Request, list []Values, buffer []byte) (*Output, error) {
	var values abi.Values
	if len(list) > 0 {
		values = library.ValuesNew()
		defer library.ValuesFree(values)
		if err := addValues(library, values, list); err != nil {
			return nil, err
		}
	}
	output, notes, err := library.ProgramRender(program, request, values)
	if err != nil {
		return nil, err
	}
	defer library.OutputFree(output)
	return copyOutput(library.OutputContents(output), notes, buffer), nil
}

// Paths lists the files outside private libraries, after marks.
func (p *Program) Paths() (paths []string, err error) {
	err = p.use(context.Background(), func(library *abi.Library, program abi.Program) error {
		paths = make([]string, library.ProgramPathCount(program))
		for i := range paths {
			paths[i] = string(library.ProgramPath(program, i))
		}
		return nil
	})
	return paths, err
}

// Close makes later calls fail with [ErrClosed]. It does not wait: renders under way finish as usual, and the last of
// them frees the program. It may be called again, and always returns nil.
func (p *Program) Close() error {
	if p.acquire() == nil {
		p.mutex.Lock()
		p.closed = true
		p.mutex.Unlock()
		p.release()
	}
	return nil
}

// use keeps the program open while work runs.
func (p *Program) use(ctx context.Context, work func(*abi.Library, abi.Program) error) error {
	if err := p.begin(ctx); err != nil {
		return err
	}
	defer p.release()
	return publicError(ctx, p.compiled.Use(ctx, work))
}

// begin is acquire for work that has a context.
func (p *Program) begin(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return newError(KindCancelled, err)
	}
	return p.acquire()
}

func (p *Program) acquire() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return ErrClosed
	}
	p.users++
	return nil
}

func (p *Program) release() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.users--; p.closed && p.users == 0 {
		runtime.SetFinalizer(p, nil)
		p.compiled.Free()
		p.compiled = nil
	}
}
