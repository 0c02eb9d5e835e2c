// gnuplot runs without a shell and without its start-up files, and never sees a path. Its three streams are sockets
// and not files, because it would not tell if a full disk had cut its picture short.
#include "analysis/plot/gnuplot.h"

#include "analysis/plot/script.h"
#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAM_COUNT = 3, READ_BYTES = 65536 };

typedef VECTOR(char) Received;

typedef struct {
  Arena *arena;
  pid_t process;
  struct pollfd streams[STREAM_COUNT]; // our ends, by gnuplot's descriptors; -1 once they are closed
  const char *unsent;                  // of the script
  size_t unsent_size;
  Received picture;
  Received messages;
} Gnuplot;

static void close_stream(struct pollfd *stream) {
  if (stream->fd >= 0) close(stream->fd);
  stream->fd = -1;
}

// Gives 0, or the number of the error.
static int start(Gnuplot *gnuplot) {
  char *words[] = {"gnuplot", "--default-settings", NULL};
  int theirs[STREAM_COUNT], fault = 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < STREAM_COUNT; i++) {
    int ends[2] = {-1, -1};
    if (!fault && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) fault = errno;
    if (!fault) fault = posix_spawn_file_actions_adddup2(&actions, ends[1], i);
    gnuplot->streams[i] = (struct pollfd){.fd = ends[0], .events = i == STDIN_FILENO ? POLLOUT : POLLIN};
    theirs[i] = ends[1];
  }
  if (!fault) fault = posix_spawnp(&gnuplot->process, words[0], &actions, NULL, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  for (int i = 0; i < STREAM_COUNT; i++)
    if (theirs[i] >= 0) close(theirs[i]);
  return fault;
}

static bool may_retry(void) { return errno == EAGAIN || errno == EINTR; }

static void send_script(Gnuplot *gnuplot, struct pollfd *stream) {
  ssize_t sent = send(stream->fd, gnuplot->unsent, gnuplot->unsent_size, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent > 0) {
    gnuplot->unsent += sent;
    gnuplot->unsent_size -= (size_t)sent;
  }
  if (!gnuplot->unsent_size || (sent < 0 && !may_retry())) close_stream(stream);
}

static void receive(Arena *arena, struct pollfd *stream, Received *received) {
  ssize_t size = recv(stream->fd, VECTOR_ROOM(arena, *received, READ_BYTES), READ_BYTES, MSG_DONTWAIT);
  if (size > 0)
    received->count += (size_t)size;
  else if (!size || !may_retry())
    close_stream(stream);
}

// Serves all three streams at once, so that neither side can wait for the other. Gives 0, or the number of the error.
static int converse(Gnuplot *gnuplot) {
  struct pollfd *streams = gnuplot->streams;
  while (streams[STDOUT_FILENO].fd >= 0 || streams[STDERR_FILENO].fd >= 0) {
    if (poll(streams, STREAM_COUNT, -1) < 0 && !may_retry()) return errno;
    if (streams[STDIN_FILENO].revents) send_script(gnuplot, &streams[STDIN_FILENO]);
    if (streams[STDOUT_FILENO].revents) receive(gnuplot->arena, &streams[STDOUT_FILENO], &gnuplot->picture);
    if (streams[STDERR_FILENO].revents) receive(gnuplot->arena, &streams[STDERR_FILENO], &gnuplot->messages);
  }
  return 0;
}

// Quotes the last line of its messages.
static bool explain_failure(Received messages, Error *error) {
  while (messages.count && (unsigned char)messages.items[messages.count - 1] <= ' ') messages.count--;
  size_t start = messages.count;
  while (start && messages.items[start - 1] != '\n') start--;
  return error_set(
      error, "gnuplot failed%s%.*s; warpfarm needs version 5 or later, and its cairo terminals for PNG and PDF",
      messages.count ? ": " : "", (int)(messages.count - start), messages.count ? messages.items + start : "");
}

static bool run(Gnuplot *gnuplot, Error *error) {
  int start_fault = start(gnuplot), fault = start_fault ? start_fault : converse(gnuplot), status = 1;
  for (int i = 0; i < STREAM_COUNT; i++) close_stream(&gnuplot->streams[i]);
  while (!start_fault && waitpid(gnuplot->process, &status, 0) < 0 && errno == EINTR) continue;
  if (start_fault == ENOENT)
    return error_set(
        error, "plots need gnuplot, which is not on PATH; install it (Debian: gnuplot-nox, conda-forge: gnuplot)");
  if (fault) return error_set(error, "cannot start gnuplot: %s", strerror(fault));
  return (!status && gnuplot->picture.count) || explain_failure(gnuplot->messages, error);
}

// gnuplot's SVG has the layout's pixels in its viewBox, so the root element can give it any size on paper.
static Drawing size_svg(Arena *arena, Drawing svg, const Layout *layout) {
  const char *start = strstr(svg.bytes, " width="), *end = start ? strstr(start, "viewBox=") : NULL;
  if (!end) return svg;
  double points = layout->font_points / LAYOUT_FONT;
  const char *sized = arena_printf(arena, "%.*s width=\"%.2fpt\" height=\"%.2fpt\" %s", (int)(start - svg.bytes),
                                   svg.bytes, points * layout->width, points * layout->height, end);
  return (Drawing){sized, strlen(sized)};
}

bool gnuplot_draw(Arena *arena, const Chart *chart, Canvas canvas, Drawing *drawing, Error *error) {
  char *script = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&script, &size);
  if (!out) arena_fail(arena);
  Layout layout = canvas.format == PICTURE_TEXT ? (Layout){0} : layout_make(arena, chart, canvas);
  script_write(&(Script){arena, chart, canvas, layout, out});
  bool is_written = !ferror(out);
  if (fclose(out) || !is_written) arena_fail(arena);
  Gnuplot gnuplot = {.arena = arena, .unsent = script, .unsent_size = size};
  bool ok = run(&gnuplot, error);
  free(script);
  *VECTOR_ROOM(arena, gnuplot.picture, 1) = '\0';
  *drawing = (Drawing){gnuplot.picture.items, gnuplot.picture.count};
  if (canvas.format == PICTURE_SVG && (canvas.width_inches > 0 || canvas.font_points > 0))
    *drawing = size_svg(arena, *drawing, &layout);
  return ok;
}
