/* A checkpoint also holds what only one side may have, or what has no tolerance: numbers, settings
 * and state that is tied to a layout. This settles which of those are judged, and as what. */
#include "framework/judge/numbers.h"
#include "framework/judge/preparation.h"

#include <inttypes.h>
#include <string.h>

enum omission {
    JUDGED,
    ALIKE,
    ONE_SIDED,
    VARYING,
    SETTINGS_DIFFER,
    LONE_SETTING,
    OTHER_LAYOUT,
    SPARE,
    OMISSIONS
};

static const char BUCKETS_DIFFER[] =
    "optimizer buckets are not compared beyond the parameters that were found in them, since they "
    "follow the model-parallel layout, which differs (Megatron's fully_reshardable format does "
    "not)";

static const char *const complaints[OMISSIONS] = {
    [ONE_SIDED] = "not compared, since only one side holds them",
    [VARYING] = "not compared, since they differ between the files of one side",
    [SETTINGS_DIFFER] = "settings differ, which fails nothing",
    [LONE_SETTING] = "settings that only one side holds",
    [OTHER_LAYOUT] = BUCKETS_DIFFER,
    [SPARE] = "optimizer buckets are compared by parameter, as optimizer.state.*"};

enum { BASELINE, CANDIDATE, SIDES };
static const char *const side_names[SIDES] = {"baseline", "candidate"};

struct selecting {
    const struct run *runs[SIDES];
    struct run *views[SIDES]; /* copies, emptied and then filled with what is judged */
    struct listing omitted[OMISSIONS];
    struct selection *selection;
    bool keeps_names, needs_buckets;
    parity_error *error;
};

static enum omission classify_lone(const struct selecting *selecting, const struct tensor *tensor)
{
    if (tensor->kind == TENSOR_FROM_BUCKETS && selecting->needs_buckets)
        return ONE_SIDED;
    if (tensor->kind == TENSOR_SETTING)
        return LONE_SETTING;
    return tensor->kind == TENSOR_NUMBER || tensor->kind == TENSOR_RANK_STATE ? ONE_SIDED : JUDGED;
}

/* Where a tensor stands against what cannot be compared with it, `pair` keeps only the tensor. */
static enum omission classify(const struct selecting *selecting, const struct tensor *pair[SIDES])
{
    const char *layout = selecting->runs[BASELINE]->bucket_layout;
    const char *other_layout = selecting->runs[CANDIDATE]->bucket_layout;
    const struct tensor *b = pair[BASELINE], *c = pair[CANDIDATE], *either = b ? b : c;
    bool is_spare = either->kind == TENSOR_SPARE_BUCKET;
    if (is_spare && !selecting->needs_buckets && (!b || !c || b->kind == c->kind))
        return SPARE;
    if ((is_spare || either->kind == TENSOR_BUCKET) && layout && other_layout &&
        strcmp(layout, other_layout) != 0)
        return OTHER_LAYOUT;
    if (!b || !c)
        return classify_lone(selecting, either);
    if (tensor_is_array(b) != tensor_is_array(c) && !selecting->keeps_names) {
        int side = tensor_is_array(b) ? CANDIDATE : BASELINE;
        if (pair[side]->kind == TENSOR_SETTING || pair[side]->defect)
            pair[side] = NULL;
        return JUDGED;
    }
    if (tensor_is_array(b))
        return JUDGED;
    if (b->defect || c->defect)
        return VARYING;
    if (b->kind == TENSOR_SETTING || c->kind == TENSOR_SETTING)
        return strings_equal(b->setting, c->setting) ? ALIKE : SETTINGS_DIFFER;
    return JUDGED;
}

static bool add_judged(struct selecting *selecting, int side,
                       const struct tensor *const pair[SIDES])
{
    struct run *view = selecting->views[side];
    struct tensor own = *pair[side];
    if (own.kind == TENSOR_NUMBER && pair[!side] &&
        !number_adapt(&own, pair[!side], view, selecting->error))
        return false;
    if (!shape_equal(&own.shape, &pair[side]->shape))
        listing_add(&selecting->omitted[ONE_SIDED], "%s from item %" PRIu64 " on (%s)", own.name,
                    own.shape.dims[0], side_names[side]);
    return ARRAY_APPEND(&view->tensors, own) || fail_no_memory(selecting->error);
}

/* Settings that are alike need no verdict, but their entry has matched. */
static bool is_asked_for(struct selection *selection, const char *name, enum omission omission)
{
    return policy_insists_on(selection->policy, name) &&
           selection_choose(selection, name).entry->rule.kind->judge && omission != ALIKE;
}

