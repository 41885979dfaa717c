// The deepest inputs, and deeper ones, on the small stack of main.c.

#include "check.h"

enum { MAX_DEPTH = 1000, MAX_CALLS = 100000, FAR_TOO_DEEP = 20000 };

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

// `most` pairs of `open` and `close` are allowed, and no more.
static void nests(use take, size_t most, const char *head, const char *open, const char *middle, const char *close) {
  const size_t depths[] = {most, most + 1, FAR_TOO_DEEP};
  for (size_t i = 0; i < 3; i++) {
    char *text = nested(head, open, middle, close, depths[i]);
    ytt_status status = take(text);
    if (status != (i == 0 ? YTT_OK : YTT_ERROR_LIMIT)) {
      fprintf(stderr, "%s%s%s%s gave %u at depth %zu\n", head, open, middle, close, status, depths[i]);
      exit(1);
    }
    free(text);
  }
}

// `code` may run with `most` as `n`, and no more.
static void counts(int most, const char *code) {
  for (int n = most; n <= most + 1; n++) {
    char text[256];
    snprintf(text, sizeof text, "#@ n = %d\n%s", n, code);
    CHECK(as_template(text) == (n == most ? YTT_OK : YTT_ERROR_LIMIT));
  }
}

// Finds the least amount with which `text` renders. Every smaller amount that it tries must be refused as a limit.
static uint64_t least_needed(ytt_setting setting, const char *text) {
  uint64_t refused = 0, enough = 1 << 22;
  while (refused + 1 < enough) {
    uint64_t amount = (refused + enough) / 2;
    ytt_program *program = compile(project_of("a.yml", text, NULL));
    ytt_request *request = request_of(setting, amount);
    ytt_status status = status_of(program, request, NULL);
    CHECK(status == YTT_OK || status == YTT_ERROR_LIMIT);
    *(status == YTT_OK ? &enough : &refused) = amount;
    ytt_request_free(request);
    ytt_program_free(program);
  }
  return enough;
}

void test_depth(void) {
  nests(as_template, MAX_DEPTH, "", "- ", "a", "");
  nests(as_template, MAX_DEPTH, "", "{a: ", "1", "}");
  nests(as_template, MAX_DEPTH, "#@data/values-schema\n---\n", "{a: ", "1", "}");
  nests(as_template, MAX_DEPTH, "--- #@ ", "[", "1", "]");
  nests(as_json, MAX_DEPTH, "", "{\"a\":", "1", "}");
  nests(as_key, MAX_DEPTH - 1, "", "a.", "a", "");
  nests(as_path, MAX_DEPTH, "", "d/", "a.yml", "");
  nests(as_layout, MAX_DEPTH, "", "- ", "a", "");
  counts(MAX_DEPTH, "#@ x = 1\n#@ for _ in range(n): x = [x]\n--- #@ x");
  counts(MAX_DEPTH, "#@ def f(n): return n == 0 or sorted([n - 1], key=f)\na: #@ f(n)");
  counts(MAX_CALLS, "#@ def f(n): return n == 1 or f(n - 1)\na: #@ f(n)");
  // An alias here stands for 65,536 bytes, and the file may expand to 16 MiB plus 100 times its size.
  char *anchor = nested("#@ def unused():\n- &a ", "x", "\n", "", 65536 - 1);
  for (size_t count = 358; count <= 359; count++) {
    char *text = nested(anchor, "- *a\n", "#@ end\n", "", count);
    CHECK(as_template(text) == (count == 358 ? YTT_OK : YTT_ERROR_LIMIT));
    free(text);
  }
  free(anchor);

  uint64_t steps = least_needed(YTT_SETTING_MAX_STEPS, "#@ for i in range(100): x = i");
  CHECK(least_needed(YTT_SETTING_MAX_STEPS, "#@ for i in range(101): x = i") == steps + 1);
  uint64_t bytes = least_needed(YTT_SETTING_MAX_MEMORY, "#@ x = ''.join(['x' * 1000] * 300)");
  CHECK(bytes > 300000 && bytes < 400000);

  ytt_output *output;
  CHECK(ytt_render_path(ytt_str("deep"), ytt_str(""), &output, NULL) == YTT_ERROR_LIMIT);
}
