#include "framework/diagnose/inquiry.h"

#include <stdlib.h>

bool inquiry_conclude(struct inquiry *inquiry, enum diagnosis_kind kind, const char *hint,
                      const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    inquiry->result->diagnosis = (struct diagnosis){
        .kind = kind, .text = text_move_to_arena(&text, inquiry->arena), .hint = hint};
    return true;
}

void inquiry_number(struct inquiry *inquiry, const char *key, double number)
{
    figures_add(&inquiry->result->diagnosis.evidence, inquiry->arena,
                (struct figure){.key = key, .kind = FIGURE_NUMBER, .number = number});
}

void inquiry_text(struct inquiry *inquiry, const char *key, const char *text)
{
    if (text && *text)
        figures_add(&inquiry->result->diagnosis.evidence, inquiry->arena,
                    (struct figure){.key = key,
                                    .kind = FIGURE_TEXT,
                                    .text = arena_string(inquiry->arena, text)});
}

struct cursor inquiry_open_baseline(struct inquiry *inquiry)
{
    return cursor_open(inquiry->baseline, 0, &inquiry->error);
}

struct cursor inquiry_open_candidate(struct inquiry *inquiry)
{
    return cursor_open(inquiry->candidate, inquiry->replica, &inquiry->error);
}

void inquiry_close(struct inquiry *inquiry, struct cursor *cursor)
{
    inquiry->failed |= !cursor_close(cursor);
}

void *inquiry_calloc(struct inquiry *inquiry, size_t count, size_t size)
{
    void *items = calloc(count, size);
    if (!items) {
        error_set_no_memory(&inquiry->error);
        inquiry->failed = true;
    }
    return items;
}

bool inquiry_rest_is_quiet(const struct inquiry *inquiry, double dd)
{
    struct energy total = inquiry->survey->profiles.total;
    return relative(dd, total.bb) <= inquiry->noise.scatter ||
           (relative(dd, total.dd) <= 0.2 && relative(dd, total.bb) <= 0.15);
}

bool inquiry_is_hot(const struct inquiry *inquiry, struct energy bin)
{
    double rms = inquiry->survey->rms;
    return relative(bin.dd, fmax(bin.bb, bin.count * rms * rms)) > 3 * inquiry->noise.scatter;
}

/* Honest errors have heavy tails, and the less noise there is, the farther they can reach above it.
 * A gap this wide between one element and the next is more: 5 in bf16, 200 in f32. */
static double telling_gap(const struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    uint64_t ordinary = survey->elements / 2 < SPIKES ? survey->elements / 2 : SPIKES - 1;
    double noise = fmax(inquiry->noise.scatter, survey->spikes[ordinary].value);
    return inquiry->noise.epsilon == 0 ? 5 : fmax(5, 1 / sqrt(fmax(noise, 1e-6)));
}

size_t inquiry_spikes(const struct inquiry *inquiry)
{
    const struct extreme *spikes = inquiry->survey->spikes;
    size_t count = 0;
    double gap = telling_gap(inquiry);
    for (size_t i = 1; i < SPIKES && spikes[i - 1].value > 3 * inquiry->noise.scatter; i++)
        if (spikes[i - 1].value >= gap * spikes[i].value)
            count = i;
    return count;
}

double inquiry_dd_without(const struct inquiry *inquiry, size_t spikes)
{
    const struct survey *survey = inquiry->survey;
    double dd = survey->other_dd;
    for (size_t i = spikes; i < SPIKES; i++)
        dd += energy_of(survey_scaled(survey, survey->spikes[i].baseline),
                        survey_scaled(survey, survey->spikes[i].candidate))
                  .dd;
    return dd;
}

bool inquiry_may_be_rearranged(const struct inquiry *inquiry)
{
    /* The second term allows for a shift that drops the last few values. */
    struct energy total = inquiry->survey->profiles.total;
    return fabs(total.cc - total.bb) <= 2 * inquiry->noise.scatter * total.bb + total.dd / 16 &&
           inquiry->survey->spikes[0].value > 3 * inquiry->noise.scatter;
}

size_t inquiry_probes(const struct inquiry *inquiry, struct extreme probes[PROBES])
{
    const struct survey *survey = inquiry->survey;
    double greatest = 0;
    for (size_t i = 0; i < PROBES; i++)
        greatest = fmax(greatest, survey->probes[i].value);
    size_t count = 0;
    for (const struct extreme *probe = survey->probes; probe < survey->probes + PROBES; probe++)
        if (probe->value > greatest / 16 &&
            inquiry_is_hot(inquiry, energy_of(survey_scaled(survey, probe->baseline),
                                              survey_scaled(survey, probe->candidate))))
            probes[count++] = *probe;
    return count;
}
