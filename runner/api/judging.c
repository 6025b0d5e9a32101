#include "runner/api/judging.h"

#include "framework/base/files.h"
#include "framework/base/hash.h"
#include "framework/hardware/user_facts.h"
#include "framework/policy/document.h"
#include "framework/tensor/dtype.h"

#include <string.h>

/* It is read once, since it may be a pipe. */
static bool add_policy_file(struct judging *judging, const char *path, parity_error *error)
{
    struct text text = {0};
    bool ok = file_read(path, DOCUMENT_MOST_BYTES, &text, error) &&
              policy_add_file_text(judging->policy, path, &text, error);
    judging->hash = hash_string(0, text_string(&text));
    text_free(&text);
    return ok;
}

static bool add_user_fact(struct hardware *hardware, const char *assignment, parity_error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || !equals[1 + strspn(equals + 1, " ")])
        return fail(error, PARITY_BAD_ARGUMENT, "'%s' is not KEY=VALUE, such as build=fast",
                    assignment);
    struct text full = {0};
    text_format(&full, USER_FACT_PREFIX "%s", assignment);
    bool ok = full.failed ? fail_no_memory(error) : hardware_assign(hardware, full.bytes, error);
    text_free(&full);
    return ok;
}

bool judging_create(const struct judging_request *request, struct judging *judging,
                    parity_error *error)
{
    *judging = (struct judging){.policy = policy_create(error),
                                .align_flags = request->align_flags,
                                .strict = request->flags.strict};
    if (!judging->policy)
        return false;
    for (size_t i = 0; i < request->hardware.count; i++)
        if (!hardware_assign(&judging->stated_hardware, request->hardware.items[i], error))
            return fail_within(error, "--hardware: ");
    for (size_t i = 0; i < request->facts.count; i++)
        if (!add_user_fact(&judging->stated_hardware, request->facts.items[i], error))
            return fail_within(error, "--fact: ");
    if (request->policy_path && !add_policy_file(judging, request->policy_path, error))
        return false;
    return policy_add_flags(judging->policy, &request->flags, error) &&
           alignment_add_flags(policy_alignment(judging->policy), request->align_flags, error);
}

void judging_free(struct judging *judging)
{
    policy_free(judging->policy);
    hardware_free(&judging->stated_hardware);
}

bool judging_align_by_flags_alone(struct judging *judging, parity_error *error)
{
    alignment_free(policy_alignment(judging->policy));
    return alignment_add_flags(policy_alignment(judging->policy), judging->align_flags, error);
}

bool judging_expect_evidence(const struct evidence *stated, bool has_reference, bool has_noise,
                             struct policy *policy, parity_error *error)
{
    if (!has_reference && !has_noise)
        return (!stated->compute && !stated->is_perturbed) ||
               fail(error, PARITY_BAD_ARGUMENT,
                    "%s does nothing alone; give --reference or --noise too",
                    stated->compute ? "--compute" : "--perturbed");
    if (stated->compute && dtype_info(stated->compute)->kind != DTYPE_FLOAT)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "--compute takes a real floating-point dtype, such as bf16; not %s",
                    parity_dtype_name(stated->compute));
    return !policy ||
           policy_choose_calibrated(policy, has_reference ? "--reference" : "--noise", error);
}

static bool is_same_path(const char *a, const char *b)
{
    struct stat x, y;
    if (stat(a, &x) != 0 || stat(b, &y) != 0)
        return strings_equal(a, b);
    return x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool start_together(const struct shard *a, const struct shard *b)
{
    return a->storage == b->storage ||
           (a->storage->bytes && a->storage->bytes == b->storage->bytes &&
            a->position == b->position);
}

/* Runs may well share some tensors, such as frozen weights. */
static bool is_same_memory(const struct run *candidate, const struct run *other)
{
    bool shares_some = false;
    for (size_t i = 0; i < candidate->tensors.count; i++) {
        const struct tensor *own = &candidate->tensors.items[i];
        const struct tensor *twin = other->unnamed && other->tensors.count == 1
                                        ? other->tensors.items
                                        : run_find(other, own->name);
        if (!own->tile_count || !tensor_is_array(own))
            continue;
        if (!twin || !twin->tile_count || !start_together(own->shards.items, twin->shards.items))
            return false;
        shares_some = true;
    }
    return shares_some;
}

bool judging_check_evidence(const struct run *candidate, const struct evidence *evidence,
                            parity_error *error)
{
    for (size_t k = 0; k < evidence->count; k++) {
        const struct run *run = evidence->runs[k];
        if (candidate->format && run->format ? is_same_path(candidate->source, run->source)
                                             : is_same_memory(candidate, run))
            return fail(error, PARITY_BAD_ARGUMENT,
                        "the candidate %s cannot be its own evidence; give other runs to "
                        "--reference and --noise",
                        candidate->source);
    }
    return true;
}
