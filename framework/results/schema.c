#include "framework/results/schema.h"

#include <string.h>

#define RECORD(type, rows)                                                                         \
    {                                                                                              \
        STORED_RECORD, sizeof(type), rows, NULL, NULL                                              \
    }
#define HOLDER(kind, element)                                                                      \
    {                                                                                              \
        kind, 0, NULL, &(element), NULL                                                            \
    }

static const struct stored_type version = {.kind = STORED_VERSION};
static const struct stored_type text = {.kind = STORED_TEXT, .size = sizeof(char *)};
static const struct stored_type number = {.kind = STORED_NUMBER, .size = sizeof(double)};
static const struct stored_type rough = {.kind = STORED_ROUGH_NUMBER, .size = sizeof(double)};
static const struct stored_type count = {.kind = STORED_COUNT, .size = sizeof(uint64_t)};
static const struct stored_type flag = {.kind = STORED_FLAG, .size = sizeof(bool)};
static const struct stored_type verdict = {.kind = STORED_VERDICT};
static const struct stored_type kind = {
    .kind = STORED_ENUM, .size = sizeof(unsigned), .names = &diagnosis_kind_names};
static const struct stored_type criterion = {
    .kind = STORED_ENUM, .size = sizeof(unsigned), .names = &criterion_names};
static const struct stored_type error_kind = {
    .kind = STORED_ENUM, .size = sizeof(unsigned), .names = &error_kind_names};
static const struct stored_type dtype = {.kind = STORED_DTYPE};
static const struct stored_type shape = {.kind = STORED_SHAPE, .size = sizeof(struct shape)};
static const struct stored_type coordinates = {.kind = STORED_COORDINATES};
static const struct stored_type figures = {.kind = STORED_FIGURES, .size = sizeof(struct figures)};
static const struct stored_type hardware = {.kind = STORED_HARDWARE};
static const struct stored_type lines = HOLDER(STORED_ARRAY, text);
static const struct stored_type text_list = HOLDER(STORED_LIST, text);
static const struct stored_type count_array = HOLDER(STORED_ARRAY, count);
static const struct stored_type count_list = HOLDER(STORED_LIST, count);
static const struct stored_type rough_list = HOLDER(STORED_LIST, rough);
static const struct stored_type shape_pointer = HOLDER(STORED_POINTER, shape);

#define CHECK_ENUM(record, value, name)                                                            \
    _Static_assert(offsetof(record, name) - offsetof(record, value) ==                             \
                       offsetof(struct stored_enum, later),                                        \
                   "see STORED_ENUM")
CHECK_ENUM(struct diagnosis, kind, later_kind);
CHECK_ENUM(struct tensor_result, criterion, later_criterion);
CHECK_ENUM(struct test_result, error_kind, other_error);

#define AT(field) offsetof(struct diagnosis, field)
static const struct stored_field diagnosis_fields[] = {
    {"kind", AT(kind), &kind, STORE_ALWAYS},
    {"", AT(evidence), &figures, STORE_ALWAYS},
    {"text", AT(text), &text, STORE_ALWAYS},
    {"hint", AT(hint), &text, STORE_ALWAYS},
    {0},
};
#undef AT
static const struct stored_type diagnosis = RECORD(struct diagnosis, diagnosis_fields);

#define AT(field) offsetof(struct applied_rule, field)
static const struct stored_field rule_fields[] = {
    {"kind", AT(kind), &text, STORE_REQUIRED},       {"", AT(parameters), &figures, STORE_ALWAYS},
    {"source", AT(source), &text, STORE_ALWAYS},     {"reason", AT(reason), &text, STORE_ALWAYS},
    {"when", AT(when), &text, STORE_ALWAYS},         {"expires", AT(expires), &text, STORE_ALWAYS},
    {"replaces", AT(replaces), &text, STORE_ALWAYS}, {0},
};
#undef AT
static const struct stored_type rule = RECORD(struct applied_rule, rule_fields);
static const struct stored_type rule_pointer = HOLDER(STORED_POINTER, rule);

#define AT(field) offsetof(struct extreme, field)
static const struct stored_field element_fields[] = {
    {"difference", AT(value), &number, STORE_ALWAYS},
    {"index", AT(index), &count, STORE_ALWAYS},
    {"coordinates", AT(index), &coordinates, STORE_ALWAYS},
    {"baseline", AT(baseline), &number, STORE_ALWAYS},
    {"candidate", AT(candidate), &number, STORE_ALWAYS},
    {0},
};
#undef AT
static const struct stored_type element = RECORD(struct extreme, element_fields);
/* The same without its difference, which has a key of its own in the metrics. */
static const struct stored_type place = RECORD(struct extreme, element_fields + 1);
static const struct stored_type element_list = HOLDER(STORED_LIST, element);

