// Sharing a program, cancelling, and batches.

#include "check.h"

#include <time.h>

enum { THREADS = 4, JOBS = 40, MALFORMED_JOB = 7 };

typedef struct {
  char text[32];
} line;

static line numbered(const char *prefix, int number) {
  line result;
  snprintf(result.text, sizeof result.text, "%s%d\n", prefix, number);
  return result;
}

static void *render_many(void *program) {
  for (int n = 1; n <= JOBS; n++) {
    ytt_values *values = values_of(YTT_FORM_KEY_YAML, "n", numbered("", n).text);
    CHECK(renders((const ytt_program *)program, NULL, values, numbered("echo: ", n).text));
    ytt_values_free(values);
  }
  return NULL;
}

static void sharing(ytt_program *program) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, render_many, program) == 0);
  for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

typedef struct {
  int given, delivered, stop_after;
} progress;

static bool next_job(void *context, ytt_values *values) {
  int n = ++((progress *)context)->given;
  ytt_values_add(values, n == MALFORMED_JOB ? YTT_FORM_JSON : YTT_FORM_KEY_YAML, ytt_str("n"),
                 ytt_str(numbered("", n).text), NULL);
  return n <= JOBS;
}

static bool deliver(void *context, ytt_status status, const ytt_output *output, const ytt_report *report) {
  progress *so_far = (progress *)context;
  int n = ++so_far->delivered;
  if (n == MALFORMED_JOB) {
    CHECK(status == YTT_ERROR_INPUT && !output && contains(ytt_report_text(report), "JSON object"));
  } else {
    CHECK(status == YTT_OK && !report && equals(ytt_output_stream(output), numbered("echo: ", n).text));
  }
  return n != so_far->stop_after;
}

static void batches(const ytt_program *program) {
  progress whole = {0, 0, 0}, stopped = {0, 0, 3};
  OK(ytt_program_batch(program, NULL, NULL, THREADS, next_job, deliver, &whole, NULL));
  OK(ytt_program_batch(program, NULL, NULL, 0, next_job, deliver, &stopped, NULL));
  CHECK(whole.delivered == JOBS && stopped.delivered == 3);
}

static void *cancel_soon(void *cancel) {
  struct timespec pause = {0, 20 * 1000 * 1000};
  nanosleep(&pause, NULL);
  ytt_cancel_trigger((const ytt_cancel *)cancel);
  ytt_cancel_free((ytt_cancel *)cancel);
  return NULL;
}

static void cancelling(const ytt_program *program, bool is_batch) {
  ytt_request *request = request_of(YTT_SETTING_MAX_STEPS, UINT64_MAX);
  ytt_values *endless = values_of(YTT_FORM_KEY_YAML, "n", "0");
  ytt_cancel *cancel = ytt_cancel_new();
  OK(ytt_request_set_cancel(request, cancel, NULL));
  pthread_t thread;
  progress none = {0, 0, 0};
  CHECK(pthread_create(&thread, NULL, cancel_soon, cancel) == 0);
  ytt_status status = is_batch ? ytt_program_batch(program, request, endless, 2, next_job, deliver, &none, NULL)
                               : status_of(program, request, endless);
  CHECK(status == YTT_ERROR_CANCELLED && none.delivered == 0 && pthread_join(thread, NULL) == 0);
  ytt_values_free(endless);
  ytt_request_free(request);
}

void test_threads(void) {
  ytt_program *program = compile(project_of("a.yml", ECHO_OR_SPIN, NULL));
  cancelling(program, false);
  cancelling(program, true);
  sharing(program);
  batches(program);
  ytt_program_free(program);
}
