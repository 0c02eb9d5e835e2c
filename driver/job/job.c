// What the readers of a job's file and of its flags have in common, and what others ask of a job.
#include "driver/job/job.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

const char *const sample_words[3] = {"none", "lhs", "random"};

const char *job_meta(const Job *job, const char *key) {
  const Node *node = job->meta ? document_find(job->meta, key) : NULL;
  return node ? node->text : NULL;
}

bool job_is_flagged(const Job *job, const char *name) {
  for (size_t i = 0; i < job->flagged.list.count; i++)
    if (!strcmp(job->flagged.list.items[i], name)) return true;
  return false;
}

const char *job_path(const Job *job, Mention path) {
  if (!path.place.folder || *path.text == '/') return path.text;
  return arena_printf(job->arena, "%s/%s", path.place.folder, path.text);
}

// As in "Doe, Jane/chip.yaml". The file's own name becomes the arch's, which a stored job lists, so it has no comma.
static bool is_one_path(const Job *job, Mention list) {
  const char *slash = strrchr(list.text, '/');
  return slash && !strchr(slash, ',') && !access(job_path(job, list), F_OK);
}

bool job_add_archs(Job *job, Mention list, Error *error) {
  bool whole = is_one_path(job, list);
  for (const char *start = list.text, *end;; start = end + 1) {
    start += strspn(start, " ");
    end = strchrnul(start, whole ? '\0' : ',');
    if (end == start) return error_in(error, list.place, "an arch's name is missing");
    *VECTOR_ADD(job->arena, job->archs, 1) =
        (Mention){arena_printf(job->arena, "%.*s", (int)(end - start), start), list.place};
    if (!*end) return true;
  }
}

const char *job_add_define(Job *job, const char *text) {
  words_add(job->arena, &job->defines, arena_printf(job->arena, "%.*s", (int)strcspn(text, "="), text));
  return strchr(text, '=') ? text : arena_printf(job->arena, "%s=1", text);
}

Setting *job_find_setting(const Job *job, const char *name) {
  for (size_t i = 0; i < job->settings.count; i++)
    if (!strcmp(job->settings.items[i].name.text, name)) return &job->settings.items[i];
  return NULL;
}

static bool is_name_letter(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

// `formula` may be NULL.
static bool has_name(const char *formula, const char *name) {
  for (const char *at = formula; at && *name && (at = strstr(at, name)); at++)
    if ((at == formula || !is_name_letter(at[-1])) && !is_name_letter(at[strlen(name)])) return true;
  return false;
}

bool job_mentions(const Job *job, const char *name) {
  for (size_t i = 0; i < job->settings.count; i++)
    if (has_name(job->settings.items[i].formula, name)) return true;
  for (size_t i = 0; i < job->overridden.count; i++)
    if (has_name(job->overridden.items[i].formula, name)) return true;
  return has_name(job->where.text, name);
}
