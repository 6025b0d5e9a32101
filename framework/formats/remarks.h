/* What reading a file could not take as it stands. None of it may go unsaid. */
#ifndef FRAMEWORK_FORMATS_REMARKS_H
#define FRAMEWORK_FORMATS_REMARKS_H

#include "framework/base/listing.h"
#include "framework/tensor/run.h"

/* The name of an array that its file leaves unnamed. */
#define UNNAMED "array"

enum { REMARKS_MOST_LISTED = 40 };

struct remarks {
    struct listing passed_over; /* objects that are not compared */
    struct listing by_place;    /* entries whose keys have no spelling */
    size_t values_left;         /* how many more numbers and settings are taken */
    bool has_more_values;       /* than that */
};

struct remarks remarks_start(void);

/* Adds them to the run's notes and frees them. If reading failed, pass NULL and get false. */
bool remarks_finish(struct remarks *remarks, struct run *run, parity_error *error);

/* A tensor that cannot be read is still there, so that nothing passes without it. */
bool add_unsupported(struct run *run, const char *name, const char *why, parity_error *error);

/* The name must be new, and the text must last as long as the run. */
bool setting_add(struct run *run, const char *name, const char *text, parity_error *error);

/* Copies the text, or its start and its hash if it is long. */
bool add_text_setting(struct run *run, const char *name, const struct text *text,
                      parity_error *error);

#endif
