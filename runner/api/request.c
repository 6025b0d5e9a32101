#include "runner/api/request.h"

#include "runner/api/entry.h"
#include "runner/api/set.h"

#include <stdlib.h>

/* Borrows the list. */
static struct strings strings_of(const char *const *list)
{
    struct strings strings = {.items = (const char **)list};
    while (list && list[strings.count])
        strings.count++;
    return strings;
}

/* "exclude=*.bias", or as a proposal has it: "--exclude *.bias". */
static bool read_align_flag(struct request *request, const char *given, parity_error *error)
{
    const char *name = given + strspn(given, "-");
    size_t length = strcspn(name, "= ");
    for (enum align_kind kind = 0; name[length] && kind < ALIGN_KINDS; kind++) {
        if (strlen(align_kinds[kind].name) != length ||
            strncmp(align_kinds[kind].name, name, length) != 0)
            continue;
        return ARRAY_APPEND(&request->align_flags[kind], name + length + 1) ||
               fail_no_memory(error);
    }
    return fail(error, PARITY_BAD_ARGUMENT,
                ".align takes rename, include, exclude, join, transpose, permute, trim or reshape, "
                "with a value as in exclude=*.bias; not '%s'",
                given);
}

static bool read_judging(struct request *request, parity_error *error)
{
    const parity_compare_options *options = &request->options;
    for (const char *const *flag = options->align; flag && *flag; flag++)
        if (!read_align_flag(request, *flag, error))
            return false;
    struct judging_request asked = {.policy_path = options->policy_file,
                                    .flags = {.rules = strings_of(options->rules),
                                              .masks = strings_of(options->masks),
                                              .atol = options->atol,
                                              .rtol = options->rtol,
                                              .cast = options->cast,
                                              .strict = options->strict},
                                    .hardware = strings_of(options->hardware),
                                    .align_flags = request->align_flags};
    return judging_create(&asked, &request->judging, error) &&
           (!options->policy ||
            policy_add_test(request->judging.policy, options->policy, ".policy", error));
}

static bool read_evidence(struct request *request, parity_error *error)
{
    const parity_compare_options *options = &request->options;
    struct evidence *evidence = &request->evidence;
    *evidence = (struct evidence){.compute = options->compute, .is_perturbed = options->perturbed};
    bool ok =
        judging_expect_evidence(evidence, options->reference, options->noise && *options->noise,
                                request->judging.policy, error) &&
        (!options->reference ||
         evidence_add(evidence, set_borrow_run(options->reference, error), true, error));
    for (const parity_set *const *set = options->noise; ok && set && *set; set++)
        ok = evidence_add(evidence, set_borrow_run(*set, error), false, error);
    return ok &&
           (!options->initial || (evidence->initial = set_borrow_run(options->initial, error)));
}

bool request_read(struct request *request, const parity_compare_options *given, parity_error *error)
{
    parity_compare_options *options = &request->options;
    if (!sized_struct_read(options, sizeof *options, given, "PARITY_COMPARE_OPTIONS", error))
        return false;
    if (options->threads < 0)
        return fail(error, PARITY_BAD_ARGUMENT, ".threads is %d; give 0 to use every CPU",
                    options->threads);
    return read_judging(request, error) && read_evidence(request, error);
}

void request_free(struct request *request)
{
    evidence_free(&request->evidence);
    judging_free(&request->judging);
    for (enum align_kind kind = 0; kind < ALIGN_KINDS; kind++)
        free(request->align_flags[kind].items);
}
