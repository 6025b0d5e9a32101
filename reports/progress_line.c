#include "reports/progress_line.h"

#include "framework/base/clock.h"
#include "reports/page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double FIRST_ON_TTY = 0.5, EVERY_ON_TTY = 0.1, EVERY_IN_LOG = 15;

/* A line that wraps cannot be redrawn. */
static size_t room_for_name(const struct progress_line *line)
{
    enum { DECORATION = 20, USUAL_COLUMNS = 80 };
    struct winsize size = {0};
    if (!line->in_place || ioctl(fileno(line->stream), TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return USUAL_COLUMNS - DECORATION;
    return size.ws_col > DECORATION ? (size_t)size.ws_col - DECORATION : 1;
}

static void draw(void *context, const char *what, uint64_t done, uint64_t total)
{
    struct progress_line *line = context;
    double now = clock_seconds();
    if (now < line->next_at)
        return;
    line->next_at = now + (line->in_place ? EVERY_ON_TTY : EVERY_IN_LOG);

    struct text name = {0};
    safe_append(&name, what, room_for_name(line));
    int percent = done >= total ? 100 : (int)(100 * (double)done / (double)total);
    (void)fprintf(line->stream, line->in_place ? "\r%3d%%  %s\033[K" : "%3d%%  %s\n", percent,
                  text_string(&name));
    (void)fflush(line->stream);
    line->visible = line->in_place;
    text_free(&name);
}

struct progress progress_line_start(struct progress_line *line, FILE *stream)
{
    bool in_place = isatty(fileno(stream)) && strcmp(or_else(getenv("TERM"), ""), "dumb") != 0;
    *line = (struct progress_line){
        .stream = stream,
        .next_at = clock_seconds() + (in_place ? FIRST_ON_TTY : EVERY_IN_LOG),
        .in_place = in_place,
    };
    return (struct progress){.report = draw, .context = line};
}

void progress_line_clear(struct progress_line *line)
{
    if (!line->visible)
        return;
    (void)fputs("\r\033[K", line->stream);
    (void)fflush(line->stream);
    line->visible = false;
}
