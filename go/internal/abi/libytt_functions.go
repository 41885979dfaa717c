//go:build !ytt_portable

package abi

// The functions of include/ytt.h, which documents them. portable_functions.go has the same list.

// #include <ytt.h>
import "C"

// The handles. The zero value of each is NULL.
type (
	Project = *C.ytt_project
	Program = *C.ytt_program
	Request = *C.ytt_request
	Values  = *C.ytt_values
	Output  = *C.ytt_output
)

func (l *Library) Version() []byte          { return view(C.ytt_version()) }
func (l *Library) ReferenceVersion() []byte { return view(C.ytt_reference_version()) }

func (l *Library) ProjectNew() Project         { return C.ytt_project_new() }
func (l *Library) ProjectFree(project Project) { C.ytt_project_free(project) }

func (l *Library) ProjectAddFileFrom(project Project, path string, content []byte, origin string, isOptional bool) error {
	status := C.ytt_project_add_file_from(project, lend(path), lendBytes(content), lend(origin), C.bool(isOptional), &l.report)
	return l.check(Status(status))
}

func (l *Library) ProjectAddPath(project Project, path string) error {
	return l.check(Status(C.ytt_project_add_path(project, lend(path), &l.report)))
}

func (l *Library) ProjectAllowSymlinks(project Project, destination string) error {
	return l.check(Status(C.ytt_project_allow_symlinks(project, lend(destination), &l.report)))
}

func (l *Library) ProjectAddMark(project Project, mark string) error {
	return l.check(Status(C.ytt_project_add_mark(project, lend(mark), &l.report)))
}

func (l *Library) ProjectSet(project Project, option Option, on bool) error {
	return l.check(Status(C.ytt_project_set(project, C.ytt_option(option), C.bool(on), &l.report)))
}

func (l *Library) ProgramCompile(project Project) (Program, error) {
	err := l.check(Status(C.ytt_program_compile(project, &l.program, &l.report)))
	return l.program, err
}

func (l *Library) ProgramWithFiles(base Program, project Project) (Program, error) {
	err := l.check(Status(C.ytt_program_with_files(base, project, &l.program, &l.report)))
	return l.program, err
}

func (l *Library) ProgramWithReplacements(base Program, project Project) (Program, error) {
	err := l.check(Status(C.ytt_program_with_replacements(base, project, &l.program, &l.report)))
	return l.program, err
}

func (l *Library) ProgramWithValues(base Program, values Values) (Program, error) {
	err := l.check(Status(C.ytt_program_with_values(base, values, &l.program, &l.report)))
	return l.program, err
}

func (l *Library) ProgramFree(program Program) { C.ytt_program_free(program) }

func (l *Library) ProgramRender(program Program, request Request, values Values) (Output, Notes, error) {
	notes, err := l.notes(Status(C.ytt_program_render(program, request, values, &l.output, &l.report)))
	return l.output, notes, err
}

func (l *Library) ProgramPathCount(program Program) int {
	return int(C.ytt_program_path_count(program))
}

func (l *Library) ProgramPath(program Program, index int) []byte {
	return view(C.ytt_program_path(program, C.size_t(index)))
}

func (l *Library) RequestNew() Request         { return C.ytt_request_new() }
func (l *Library) RequestFree(request Request) { C.ytt_request_free(request) }

func (l *Library) RequestSet(request Request, setting Setting, value uint64) error {
	return l.check(Status(C.ytt_request_set(request, C.ytt_setting(setting), C.uint64_t(value), &l.report)))
}

func (l *Library) RequestSetExplain(request Request, path, kind, name string, ofDataValues bool) error {
	status := C.ytt_request_set_explain(request, lend(path), lend(kind), lend(name), C.bool(ofDataValues), &l.report)
	return l.check(Status(status))
}

func (l *Library) RequestSetValues(request Request, values Values) error {
	return l.check(Status(C.ytt_request_set_values(request, values, &l.report)))
}

func (l *Library) RequestSetFiles(request Request, project Project) error {
	return l.check(Status(C.ytt_request_set_files(request, project, &l.report)))
}

func (l *Library) ValuesNew() Values        { return C.ytt_values_new() }
func (l *Library) ValuesFree(values Values) { C.ytt_values_free(values) }

func (l *Library) ValuesAdd(values Values, form Form, name, content string) error {
	return l.check(Status(C.ytt_values_add(values, C.ytt_form(form), lend(name), lend(content), &l.report)))
}

func (l *Library) ValuesAddPath(values Values, form Form, name, path string) error {
	return l.check(Status(C.ytt_values_add_path(values, C.ytt_form(form), lend(name), lend(path), &l.report)))
}

func (l *Library) ValuesAddVariable(values Values, form Form, prefix, variable string) error {
	return l.check(Status(C.ytt_values_add_variable(values, C.ytt_form(form), lend(prefix), lend(variable), &l.report)))
}

func (l *Library) OutputFree(output Output) { C.ytt_output_free(output) }

func (l *Library) Format(name string, content []byte, strict bool) (Output, error) {
	err := l.check(Status(C.ytt_format(lend(name), lendBytes(content), C.bool(strict), &l.output, &l.report)))
	return l.output, err
}

func (l *Library) reportFree(report *C.ytt_report)        { C.ytt_report_free(report) }
func (l *Library) reportText(report *C.ytt_report) []byte { return view(C.ytt_report_text(report)) }
func (l *Library) reportJSON(report *C.ytt_report) []byte { return view(C.ytt_report_json(report)) }
func (l *Library) reportPrinted(report *C.ytt_report) []byte {
	return view(C.ytt_report_printed(report))
}

func (l *Library) reportProfile(report *C.ytt_report) []byte {
	return view(C.ytt_report_profile(report))
}