#define AT(field) offsetof(struct non_finite_counts, field)
static const struct stored_field non_finite_fields[] = {
    {"nan", AT(nan), &count, STORE_ALWAYS},
    {"infinite", AT(infinite), &count, STORE_ALWAYS},
    {0},
};
#undef AT
static const struct stored_type non_finite = RECORD(struct non_finite_counts, non_finite_fields);

#define AT(field) offsetof(struct metrics, field)
static const struct stored_field metrics_fields[] = {
    {"elements", AT(elements), &count, STORE_ALWAYS},
    {"differing", AT(differing), &count, STORE_IF_MEASURED},
    {"mismatched", AT(mismatched), &count, STORE_IF_MEASURED},
    {"first_mismatch", AT(first_mismatch), &count, STORE_IF_MEASURED},
    {"first_mismatch_baseline", AT(first_mismatch_values[0]), &number, STORE_UNLESS_ZERO},
    {"first_mismatch_candidate", AT(first_mismatch_values[1]), &number, STORE_UNLESS_ZERO},
    {"max_abs", AT(max_abs.value), &number, STORE_IF_MEASURED},
    {"max_abs_at", AT(max_abs), &place, STORE_IF_MEASURED},
    {"max_rel", AT(max_rel.value), &number, STORE_IF_MEASURED},
    {"max_rel_at", AT(max_rel), &place, STORE_IF_MEASURED},
    {"max_excess", AT(max_excess.value), &number, STORE_IF_MEASURED},
    {"max_excess_at", AT(max_excess), &place, STORE_IF_MEASURED},
    {"max_ulp", AT(max_ulp), &count, STORE_IF_MEASURED},
    {"rel_norm", AT(rel_norm), &number, STORE_ALWAYS},
    {"scale", AT(scale), &number, STORE_ALWAYS},
    {"baseline_norm", AT(baseline_norm), &number, STORE_ALWAYS},
    {"difference_norm", AT(difference_norm), &number, STORE_ALWAYS},
    {"baseline_max", AT(baseline_max), &number, STORE_ALWAYS},
    {"baseline_non_finite", AT(baseline_non_finite), &non_finite, STORE_ALWAYS},
    {"candidate_non_finite", AT(candidate_non_finite), &non_finite, STORE_ALWAYS},
    {"nan_pairs", AT(nan_pairs), &count, STORE_ALWAYS},
    {"non_finite_mismatched", AT(non_finite_mismatched), &count, STORE_ALWAYS},
    {"first_non_finite", AT(first_non_finite), &count, STORE_IF_MEASURED},
    {"masked", AT(masked), &count, STORE_UNLESS_ZERO},
    {"mask_mismatched", AT(mask_mismatched), &count, STORE_UNLESS_ZERO},
    {"first_mask_mismatch", AT(first_mask_mismatch), &count, STORE_UNLESS_ZERO},
    {"masked_beyond", AT(masked_beyond), &number, STORE_UNLESS_ZERO},
    {"estimated", AT(estimate.is_made), &flag, STORE_IF_ESTIMATED},
    {"accuracy", AT(estimate.accuracy), &number, STORE_IF_ESTIMATED},
    {"scale_accuracy", AT(estimate.scale_doubt), &number, STORE_IF_ESTIMATED},
    {"residual", AT(estimate.residual), &number, STORE_IF_ESTIMATED},
    {"norm_ratio", AT(estimate.norm_ratio), &number, STORE_IF_ESTIMATED},
    {"differing_at_least", AT(differing), &count, STORE_IF_ESTIMATED},
    {0},
};
#undef AT
static const struct stored_type metrics = RECORD(struct metrics, metrics_fields);
static const struct stored_type metrics_pointer = HOLDER(STORED_POINTER, metrics);

#define AT(field) offsetof(struct histogram_bin, field)
static const struct stored_field bin_fields[] = {
    {"low", AT(low), &number, STORE_ALWAYS},
    {"high", AT(high), &number, STORE_ALWAYS},
    {"count", AT(count), &count, STORE_ALWAYS},
    {0},
};
#undef AT
static const struct stored_type bin = RECORD(struct histogram_bin, bin_fields);
static const struct stored_type bin_list = HOLDER(STORED_LIST, bin);

