// The deepest inputs, and deeper ones, on the small stack of main.c.

#include "check.h"

enum { ALLOWED = 990, TOO_DEEP = 20000 };

// `head`, then `middle` inside `depth` pairs of `open` and `close`.
static char *nested(const char *head, const char *open, const char *middle, const char *close, size_t depth) {
  char *text = (char *)malloc(strlen(head) + strlen(middle) + depth * (strlen(open) + strlen(close)) + 1);
  char *end = stpcpy(text, head);
  for (size_t i = 0; i < depth; i++) end = stpcpy(end, open);
  end = stpcpy(end, middle);
  for (size_t i = 0; i < depth; i++) end = stpcpy(end, close);
  return text;
}

// One way to give a text to the library.
typedef ytt_status (*use)(const char *text);

static ytt_status as_file(const char *path, const char *content, const ytt_values *values) {
  ytt_project *project = project_of(path, content, NULL);
  ytt_program *program;
  ytt_status status = ytt_program_compile(project, &program, NULL);
  if (status == YTT_OK) {
    CHECK(ytt_program_path_count(program) == 1);
    status = status_of(program, NULL, values);
  }
  ytt_program_free(program);
  ytt_project_free(project);
  return status;
}

static ytt_status as_values(ytt_form form, const char *name, const char *content) {
  ytt_values *values = values_of(form, name, content);
  ytt_status status = as_file("a.yml", LOAD_DATA "--- #@ data.values", values);
  ytt_values_free(values);
  return status;
}

static ytt_status as_template(const char *text) { return as_file("a.yml", text, NULL); }
static ytt_status as_path(const char *text) { return as_file(text, "a: 1", NULL); }
static ytt_status as_json(const char *text) { return as_values(YTT_FORM_JSON, "job", text); }
static ytt_status as_key(const char *text) { return as_values(YTT_FORM_KEY_STRING, text, "x"); }

static ytt_status as_layout(const char *text) {
  ytt_output *output;
  ytt_status status = ytt_format(ytt_str("a.yml"), ytt_str(text), false, &output, NULL);
  ytt_output_free(output);
  return status;
}

static void nests(use take, const char *head, const char *open, const char *middle, const char *close) {
  char *allowed = nested(head, open, middle, close, ALLOWED), *too_deep = nested(head, open, middle, close, TOO_DEEP);
  ytt_status within = take(allowed), past = take(too_deep);
  if (within != YTT_OK || past != YTT_ERROR_LIMIT) {
    fprintf(stderr, "%s%s%s%s gave %u and %u\n", head, open, middle, close, within, past);
    exit(1);
  }
  free(allowed);
  free(too_deep);
}

void test_depth(void) {
  nests(as_template, "", "- ", "a", "");
  nests(as_template, "", "{a: ", "1", "}");
  nests(as_template, "#@data/values-schema\n---\n", "{a: ", "1", "}");
  nests(as_template, "a: #@ ", "[", "1", "]");
  nests(as_json, "", "{\"a\":", "1", "}");
  nests(as_key, "", "a.", "a", "");
  nests(as_path, "", "d/", "a.yml", "");
  nests(as_layout, "", "- ", "a", "");
  CHECK(as_file("a.yml", "#@ def f(x):\n#@   return sorted([x], key=f)\n#@ end\na: #@ f(1)", NULL) == YTT_ERROR_LIMIT);

  ytt_output *output;
  CHECK(ytt_render_path(ytt_str("deep"), ytt_str(""), &output, NULL) == YTT_ERROR_LIMIT);
}
