#include "analysis/report/html.h"

#include "analysis/table/prose.h"
#include "sim/base/bits.h"
#include <stdlib.h>
#include <string.h>

enum { CELL_CHARACTERS = 100 };

static void put_byte(char byte, FILE *out) {
  switch (byte) {
  case '<': fputs("&lt;", out); break;
  case '>': fputs("&gt;", out); break;
  case '&': fputs("&amp;", out); break;
  case '"': fputs("&quot;", out); break;
  case '\'': fputs("&#39;", out); break;
  default: fputc(byte, out);
  }
}

static void put_label(Html html, const char *text, size_t limit) {
  for (text = prose_label(html.arena, text, limit); *text; text++) put_byte(*text, html.out);
}

void html_text(Html html, const char *before, const char *text, const char *after) {
  fputs(before, html.out);
  for (char *rest = arena_printf(html.arena, "%s", text); rest;) {
    put_label(html, strsep(&rest, "\n"), SIZE_MAX);
    if (rest) fputc('\n', html.out);
  }
  fputs(after, html.out);
}

void html_line(Html html, const char *before, const char *text, const char *after) {
  fputs(before, html.out);
  put_label(html, text, HTML_LINE_CHARACTERS);
  fputs(after, html.out);
}

void html_cell(Html html, const Column *column, size_t row, int decimals) {
  char buffer[VALUE_TEXT_SIZE];
  Value value = column_get(column, row);
  fputs(column->kind == VALUE_WORD ? "<td>" : "<td class=\"n\">", html.out);
  if (value.kind != VALUE_MISSING) put_label(html, table_cell_text(column, row, decimals, buffer), CELL_CHARACTERS);
  fputs("</td>", html.out);
}

static void put_heading(Html html, const Column *column) {
  html_line(html, column->kind == VALUE_WORD ? "<th title=\"" : "<th class=\"n\" title=\"",
            column->description ? column->description : "", "\">");
  html_line(html, "", column->name, "</th>");
}

void html_table(Html html, const Table *table) {
  fputs("<div class=\"rows\"><table>\n<thead><tr>", html.out);
  int *decimals = arena_alloc(html.arena, table->column_count, sizeof *decimals);
  for (size_t i = 0; i < table->column_count; i++) {
    decimals[i] = table_decimals(&table->columns[i], table->row_count);
    put_heading(html, &table->columns[i]);
  }
  fputs("</tr></thead>\n<tbody>\n", html.out);
  for (size_t row = 0; row < min64(table->row_count, HTML_ROW_LIMIT); row++) {
    fputs("<tr>", html.out);
    for (size_t i = 0; i < table->column_count; i++) html_cell(html, &table->columns[i], row, decimals[i]);
    fputs("</tr>\n", html.out);
  }
  fputs("</tbody></table></div>\n", html.out);
}

// Without a '<', nothing in it can end the element.
void html_json(Html html, const char *id, json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(12));
  json_decref(value);
  if (!text) arena_fail(html.arena);
  fprintf(html.out, "<script type=\"application/json\" id=\"%s\">", id);
  for (const char *at = text; *at; at++)
    if (*at == '<')
      fputs("\\u003c", html.out);
    else
      fputc(*at, html.out);
  fputs("</script>\n", html.out);
  free(text);
}

// The length of what leads up to an id, or to a reference to one, at `text`; or 0.
static size_t id_lead(const char *text) {
  static const char *const LEADS[] = {" id=\"", " id='", "\tid=\"", "\tid='", "href=\"#", "href='#", "url(#"};
  for (size_t i = 0; i < LENGTH(LEADS); i++)
    if (!strncmp(text, LEADS[i], strlen(LEADS[i]))) return strlen(LEADS[i]);
  return 0;
}

// From the root element on. Every picture defines the same marks, and a page may use an id only once, so each id gets
// the picture's number in front.
void html_svg(Html html, const char *svg, size_t number) {
  bool is_in_tag = false;
  for (svg = strstr(svg, "<svg"); svg && *svg;) {
    is_in_tag = *svg == '<' || (is_in_tag && *svg != '>');
    size_t lead = is_in_tag ? id_lead(svg) : 0;
    if (lead)
      fprintf(html.out, "%.*sf%zu", (int)lead, svg, number);
    else
      fputc(*svg, html.out);
    svg += lead ? lead : 1;
  }
}