#define AT(field) offsetof(struct picture, field)
static const struct stored_field picture_fields[] = {
    {"height", AT(height), &count, STORE_ALWAYS},
    {"width", AT(width), &count, STORE_ALWAYS},
    {"rows", AT(rows), &count, STORE_ALWAYS},
    {"columns", AT(columns), &count, STORE_ALWAYS},
    {"cells", AT(cells), &rough_list, STORE_ALWAYS},
    {"row_edges", AT(row_edges), &count_list, STORE_ALWAYS},
    {"column_edges", AT(column_edges), &count_list, STORE_ALWAYS},
    {"histogram", AT(histogram), &bin_list, STORE_ALWAYS},
    {"histogram_is_estimate", AT(histogram_is_estimate), &flag, STORE_UNLESS_ZERO},
    {"worst", AT(worst), &element_list, STORE_ALWAYS},
    {0},
};
#undef AT
static const struct stored_type picture = RECORD(struct picture, picture_fields);
static const struct stored_type picture_pointer = HOLDER(STORED_POINTER, picture);

#define AT(field) offsetof(struct tensor_result, field)
static const struct stored_field tensor_fields[] = {
    {"name", AT(name), &text, STORE_REQUIRED},
    {"status", AT(status), &verdict, STORE_REQUIRED},
    {"weak", AT(weak), &flag, STORE_ALWAYS},
    {"weakness", AT(weakness), &text, STORE_UNLESS_ZERO},
    {"loosened", AT(loosened), &flag, STORE_ALWAYS},
    {"message", AT(message), &text, STORE_ALWAYS},
    {"dtype", AT(dtype), &dtype, STORE_ALWAYS},
    {"candidate_dtype", AT(candidate_dtype), &dtype, STORE_ALWAYS},
    {"shape", AT(shape), &shape, STORE_ALWAYS},
    {"candidate_shape", AT(candidate_shape), &shape_pointer, STORE_ALWAYS},
    {"dimensions", AT(dimensions), &text_list, STORE_UNLESS_ZERO},
    {"one_based", AT(one_based), &flag, STORE_UNLESS_ZERO},
    {"rule", AT(rule), &rule_pointer, STORE_ALWAYS},
    {"criterion", AT(criterion), &criterion, STORE_ALWAYS},
    {"measured", AT(measured), &number, STORE_ALWAYS},
    {"limit", AT(limit), &number, STORE_ALWAYS},
    {"headroom", AT(headroom), &number, STORE_UNLESS_ZERO},
    {"detectable_scale", AT(detectable_scale), &number, STORE_UNLESS_ZERO},
    {"metrics", AT(metrics), &metrics_pointer, STORE_ALWAYS},
    {"details", AT(details), &figures, STORE_ALWAYS},
    {"diagnosis", AT(diagnosis), &diagnosis, STORE_UNLESS_ZERO},
    {"picture", AT(picture), &picture_pointer, STORE_ALWAYS},
    {"baseline_hash", AT(baseline_hash), &count, STORE_UNLESS_ZERO},
    {"candidate_hash", AT(candidate_hash), &count, STORE_UNLESS_ZERO},
    {"position", AT(position), &count, STORE_UNLESS_ZERO},
    {0},
};
#undef AT
const struct stored_type stored_tensor = RECORD(struct tensor_result, tensor_fields);
static const struct stored_type tensor_array = HOLDER(STORED_ARRAY, stored_tensor);

#define AT(field) offsetof(struct attempt, field)
static const struct stored_field attempt_fields[] = {
    {"error_kind", AT(error_kind), &text, STORE_ALWAYS},
    {"message", AT(message), &text, STORE_ALWAYS},
    {"output", AT(output), &text, STORE_ALWAYS},
    {0},
};
#undef AT
static const struct stored_type attempt = RECORD(struct attempt, attempt_fields);
static const struct stored_type attempt_array = HOLDER(STORED_ARRAY, attempt);

_Static_assert(offsetof(struct test_result, has_seed) ==
                   offsetof(struct test_result, seed) + sizeof(uint64_t),
               "see STORE_IF_FLAGGED");

