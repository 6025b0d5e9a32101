#include "framework/device/device.h"
#include "framework/formats/formats.h"
#include "runner/api/entry.h"
#include "runner/api/golden_files.h"
#include "runner/api/machine.h"
#include "runner/api/set.h"

/* The writer takes a number's bytes as they lie, which holds for all but some views. */
static void treat_scattered_numbers_as_tensors(struct run *run)
{
    for (size_t i = 0; i < run->tensors.count; i++) {
        struct tensor *tensor = &run->tensors.items[i];
        const struct shard *shard = tensor->shards.items;
        if (tensor->kind == TENSOR_NUMBER && shard &&
            (!shard->storage->bytes || shard->position || !shard_is_dense(tensor, shard)))
            tensor->kind = TENSOR_PLAIN;
    }
}

static bool state_facts(struct hardware *hardware, const char *const *facts, parity_error *error)
{
    for (const char *const *fact = facts; fact && *fact; fact++)
        if (!hardware_assign(hardware, *fact, error))
            return false;
    return true;
}

static bool is_given(const char *path, parity_error *error)
{
    return path || fail(error, PARITY_BAD_ARGUMENT, "the path is NULL");
}

struct saving {
    parity_save_options options;
    struct digest_options digests;
};

static bool read_options(const parity_save_options *given, struct saving *saving,
                         parity_error *error)
{
    parity_save_options *options = &saving->options;
    if (!sized_struct_read(options, sizeof *options, given, "PARITY_SAVE_OPTIONS", error))
        return false;
    if (!options->digests && (options->rank || options->ranks || options->buckets ||
                              (options->masks && *options->masks)))
        return fail(error, PARITY_BAD_ARGUMENT,
                    ".rank, .ranks, .buckets and .masks are for digests; set .digests too");
    saving->digests = (struct digest_options){.buckets = options->buckets,
                                              .author = {options->rank, options->ranks}};
    for (const char *const *mask = options->masks; mask && *mask; mask++)
        if (!masks_parse(&saving->digests.request.masks, *mask, error))
            return false;
    return true;
}

static struct run *run_to_save(const parity_set *set, const char *path,
                               const parity_save_options *given, struct saving *saving,
                               parity_error *error)
{
    struct run *run = is_given(path, error) && read_options(given, saving, error)
                          ? set_borrow_run(set, error)
                          : NULL;
    if (!run)
        return NULL;
    run->ordered |= saving->options.ordered;
    if (!saving->options.digests)
        treat_scattered_numbers_as_tensors(run);
    return run;
}

parity_status parity_set_save(const parity_set *set, const char *path,
                              const parity_save_options *options, parity_error *error)
{
    parity_error own;
    error = error ? error : &own;
    struct caller_state caller = caller_state_save();
    struct saving saving;
    struct run *run = run_to_save(set, path, options, &saving, error);
    bool ok = run && state_facts(&run->hardware, saving.options.hardware, error) &&
              (saving.options.digests ? run_save_digests(run, path, &saving.digests, error)
                                      : run_save(run, path, error));
    run_free(run);
    caller_state_restore(caller);
    return ok ? PARITY_OK : error->status;
}

static bool describe_this_machine(struct hardware *hardware, const char *const *facts,
                                  parity_error *error)
{
    return machine_describe(DEVICE_HOST, hardware, error) && state_facts(hardware, facts, error);
}

static char *copy_for_caller(const char *text, parity_error *error)
{
    return or_no_memory(text ? strdup(text) : NULL, error);
}

char *parity_golden_path(const char *folder, const char *const *hardware, parity_error *error)
{
    struct caller_state caller = caller_state_save();
    struct arena arena = {0};
    struct hardware machine = {0};
    char *path = is_given(folder, error) && describe_this_machine(&machine, hardware, error)
                     ? copy_for_caller(golden_path(folder, &machine, &arena), error)
                     : NULL;
    hardware_free(&machine);
    arena_free(&arena);
    caller_state_restore(caller);
    return path;
}

static bool is_of_whole_run(const parity_save_options *options, parity_error *error)
{
    return options->ranks <= 1 ||
           fail(error, PARITY_BAD_ARGUMENT,
                "a stored baseline is one file of the whole run; leave out .rank and .ranks");
}

char *parity_golden_update(const char *folder, const parity_set *set,
                           const parity_save_options *options, parity_error *error)
{
    parity_error own;
    error = error ? error : &own;
    struct caller_state caller = caller_state_save();
    struct arena arena = {0};
    struct saving saving;
    struct run *run = run_to_save(set, folder, options, &saving, error);
    bool ok = run && is_of_whole_run(&saving.options, error) &&
              describe_this_machine(&run->hardware, saving.options.hardware, error);
    const struct digest_options *digests = ok && saving.options.digests ? &saving.digests : NULL;
    const char *changes = ok ? golden_store(folder, run, digests, &arena, error) : NULL;
    char *sentence = changes ? copy_for_caller(changes, error) : NULL;
    arena_free(&arena);
    run_free(run);
    caller_state_restore(caller);
    return sentence;
}
