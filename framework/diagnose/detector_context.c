#include "framework/diagnose/detector_context.h"

#include <stdlib.h>

bool set_diagnosis(struct detector_context *context, enum diagnosis_kind kind, const char *hint,
                   const char *format, ...)
{
    struct text text = {0};
    TEXT_FORMAT_ARGUMENTS(&text, format);
    context->result->diagnosis = (struct diagnosis){
        .kind = kind, .text = text_move_to_arena(&text, context->arena), .hint = hint};
    return true;
}

void add_evidence(struct detector_context *context, const char *key, double number)
{
    figures_add(&context->result->diagnosis.evidence, context->arena,
                (struct figure){.key = key, .kind = FIGURE_NUMBER, .number = number});
}

void add_evidence_text(struct detector_context *context, const char *key, const char *text)
{
    if (text && *text)
        figures_add(&context->result->diagnosis.evidence, context->arena,
                    (struct figure){.key = key,
                                    .kind = FIGURE_TEXT,
                                    .text = arena_string(context->arena, text)});
}

/* Noise has heavy tails: the worst of n places is taken to be n^(1/4) times as far off as a usual
 * one, and at most 16 times. The strength is the level of noise that would reach the pattern. */
bool stands_out(struct detector_context *context, struct energy place, double rest)
{
    struct energy total = context->scan->profiles.total;
    double places = fmin(total.count / place.count, total.bb / place.bb);
    double strength = relative((total.dd - rest) * places, total.bb) / fmin(pow(places, 0.25), 16);
    add_evidence(context, "strength", strength);
    return strength >= 2 * relative(rest, total.bb);
}

void *context_calloc(struct detector_context *context, size_t count, size_t size)
{
    void *items = calloc(count, size);
    if (!items) {
        error_set_no_memory(&context->error);
        context->failed = true;
    }
    return items;
}

bool rest_is_quiet(const struct detector_context *context, double dd)
{
    struct energy total = context->scan->profiles.total;
    return relative(dd, total.bb) <= context->noise.scatter ||
           (relative(dd, total.dd) <= 0.2 && relative(dd, total.bb) <= 0.15);
}

const char *describe_rest(const struct detector_context *context, double dd)
{
    double rest = relative(dd, context->scan->profiles.total.bb);
    /* A residual that is taken by subtraction resolves no less. */
    bool is_noise =
        rest <= context->noise.scatter || dd <= 1e-14 * context->scan->profiles.total.dd;
    return is_noise
               ? "the rest agrees"
               : arena_format(context->arena, "that leaves %.2g of the norm unexplained", rest);
}

bool bin_is_hot(const struct detector_context *context, struct energy bin)
{
    double rms = context->scan->rms, most = 3 * context->noise.scatter;
    return bin.dd > most * most * bin.bb && bin.dd > most * most * bin.count * rms * rms;
}

/* Honest errors have heavy tails, and the less noise there is, the farther they can reach above it.
 * A gap this wide between one element and the next is more: 5 in bf16, 200 in f32. */
static double telling_gap(const struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    uint64_t ordinary = scan->elements / 2 < SPIKES ? scan->elements / 2 : SPIKES - 1;
    double noise = fmax(context->noise.scatter, scan->spikes[ordinary].value);
    return context->noise.epsilon == 0 ? 5 : fmax(5, 1 / sqrt(fmax(noise, 1e-6)));
}

size_t count_spikes(const struct detector_context *context)
{
    const struct extreme *spikes = context->scan->spikes;
    size_t count = 0;
    double gap = telling_gap(context);
    for (size_t i = 1; i < SPIKES && spikes[i - 1].value > 3 * context->noise.scatter; i++)
        if (spikes[i - 1].value >= gap * spikes[i].value)
            count = i;
    return count;
}

double dd_without_spikes(const struct detector_context *context, size_t spikes)
{
    const struct pair_scan *scan = context->scan;
    double dd = scan->other_dd;
    for (size_t i = spikes; i < SPIKES; i++)
        dd += scan_energy_at(scan, &scan->spikes[i]).dd;
    return dd;
}

bool may_be_rearranged(const struct detector_context *context)
{
    /* The second term allows for a shift that drops the last few values. */
    struct energy total = context->scan->profiles.total;
    return fabs(total.cc - total.bb) <= 2 * context->noise.scatter * total.bb + total.dd / 16 &&
           context->scan->spikes[0].value > 3 * context->noise.scatter;
}

size_t hot_probes(const struct detector_context *context, struct extreme probes[PROBES])
{
    const struct pair_scan *scan = context->scan;
    double greatest = 0;
    for (size_t i = 0; i < PROBES; i++)
        greatest = fmax(greatest, scan->probes[i].value);
    size_t count = 0;
    for (const struct extreme *probe = scan->probes; probe < scan->probes + PROBES; probe++)
        if (probe->value > greatest / 16 && bin_is_hot(context, scan_energy_at(scan, probe)))
            probes[count++] = *probe;
    return count;
}
