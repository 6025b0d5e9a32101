/* Turns the guesses into a few flags, each with a pattern that harms no other tensor. */
#include "framework/align/align.h"
#include "framework/align/guess.h"
#include "framework/base/pattern.h"

#include <stdlib.h>
#include <string.h>

/* A tensor-parallel transformer needs a dozen joins. Reports cut a line at 2,048 characters. */
enum { MOST_FLAGS = 24, ENOUGH_BYTES = 1200, MOST_PREFIXES = 3 };

static const char UNNAMED_ADVICE[] =
    "One side is one unnamed array. Choose its counterpart with --include NAME. If that is split "
    "over a folder's files, give a quoted pattern such as 'out/rank*' in place of the folder.";

struct proposal {
    struct arena arena;
    struct pairings pairings;
    struct steps_needed *needs; /* by pairing */
    bool *covered;              /* by a flag of the current kind */
    struct text flags;
    size_t flag_count;
    bool has_more; /* flags than it lists */
    const char *advice;
};

static bool need_alike(const struct steps_needed *a, const struct steps_needed *b,
                       enum align_kind kind)
{
    return a->of_kind[kind] && b->of_kind[kind] && (kind != ALIGN_JOIN || a->dim == b->dim) &&
           (kind != ALIGN_PERMUTE ||
            memcmp(&a->permutation, &b->permutation, sizeof a->permutation) == 0);
}

/* How many pairs the pattern would help; 0 if it also matches one that needs something else. */
static size_t count_helped(const struct proposal *proposal, const char *pattern, size_t index,
                           enum align_kind kind)
{
    size_t helped = 0;
    for (size_t i = 0; pattern && i < proposal->pairings.count; i++) {
        if (!pattern_matches(pattern, proposal->pairings.items[i].name))
            continue;
        if (!need_alike(&proposal->needs[i], &proposal->needs[index], kind))
            return 0;
        helped++;
    }
    return helped;
}

/* The first of a few patterns that helps the most. */
static const char *widest_pattern(struct proposal *proposal, size_t index, enum align_kind kind)
{
    struct arena *arena = &proposal->arena;
    const char *name = proposal->pairings.items[index].name, *best = name;
    const char *patterns[MOST_PREFIXES + 2] = {0}, *last_dot = strrchr(name, '.');
    const char *end = strpbrk(name, "./");
    for (size_t i = 0; end && i < MOST_PREFIXES; i++, end = strpbrk(end + 1, "./"))
        patterns[i ? i + 2 : 0] = arena_format(arena, "%.*s*", (int)(end + 1 - name), name);
    patterns[1] = name_with_any_numbers(name, arena);
    patterns[2] = last_dot ? arena_format(arena, "*%s", last_dot) : NULL;
    size_t most = 1;
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        size_t helped = count_helped(proposal, patterns[i], index, kind);
        if (helped > most) {
            most = helped;
            best = patterns[i];
        }
    }
    return best;
}

static void append_flag(struct proposal *proposal, size_t index, enum align_kind kind)
{
    const struct steps_needed *need = &proposal->needs[index];
    const char *pattern = widest_pattern(proposal, index, kind);
    for (size_t i = 0; i < proposal->pairings.count; i++)
        proposal->covered[i] |= pattern_matches(pattern, proposal->pairings.items[i].name);
    struct text word = {0};
    text_append(&word, pattern);
    if (kind == ALIGN_JOIN)
        text_format(&word, "=%d", need->dim);
    for (int d = 0; kind == ALIGN_PERMUTE && d < need->permutation.ndim; d++)
        text_format(&word, "%c%d", d ? ',' : '=', need->permutation.from[d]);
    text_format(&proposal->flags, " --%s ", align_kinds[kind].name);
    text_append_shell_word(&proposal->flags, "", text_string(&word));
    proposal->flags.failed |= word.failed;
    text_free(&word);
}

/* Scalars come last, so that many of them do not crowd out the rest. */
static void append_flags_of(struct proposal *proposal, enum align_kind kind)
{
    size_t count = proposal->pairings.count;
    memset(proposal->covered, 0, count * sizeof *proposal->covered);
    for (int scalars = 0; scalars < 2; scalars++) {
        for (size_t i = 0; i < count && !proposal->has_more; i++) {
            if (!proposal->needs[i].of_kind[kind] || proposal->covered[i] ||
                pairing_is_scalar(&proposal->pairings.items[i]) != scalars)
                continue;
            proposal->has_more =
                proposal->flag_count++ == MOST_FLAGS || proposal->flags.length > ENOUGH_BYTES;
            if (!proposal->has_more)
                append_flag(proposal, i, kind);
        }
    }
}