#define AT(field) offsetof(struct test_result, field)
static const struct stored_field test_fields[] = {
    {"name", AT(name), &text, STORE_ALWAYS},
    {"status", AT(status), &verdict, STORE_ALWAYS},
    {"suite", AT(suite), &text, STORE_ALWAYS},
    {"test", AT(test), &text, STORE_ALWAYS},
    {"layout", AT(layout), &text, STORE_ALWAYS},
    {"params", AT(params), &text, STORE_ALWAYS},
    {"file", AT(file), &text, STORE_ALWAYS},
    {"line", AT(line), &count, STORE_UNLESS_ZERO},
    {"machine", AT(machine), &text, STORE_ALWAYS},
    {"compares_files", AT(compares_files), &flag, STORE_ALWAYS},
    {"baseline", AT(baseline_source), &text, STORE_ALWAYS},
    {"candidate", AT(candidate_source), &text, STORE_ALWAYS},
    {"error_kind", AT(error_kind), &error_kind, STORE_ALWAYS},
    {"message", AT(message), &text, STORE_ALWAYS},
    {"output", AT(output), &text, STORE_ALWAYS},
    {"repeat", AT(repeat), &text, STORE_ALWAYS},
    {"expected_failure", AT(expected_failure), &text, STORE_ALWAYS},
    {"seconds", AT(seconds), &number, STORE_ALWAYS},
    {"seed", AT(seed), &count, STORE_IF_FLAGGED},
    {"runs", AT(runs), &count, STORE_UNLESS_ZERO},
    {"nondeterministic", AT(nondeterministic), &flag, STORE_UNLESS_ZERO},
    {"hardware", AT(hardware), &hardware, STORE_ALWAYS},
    {"diagnosis", AT(diagnosis), &diagnosis, STORE_UNLESS_ZERO},
    {"warnings", AT(warnings), &lines, STORE_ALWAYS},
    {"unchecked", AT(unchecked), &text, STORE_ALWAYS},
    {"notes", AT(notes), &lines, STORE_ALWAYS},
    {"matched_rules", AT(matched_rules), &lines, STORE_ALWAYS},
    {"peak_memory", AT(peak_memory), &count_array, STORE_ALWAYS},
    {"attempts", AT(attempts), &attempt_array, STORE_ALWAYS},
    {"ordered", AT(ordered), &flag, STORE_ALWAYS},
    {"tensors", AT(tensors), &tensor_array, STORE_ALWAYS},
    {0},
};
#undef AT
const struct stored_type stored_test = RECORD(struct test_result, test_fields);
static const struct stored_type test_pointer = {.kind = STORED_TEST, .size = sizeof(void *)};
static const struct stored_type test_array = {
    .kind = STORED_ARRAY, .size = sizeof(struct stored_items), .element = &test_pointer};

#define AT(field) offsetof(struct fingerprint, field)
static const struct stored_field fingerprint_fields[] = {
    {"inputs", AT(inputs), &count, STORE_UNLESS_ZERO},
    {"rules", AT(rules), &count, STORE_UNLESS_ZERO},
    {"seed", AT(seed), &count, STORE_UNLESS_ZERO},
    {"selection", AT(selection), &count, STORE_UNLESS_ZERO},
    {"share", AT(share), &count, STORE_UNLESS_ZERO},
    {"next_share", AT(next_share), &count, STORE_UNLESS_ZERO},
    {0},
};
#undef AT
static const struct stored_type fingerprint = RECORD(struct fingerprint, fingerprint_fields);

#define AT(field) offsetof(struct results_part, field)
static const struct stored_field part_fields[] = {
    {"index", AT(index), &count, STORE_REQUIRED},
    {"count", AT(count), &count, STORE_REQUIRED},
    {"total", AT(total), &count, STORE_REQUIRED},
    {"fingerprint", AT(fingerprint), &fingerprint, STORE_UNLESS_ZERO},
    {0},
};
#undef AT
static const struct stored_type part = RECORD(struct results_part, part_fields);

#define AT(field) offsetof(struct results, field)
static const struct stored_field results_fields[] = {
    {"version", 0, &version, STORE_ALWAYS},
    {"name", AT(name), &text, STORE_ALWAYS},
    {"started", AT(started), &text, STORE_ALWAYS},
    {"host", AT(host), &text, STORE_ALWAYS},
    {"seconds", AT(seconds), &number, STORE_ALWAYS},
    {"merged", AT(merged), &flag, STORE_UNLESS_ZERO},
    {"part", AT(part), &part, STORE_UNLESS_ZERO},
    {"warnings", AT(warnings), &lines, STORE_ALWAYS},
    {"tests", AT(tests), &test_array, STORE_ALWAYS},
    {"other_runs", AT(other_runs), &test_array, STORE_UNLESS_ZERO},
    {0},
};
#undef AT
const struct stored_type stored_results = RECORD(struct results, results_fields);

const struct stored_field *stored_field_find(const struct stored_type *record, const char *key)
{
    for (const struct stored_field *field = record->fields; field->key; field++)
        if (*field->key && strcmp(field->key, key) == 0)
            return field;
    return NULL;
}

const char *stored_enum_name(const struct stored_type *type, const void *value)
{
    struct stored_enum stored;
    memcpy(&stored, value, sizeof stored);
    return enum_name(type->names, stored.value, stored.later);
}
