#include "driver/explain/json.h"

#include "analysis/value.h"
#include "sim/base/text.h"
#include "sim/metrics.h"
#include <inttypes.h>
#include <math.h>

void json_print_text(FILE *out, const char *text) {
  fputc('"', out);
  for (const unsigned char *at = (const unsigned char *)text; *at;) {
    size_t size = text_character_size((const char *)at);
    if (!size)
      fprintf(out, "\\\\x%02X", *at);
    else if (*at < ' ')
      fprintf(out, "\\u%04x", *at);
    else if (*at == '"' || *at == '\\')
      fprintf(out, "\\%c", *at);
    else
      fwrite(at, 1, size, out);
    at += size ? size : 1;
  }
  fputc('"', out);
}

static void print_value(FILE *out, Value value) {
  char buffer[VALUE_TEXT_SIZE];
  if (value.kind == VALUE_WORD)
    json_print_text(out, value.word);
  else
    fputs(isfinite(value_as_real(value)) ? value_text(value, buffer) : "null", out);
}

static void print_part(FILE *out, uint64_t launch, const Part *part) {
  fprintf(out, "\n    {\"application\": %" PRIu32 ", \"launch\": %" PRIu64 ", \"kernel\": ", part->application, launch);
  json_print_text(out, part->kernel);
  fprintf(out, ", \"cycles\": %" PRIu64 ", \"warp_instructions\": %" PRIu64 ", \"thread_instructions\": %" PRIu64 "}",
          part->cycles, part->warp_instructions, part->thread_instructions);
}

void json_print_outcome(FILE *out, const Subject *subject, const Outcome *outcome) {
  fputs("{\n  \"workload\": ", out);
  json_print_text(out, subject->application->name);
  fputs(",\n  \"arch\": ", out);
  json_print_text(out, subject->arch.name);
  for (size_t i = 0; i < metric_count; i++) {
    fprintf(out, ",\n  \"%s\": ", metrics[i].name);
    print_value(out, metric_value(&metrics[i], &subject->arch.machine, &outcome->result));
  }
  fputs(",\n  \"parts\": [", out);
  size_t count = outcome->result.status == STATUS_OK ? outcome->built.count : 0;
  for (size_t i = 0; i < count; i++)
    for (size_t launch = 0; launch < outcome->built.programs[i].count; launch++) {
      if (i || launch) fputc(',', out);
      print_part(out, application_launch(application_at(subject->application, i), launch),
                 &outcome_parts(outcome, i)[launch]);
    }
  fputs(count ? "\n  ]\n}\n" : "]\n}\n", out);
}