/* A number or a setting that the policy insists on is always judged. Under `verdicts_only`, what is
 * not judged stays as an empty tensor, so that results match the baseline's order. */
static bool select_tensor(struct selecting *selecting, int side, const struct tensor *tensor)
{
    const struct tensor *pair[SIDES];
    pair[side] = tensor;
    pair[!side] = run_find(selecting->runs[!side], tensor->name);
    enum omission omission = classify(selecting, pair);
    if (omission == JUDGED ||
        (!tensor_is_array(tensor) && is_asked_for(selecting->selection, tensor->name, omission)))
        return !pair[side] || add_judged(selecting, side, pair);
    struct listing *listing = &selecting->omitted[omission];
    if (!pair[!side])
        listing_add(listing, "%s (%s)", tensor->name, side_names[side]);
    else if (side == BASELINE && omission == SETTINGS_DIFFER)
        listing_add(listing, "%s (%s against %s)", tensor->name, tensor_spelling(tensor),
                    tensor_spelling(pair[CANDIDATE]));
    else if (side == BASELINE)
        listing_add(listing, "%s", tensor->name);
    struct tensor empty = {.name = tensor->name, .dtype = PARITY_U8, .shape = {1, {0}}};
    return !selecting->keeps_names || ARRAY_APPEND(&selecting->views[side]->tensors, empty) ||
           fail_no_memory(selecting->error);
}

static bool holds_values(const struct run *run)
{
    return run_array_count(run) < run->tensors.count;
}

/* Against a format that cannot hold settings, their absence says nothing. */
static void report(struct selecting *selecting, struct test_result *test)
{
    bool both_hold_values =
        holds_values(selecting->runs[BASELINE]) && holds_values(selecting->runs[CANDIDATE]);
    for (int i = 0; i < OMISSIONS; i++)
        lines_add_listing(i == SPARE || (i == LONE_SETTING && !both_hold_values) ? &test->notes
                                                                                 : &test->warnings,
                          &test->arena, complaints[i], &selecting->omitted[i]);
    if (selecting->omitted[OTHER_LAYOUT].count)
        test->unchecked = BUCKETS_DIFFER;
}

static size_t count_of_kind(const struct run *run, enum tensor_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < run->tensors.count; i++)
        count += run->tensors.items[i].kind == kind;
    return count;
}

/* No parameter was found for some of its state, or the selection has left only the buckets. */
static bool needs_buckets(const struct run *run)
{
    return count_of_kind(run, TENSOR_BUCKET) ||
           (count_of_kind(run, TENSOR_SPARE_BUCKET) && !count_of_kind(run, TENSOR_FROM_BUCKETS));
}

static bool is_plain(const struct run *run)
{
    return count_of_kind(run, TENSOR_PLAIN) == run->tensors.count;
}

static bool select_side(struct selecting *selecting, int side)
{
    const struct run *run = selecting->runs[side];
    run_drop_tensors(selecting->views[side]);
    for (size_t i = 0; i < run->tensors.count; i++)
        if (!select_tensor(selecting, side, &run->tensors.items[i]))
            return false;
    return run_index_names(selecting->views[side], selecting->error);
}

bool select_comparable(struct preparation *preparation)
{
    struct comparison *comparison = preparation->comparison;
    if (is_plain(comparison->baseline) && is_plain(comparison->candidate))
        return true;
    struct run *baseline = preparation_copy(preparation, comparison->baseline);
    struct run *candidate = preparation_copy(preparation, comparison->candidate);
    struct selecting selecting = {.runs = {comparison->baseline, comparison->candidate},
                                  .views = {baseline, candidate},
                                  .selection = preparation->selection,
                                  .keeps_names = comparison->verdicts_only,
                                  .needs_buckets = needs_buckets(comparison->baseline) ||
                                                   needs_buckets(comparison->candidate),
                                  .error = preparation->error};
    for (int i = 0; i < OMISSIONS; i++)
        selecting.omitted[i].most = i == SETTINGS_DIFFER ? 40 : 12;
    bool ok = baseline && candidate && select_side(&selecting, BASELINE) &&
              select_side(&selecting, CANDIDATE);
    report(&selecting, preparation->test);
    comparison->baseline = baseline;
    comparison->candidate = candidate;
    return ok && ((baseline->tensors.count && candidate->tensors.count) ||
                  fail(preparation->error, PARITY_BAD_FILE,
                       "nothing to compare: the %s holds no tensors, and no number that the other "
                       "side has",
                       baseline->tensors.count ? "candidate" : "baseline"));
}
