// Derived programs, the files of a request, and where files and values come from.

#include "check.h"

static void derived_programs(void) {
  ytt_program *base = compile(project_of("a.yml", "a: 1", "b.yml", "b: 1", NULL)), *added, *replaced, *broken;
  ytt_project *more = project_of("a.yml", "a: 2", NULL), *faulty = project_of("c.yml", "c: #@ +", NULL);
  OK(ytt_program_with_files(base, more, &added, NULL));
  OK(ytt_program_with_replacements(base, more, &replaced, NULL));
  CHECK(ytt_program_with_files(base, faulty, &broken, NULL) == YTT_ERROR_SYNTAX && !broken);
  CHECK(renders(base, NULL, NULL, "a: 1\n---\nb: 1\n"));
  ytt_program_free(base);
  ytt_project_free(more);
  ytt_project_free(faulty);
  CHECK(renders(added, NULL, NULL, "a: 1\n---\nb: 1\n---\na: 2\n"));
  CHECK(renders(replaced, NULL, NULL, "a: 2\n---\nb: 1\n"));
  ytt_program_free(added);
  ytt_program_free(replaced);
}

static void bound_values(void) {
  ytt_program *base = compile(project_of("a.yml", LOAD_DATA "--- #@ data.values", NULL)), *bound;
  ytt_values *shared = values_of(YTT_FORM_YAML, "shared.yml", "a: 1\nb: 1"), *own = values_of(YTT_FORM_KEY_YAML, "b", "2");
  OK(ytt_program_with_values(base, shared, &bound, NULL));
  ytt_values_free(shared);
  CHECK(renders(base, NULL, own, "b: 2\n"));
  ytt_program_free(base);
  // Enough for the program to make its base render.
  for (int i = 0; i < 10; i++) {
    CHECK(renders(bound, NULL, own, "a: 1\nb: 2\n"));
    CHECK(renders(bound, NULL, NULL, "a: 1\nb: 1\n"));
  }
  ytt_values_free(own);
  ytt_program_free(bound);
}

static void files_of_a_request(void) {
  ytt_program *program = compile(project_of("a.yml", "a: 1", NULL));
  ytt_project *files = project_of("./resource", "b: 2 #@ 3", NULL);
  OK(ytt_project_add_mark(files, ytt_str("resource:type=yaml-plain"), NULL));
  OK(ytt_project_add_mark(files, ytt_str("resource:for-output=true"), NULL));
  ytt_request *request = ytt_request_new();
  OK(ytt_request_set_files(request, files, NULL));
  ytt_project_free(files);
  CHECK(renders(program, request, NULL, "a: 1\n---\nb: 2\n"));
  OK(ytt_request_set_files(request, NULL, NULL));
  CHECK(renders(program, request, NULL, "a: 1\n"));

  files = project_of("../up.yml", "", NULL);
  OK(ytt_request_set_files(request, files, NULL));
  CHECK(status_of(program, request, NULL) == YTT_ERROR_INPUT);
  ytt_project_free(files);
  ytt_request_free(request);
  ytt_program_free(program);
}

static void a_file_that_nothing_uses(void) {
  ytt_project *project = ytt_project_new();
  OK(ytt_project_add_file_from(project, ytt_str("README.md"), ytt_str(""), ytt_str(""), true, NULL));
  OK(ytt_project_add_file_from(project, ytt_str("app.json"), ytt_str(""), ytt_str("deploy/app.json"), false, NULL));
  ytt_program *program = compile(project);
  ytt_output *output;
  ytt_report *report;
  OK(ytt_program_render(program, NULL, NULL, &output, &report));
  CHECK(ytt_diagnostic_count(report) == 1 && contains(ytt_diagnostic_message(report, 0), "deploy/app.json was given"));
  CHECK(!contains(ytt_report_text(report), "--file-mark"));
  ytt_report_free(report);
  ytt_output_free(output);
  ytt_program_free(program);
}

static void values_from_paths_and_variables(void) {
  ytt_program *program = compile(project_of("a.yml", LOAD_DATA "--- #@ data.values", NULL));
  ytt_values *values = ytt_values_new();
  OK(ytt_values_add_path(values, YTT_FORM_YAML, ytt_str(""), ytt_str("config"), NULL));
  OK(ytt_values_add_path(values, YTT_FORM_KEY_STRING, ytt_str("text"), ytt_str("config/a.yml"), NULL));
  const char *variables[] = {"APP_db__port=5=4", "APPLE=1", "no sign"};
  for (int i = 0; i < 3; i++) {
    OK(ytt_values_add_variable(values, YTT_FORM_KEY_STRING, ytt_str("APP"), ytt_str(variables[i]), NULL));
  }
  CHECK(renders(program, NULL, values, "a: 1\nb: 2\ntext: |\n  a: 1\ndb:\n  port: 5=4\n"));
  CHECK(ytt_values_add_path(values, YTT_FORM_YAML, ytt_str(""), ytt_str("linked/a.yml"), NULL) == YTT_ERROR_INPUT);
  CHECK(status_of(program, NULL, values) == YTT_ERROR_INPUT);
  ytt_values_free(values);
  ytt_program_free(program);
}

void test_sharing(void) {
  derived_programs();
  bound_values();
  files_of_a_request();
  a_file_that_nothing_uses();
  values_from_paths_and_variables();
}
