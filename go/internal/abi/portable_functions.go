//go:build ytt_portable

package abi

// The functions of include/ytt.h, which documents them. libytt_functions.go has the same list.
//
// In WebAssembly a pointer, a size, a bool and a 32-bit number are all an int32. A ytt_bytes is passed by its address,
// and one that is returned is written to an address that comes before the arguments.

// The handles. The zero value of each is NULL.
type (
	Project = int32
	Program = int32
	Request = int32
	Values  = int32
	Output  = int32
)

func (l *Library) Version() []byte {
	l.module.Xytt_version(l.bytes)
	return l.view(l.bytes)
}

func (l *Library) ReferenceVersion() []byte {
	l.module.Xytt_reference_version(l.bytes)
	return l.view(l.bytes)
}

func (l *Library) ProjectNew() Project         { return l.module.Xytt_project_new() }
func (l *Library) ProjectFree(project Project) { l.module.Xytt_project_free(project) }

func (l *Library) ProjectAddFileFrom(project Project, path string, content []byte, origin string, isOptional bool) error {
	status := l.module.Xytt_project_add_file_from(project, l.lend(path), l.lendBytes(content), l.lend(origin), bit(isOptional), l.report)
	return l.check(Status(status))
}

func (l *Library) ProjectAddPath(project Project, path string) error {
	return l.check(Status(l.module.Xytt_project_add_path(project, l.lendPath(path), l.report)))
}

func (l *Library) ProjectAllowSymlinks(project Project, destination string) error {
	return l.check(Status(l.module.Xytt_project_allow_symlinks(project, l.lendPath(destination), l.report)))
}

func (l *Library) ProjectAddMark(project Project, mark string) error {
	return l.check(Status(l.module.Xytt_project_add_mark(project, l.lend(mark), l.report)))
}

func (l *Library) ProjectSet(project Project, option Option, on bool) error {
	return l.check(Status(l.module.Xytt_project_set(project, int32(option), bit(on), l.report)))
}

func (l *Library) ProgramCompile(project Project) (Program, error) {
	err := l.check(Status(l.module.Xytt_program_compile(project, l.handle, l.report)))
	return l.load(l.handle), err
}

func (l *Library) ProgramWithFiles(base Program, project Project) (Program, error) {
	err := l.check(Status(l.module.Xytt_program_with_files(base, project, l.handle, l.report)))
	return l.load(l.handle), err
}

func (l *Library) ProgramWithReplacements(base Program, project Project) (Program, error) {
	err := l.check(Status(l.module.Xytt_program_with_replacements(base, project, l.handle, l.report)))
	return l.load(l.handle), err
}

func (l *Library) ProgramWithValues(base Program, values Values) (Program, error) {
	err := l.check(Status(l.module.Xytt_program_with_values(base, values, l.handle, l.report)))
	return l.load(l.handle), err
}

func (l *Library) ProgramFree(program Program) { l.module.Xytt_program_free(program) }

func (l *Library) ProgramRender(program Program, request Request, values Values) (Output, Notes, error) {
	notes, err := l.notes(Status(l.module.Xytt_program_render(program, request, values, l.handle, l.report)))
	return l.load(l.handle), notes, err
}

func (l *Library) ProgramPathCount(program Program) int {
	return int(l.module.Xytt_program_path_count(program))
}

func (l *Library) ProgramPath(program Program, index int) []byte {
	l.module.Xytt_program_path(l.bytes, program, int32(index))
	return l.view(l.bytes)
}

func (l *Library) RequestNew() Request         { return l.module.Xytt_request_new() }
func (l *Library) RequestFree(request Request) { l.module.Xytt_request_free(request) }

func (l *Library) RequestSet(request Request, setting Setting, value uint64) error {
	return l.check(Status(l.module.Xytt_request_set(request, int32(setting), int64(value), l.report)))
}

func (l *Library) RequestSetExplain(request Request, path, kind, name string, ofDataValues bool) error {
	status := l.module.Xytt_request_set_explain(request, l.lend(path), l.lend(kind), l.lend(name), bit(ofDataValues), l.report)
	return l.check(Status(status))
}

func (l *Library) RequestSetValues(request Request, values Values) error {
	return l.check(Status(l.module.Xytt_request_set_values(request, values, l.report)))
}

func (l *Library) RequestSetFiles(request Request, project Project) error {
	return l.check(Status(l.module.Xytt_request_set_files(request, project, l.report)))
}

func (l *Library) ValuesNew() Values        { return l.module.Xytt_values_new() }
func (l *Library) ValuesFree(values Values) { l.module.Xytt_values_free(values) }

func (l *Library) ValuesAdd(values Values, form Form, name, content string) error {
	return l.check(Status(l.module.Xytt_values_add(values, int32(form), l.lend(name), l.lend(content), l.report)))
}

func (l *Library) ValuesAddPath(values Values, form Form, name, path string) error {
	return l.check(Status(l.module.Xytt_values_add_path(values, int32(form), l.lend(name), l.lendPath(path), l.report)))
}

func (l *Library) ValuesAddVariable(values Values, form Form, prefix, variable string) error {
	return l.check(Status(l.module.Xytt_values_add_variable(values, int32(form), l.lend(prefix), l.lend(variable), l.report)))
}

func (l *Library) OutputFree(output Output) { l.module.Xytt_output_free(output) }

func (l *Library) Format(name string, content []byte, strict bool) (Output, error) {
	err := l.check(Status(l.module.Xytt_format(l.lend(name), l.lendBytes(content), bit(strict), l.handle, l.report)))
	return l.load(l.handle), err
}

func (l *Library) reportFree(report int32) { l.module.Xytt_report_free(report) }

func (l *Library) reportText(report int32) []byte {
	l.module.Xytt_report_text(l.bytes, report)
	return l.view(l.bytes)
}

func (l *Library) reportJSON(report int32) []byte {
	l.module.Xytt_report_json(l.bytes, report)
	return l.view(l.bytes)
}

func (l *Library) reportProfile(report int32) []byte {
	l.module.Xytt_report_profile(l.bytes, report)
	return l.view(l.bytes)
}

func (l *Library) reportPrinted(report int32) []byte {
	l.module.Xytt_report_printed(l.bytes, report)
	return l.view(l.bytes)
}