/* Tensors of one shape are read only if some others need reordering: a square one may too. */
static void find_needs(struct proposal *proposal)
{
    bool reorders = false;
    for (int equal = 0; equal <= reorders; equal++) {
        for (size_t i = 0; i < proposal->pairings.count; i++) {
            const struct tensor *const *sides = proposal->pairings.items[i].sides;
            if (!sides[0] || !sides[1] ||
                equal != (!sides[0]->defect && !sides[1]->defect &&
                          shape_equal(&sides[0]->shape, &sides[1]->shape)))
                continue;
            guess_shapes(sides, &proposal->needs[i]);
            reorders |= proposal->needs[i].permutation.ndim > 0;
        }
    }
}

/* Excluding is last, and no remedy where nothing would be left. */
static void append_flags(struct proposal *proposal)
{
    size_t count = proposal->pairings.count;
    bool *excludable = arena_alloc(&proposal->arena, count + 1, sizeof *excludable);
    proposal->covered = arena_alloc(&proposal->arena, count + 1, sizeof *proposal->covered);
    proposal->needs = arena_alloc(&proposal->arena, count + 1, sizeof *proposal->needs);
    if (!excludable || !proposal->covered || !proposal->needs)
        return;
    find_needs(proposal);
    bool paired = false;
    for (size_t i = 0; i < count; i++)
        paired |= pairing_is_whole(&proposal->pairings.items[i]);
    if (!(proposal->advice = guess_case(&proposal->pairings, &proposal->arena)))
        proposal->advice = guess_exclusions(&proposal->pairings, excludable, &proposal->arena);
    for (size_t i = 0; i < count; i++)
        proposal->needs[i].of_kind[ALIGN_EXCLUDE] = paired && excludable[i];
    for (enum align_kind kind = ALIGN_JOIN; kind < ALIGN_KINDS; kind++)
        append_flags_of(proposal, kind);
    append_flags_of(proposal, ALIGN_EXCLUDE);
}

/* Whatever the diagnosis made of it: shapes that differ may have been found `transposed`. */
static bool is_misaligned(const struct tensor_result *tensor)
{
    enum diagnosis_kind kind = tensor->diagnosis.kind;
    return tensor->status == VERDICT_FAIL && kind &&
           (tensor->candidate_shape || kind == DIAGNOSIS_MISSING || kind == DIAGNOSIS_SHAPE);
}

/* The flags come last, to be pasted. Where the test has another cause, advice becomes a note. */
static void tell(struct test_result *test, const struct proposal *proposal)
{
    const char *advice = proposal->advice, *flags = text_string(&proposal->flags);
    const char *start = proposal->has_more
                            ? "If the runs are meant to differ so, begin to line them up with"
                            : "If the runs are meant to differ so, line them up with";
    const char *hint = arena_format(&test->arena, "%s%s%s%s", advice ? advice : "",
                                    advice && *flags ? " " : "", *flags ? start : "", flags);
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct diagnosis *diagnosis = &test->tensors.items[i].diagnosis;
        if (!is_misaligned(&test->tensors.items[i]))
            continue;
        diagnosis->hint = hint;
        if (test->diagnosis.kind == diagnosis->kind)
            test->diagnosis.hint = hint;
    }
    if (advice && test->diagnosis.hint != hint)
        test_note(test, "%s", advice);
}

void align_propose(const struct run *baseline, const struct run *candidate,
                   struct test_result *test)
{
    bool is_wanted = false;
    for (size_t i = 0; i < test->tensors.count; i++)
        is_wanted |= is_misaligned(&test->tensors.items[i]);
    if (!is_wanted)
        return;
    struct proposal proposal = {0};
    if (guess_names(baseline, candidate, &proposal.arena, &proposal.flags, &proposal.pairings))
        append_flags(&proposal);
    if (!proposal.flags.length && !proposal.advice && baseline->unnamed != candidate->unnamed)
        proposal.advice = UNNAMED_ADVICE;
    if ((proposal.flags.length || proposal.advice) && !proposal.flags.failed &&
        !proposal.arena.failed)
        tell(test, &proposal);
    free(proposal.pairings.items);
    text_free(&proposal.flags);
    arena_free(&proposal.arena);
}
