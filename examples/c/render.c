// Compiles the project at a path once, and renders it for each KEY=VALUE that follows.
//
//   cc render.c $(pkg-config --cflags --libs ytt) -o render
//   ./render ../storefront/config domain=a.example.com domain=b.example.com

#include <stdio.h>
#include <string.h>
#include <ytt.h>

static void put(ytt_bytes bytes, FILE *file) { fwrite(bytes.data, 1, bytes.len, file); }

// Shows and frees a report, which may be NULL.
static void show(ytt_report *report) {
  put(ytt_report_printed(report), stderr);
  put(ytt_report_text(report), stderr);
  ytt_report_free(report);
}

// Returns NULL on failure.
static ytt_program *compile(const char *path) {
  ytt_project *project = ytt_project_new();
  ytt_program *program = NULL;
  ytt_report *report;
  if (ytt_project_add_path(project, ytt_str(path), &report) == YTT_OK) {
    ytt_program_compile(project, &program, &report);
  }
  show(report);
  ytt_project_free(project);
  return program;
}

static bool render(const ytt_program *program, const char *assignment) {
  const char *equals = strchr(assignment, '=');
  if (!equals) {
    fputs("expected KEY=VALUE\n", stderr);
    return false;
  }
  ytt_bytes key = {assignment, (size_t)(equals - assignment)};
  ytt_values *values = ytt_values_new();
  // If this fails, the render says why.
  ytt_values_add(values, YTT_FORM_KEY_STRING, key, ytt_str(equals + 1), NULL);

  ytt_output *output;
  ytt_report *report;
  ytt_status status = ytt_program_render(program, NULL, values, &output, &report);
  if (status == YTT_OK) {
    puts("---");
    put(ytt_output_stream(output), stdout);
  }
  show(report);
  ytt_output_free(output);
  ytt_values_free(values);
  return status == YTT_OK;
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fputs("usage: render PATH KEY=VALUE...\n", stderr);
    return 2;
  }
  ytt_program *program = compile(argv[1]);
  bool is_fine = program != NULL;
  for (int i = 2; is_fine && i < argc; i++) is_fine = render(program, argv[i]);
  ytt_program_free(program);
  return is_fine ? 0 : 1;
}
