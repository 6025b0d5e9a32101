/* Sums over some pairs, with d = c - b, and the line c = factor * b that fits them best. */
#ifndef FRAMEWORK_MEASURE_SCAN_ENERGY_H
#define FRAMEWORK_MEASURE_SCAN_ENERGY_H

#include <math.h>
#include <stddef.h>

#define MOST_SCALED 0x1p200

/* A finite value times a unit, cut off where its square would overflow. */
static inline double scaled_by(double value, double unit)
{
    value *= unit;
    return value > MOST_SCALED ? MOST_SCALED : value < -MOST_SCALED ? -MOST_SCALED : value;
}

struct energy {
    double bb, db, dd, cc;
    double count;
};

static inline struct energy energy_of(double b, double c)
{
    double d = c - b;
    return (struct energy){b * b, d * b, d * d, c * c, 1};
}

/* From the four sums in that order, `pitch` apart. */
static inline struct energy energy_from(const double *sums, size_t pitch, double count)
{
    return (struct energy){sums[0], sums[pitch], sums[2 * pitch], sums[3 * pitch], count};
}

static inline void energy_add(struct energy *sum, struct energy more)
{
    sum->bb += more.bb;
    sum->db += more.db;
    sum->dd += more.dd;
    sum->cc += more.cc;
    sum->count += more.count;
}

/* The factor, less 1. */
static inline double energy_bias(struct energy energy)
{
    return energy.bb > 0 ? energy.db / energy.bb : 0;
}

/* The part of dd that the factor accounts for. */
static inline double energy_fitted(struct energy energy)
{
    return energy.db * energy_bias(energy);
}

/* The rest of dd. The subtraction cannot resolve less than the floor. */
static inline double energy_residual(struct energy energy)
{
    return fmax(energy.dd - energy_fitted(energy), 1e-15 * energy.dd);
}

/* sqrt(part / whole), and 0 for 0 / 0. */
static inline double relative(double part, double whole)
{
    return part > 0 ? sqrt(part / whole) : 0;
}

#endif
