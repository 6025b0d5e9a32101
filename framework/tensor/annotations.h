/* What a file says about a tensor beside its dtype and shape. */
#ifndef FRAMEWORK_TENSOR_ANNOTATIONS_H
#define FRAMEWORK_TENSOR_ANNOTATIONS_H

#include "framework/tensor/shape.h"

#include <float.h>

enum { MOST_FILLS = 8 };

/* The fill value that stands for an empty cell of a table. */
#define EMPTY_CELL (-DBL_MAX)

/* Its values in the tensor's own dtype, exactly. They mark places without data. */
struct fills {
    size_t count;
    double values[MOST_FILLS];
};

/* How coarsely the values were written down. All zero if they are as they were computed. */
struct resolution {
    double step;   /* the unit of the last decimal place, or of a packed integer */
    int digits;    /* significant ones; 0 unless the values were printed as text */
    bool is_whole; /* all were printed as integers, and so are exact */
};

struct annotations {
    const char *dimensions[PARITY_MAX_DIMS]; /* NULL for one without a name */
    bool is_time[PARITY_MAX_DIMS];           /* at most one is */
    struct fills fills;
    struct resolution resolution;
    bool is_text; /* its elements are hashes, which are equal or not, but never near */
};

bool fills_contain(const struct fills *fills, double value);
bool fills_equal(const struct fills *a, const struct fills *b);

/* Whether it is that of a dimension or a column which counts time: "time", "Step", "iter". */
bool name_is_of_time(const char *name);

/* What holds for the values of both together. */
struct resolution resolution_coarser(struct resolution a, struct resolution b);

/* How far apart two values of this magnitude can be, and still be written down alike. */
double resolution_at(const struct resolution *resolution, double magnitude);

#endif
