/* The model of `calibrated`. Each run of the evidence shows how large a difference may be, and the
 * candidate may exceed the largest of them by a factor. That factor depends only on how much
 * averaging is behind the figure. Beyond these inner limits lie outer ones, which add what a few
 * runs can miss, and a pass between the two is weak. docs/calibrated.md gives the measurements. */
#ifndef FRAMEWORK_RULES_CALIBRATED_NOISE_H
#define FRAMEWORK_RULES_CALIBRATED_NOISE_H

#include "framework/measure/bands.h"
#include "framework/rules/evidence.h"

_Static_assert(EVIDENCE_MOST_RUNS + 2 <= (int)MOST_SUBJECTS, "the candidate and a step are too");

/* Fewer values have no scale of their own, and fewer tensors do not speak for a run. */
enum { FEWEST = 8 };

static const double USUAL_FALSE_ALARMS = 0.001;

/* From this share of the signal on, values are noise and little else. */
static const double MOSTLY_NOISE = 0.5;

/* The largest value of normal noise, over its level. */
static const double NORMAL_PEAK = 6;

/* In so few values, one may hold all of the noise, and a jump may come in no run but the next. */
static inline bool is_short_vector(const struct sheet *sheet)
{
    return !sheet->is_matrix && sheet->values < 1000;
}

struct factors {
    double run;    /* for what many tensors share */
    double tensor; /* for a tensor as a whole */
    double place;  /* for the scale of a run, and for a row, a column or an element of a matrix */
    double single; /* for one number, such as a loss or an element of a vector */
    double margin; /* the part of each that the user asked for */
};

struct factors factors_for(double false_alarms, double margin);

/* For one of so many rows, columns or elements. Chance has more room among more of them. */
double place_factor(const struct factors *factors, const struct sheet *sheet, uint64_t places);

/* The relative step of the results of long sums. */
double rounding_of_sums(parity_dtype dtype);

/* A reference shows one run's error. Two runs that err independently differ by sqrt(2) of it. */
double noise_weight(const struct evidence *evidence, size_t run);

/* For a norm whose largest term is this share of it. The factor goes from `tensor` to `single` as
 * the effective number of terms, which is 1 / share^2, falls to one. */
double norm_factor(const struct factors *factors, double share);

#endif
