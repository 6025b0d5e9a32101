#include "framework/formats/trainers/deepspeed.h"

#include "framework/formats/folder/parts.h"
#include "framework/formats/torch/values.h"
#include "framework/formats/torch/walk.h"
#include "framework/formats/trainers/zero.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char RANK[] = "zero_pp_rank_", OPTIMIZER[] = "_mp_rank_00_optim_states.pt",
                  MODEL[] = "_mp_rank_00_model_states.pt";

/* What was read by parameter, or only says how the buffers are cut. */
static const char *const consumed[] = {"param_shapes",
                                       "frozen_param_shapes",
                                       "frozen_param_fragments",
                                       "fp32_flat_groups",
                                       "single_partition_of_fp32_groups",
                                       "base_optimizer_state",
                                       "optimizer_state_dict",
                                       "param_slice_mappings",
                                       "group_paddings",
                                       "param_alignment_paddings",
                                       "partition_count",
                                       "ds_zero_partition_groups",
                                       "buffer_names",
                                       "params",
                                       NULL};

static const char *const settings[] = {"ds_config",
                                       "dp_world_size",
                                       "mp_world_size",
                                       "zero_stage",
                                       "checkpoint_parallel_dimensions",
                                       "universal_checkpoint_info",
                                       NULL};

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(key, *keys) != 0)
        keys++;
    return *keys != NULL;
}

static const struct pickle *as_dict(const struct pickle *value)
{
    static const struct pickle empty = {.kind = PICKLE_DICT};
    const struct pickle *dict =
        pickle_is(value, PICKLE_OBJECT) ? pickle_part(value, PICKLE_ENTRIES) : value;
    return pickle_is(dict, PICKLE_DICT) ? dict : &empty;
}

static bool walk_rest(const struct zero_rank *rank, const struct pickle *dict, const char *prefix,
                      parity_error *error)
{
    bool ok = true;
    dict = as_dict(dict);
    for (size_t i = 0; ok && i < dict->count; i += 2) {
        struct text name = {0};
        text_append(&name, prefix);
        if (!key_spell(dict->items[i], &name))
            text_format(&name, "%zu", i / 2);
        const char *key = pickle_text(dict->items[i]);
        ok = is_among(key, consumed) ||
             pickle_walk(rank->file, dict->items[i + 1], text_string(&name),
                         is_among(key, settings) ? WALK_SETTINGS : WALK_RESULTS, rank->remarks,
                         error);
        ok = ok && (!name.failed || fail_no_memory(error));
        text_free(&name);
    }
    return ok;
}

static bool read_shape(const struct pickle *value, struct shape *shape, parity_error *error)
{
    return (pickle_shape(value, shape) && shape_is_valid(shape)) ||
           fail(error, PARITY_BAD_FILE, "its list of the parameters' shapes is damaged");
}

static bool list_parameters(struct zero *zero, const struct pickle *groups)
{
    for (; pickle_item(groups, zero->group_count); zero->group_count++) {
        const struct pickle *shapes = as_dict(groups->items[zero->group_count]);
        for (size_t i = 0; i < shapes->count; i += 2) {
            const char *name = arena_string(&zero->run->arena, pickle_text(shapes->items[i]));
            struct zero_parameter *parameter = name ? ARRAY_PUSH(&zero->parameters) : NULL;
            if (!parameter)
                return fail_no_memory(zero->error);
            *parameter =
                (struct zero_parameter){.name = name, .group = zero->group_count, .place = i / 2};
            if (!read_shape(shapes->items[i + 1], &parameter->shape, zero->error))
                return false;
        }
    }
    zero->group_starts = arena_alloc(&zero->run->arena, zero->group_count + 1, sizeof(uint64_t));
    return zero->group_starts || fail_no_memory(zero->error);
}

static bool add_keys(json_t *set, const struct pickle *dict)
{
    bool ok = true;
    for (size_t i = 0; ok && i < dict->count; i += 2)
        ok = json_object_set_new_nocheck(set, pickle_text(dict->items[i]), json_null()) == 0;
    return ok;
}

/* Under stage 3 the module holds a placeholder for each parameter. One whose values are nowhere
 * else stays, so that it is reported. */
static bool drop_placeholders(const struct zero_rank *rank, parity_error *error)
{
    const struct pickle *root = rank->file->root, *module = as_dict(pickle_field(root, "module"));
    const struct pickle *groups = pickle_field(root, "param_shapes");
    json_t *saved = json_object();
    bool ok = add_keys(saved, as_dict(pickle_field(root, "frozen_param_shapes"))) &&
              add_keys(saved, as_dict(pickle_field(root, "shared_params")));
    for (size_t i = 0; ok && pickle_item(groups, i); i++)
        ok = add_keys(saved, as_dict(groups->items[i]));
    for (size_t i = 0; ok && i < module->count; i += 2) {
        struct torch_tensor tensor;
        if (json_object_get(saved, pickle_text(module->items[i])) &&
            torch_tensor_describe(rank->file, module->items[i + 1], &tensor, NULL) &&
            tensor.kind == TORCH_DENSE && !shape_elements(&tensor.shape))
            module->items[i + 1] = NULL;
    }
    json_decref(saved);
    return ok || fail_no_memory(error);
}

static bool add_frozen_shares(struct zero *zero, const struct zero_rank *rank)
{
    const struct pickle *root = rank->file->root;
    const struct pickle *shapes = as_dict(pickle_field(root, "frozen_param_shapes"));
    const struct pickle *shares = as_dict(pickle_field(root, "frozen_param_fragments"));
    bool ok = true;
    for (size_t i = 0; ok && i < shapes->count; i += 2) {
        char name[LONGEST_NAME];
        struct shape shape;
        const char *key = pickle_text(shapes->items[i]);
        (void)snprintf(name, sizeof name, "module.%s", key);
        bool in_step = i < shares->count && strcmp(key, pickle_text(shares->items[i])) == 0;
        ok = read_shape(shapes->items[i + 1], &shape, zero->error) &&
             zero_add_share(zero, rank, name, &shape, in_step ? shares->items[i + 1] : NULL);
    }
    return ok;
}

static bool check_ranks(const struct zero *zero, const struct pickle *counts)
{
    uint64_t count = 0;
    bool ok = pickle_item(counts, 0) || (pickle_count(counts, &count) && count == zero->ranks);
    for (size_t i = 0; ok && pickle_item(counts, i); i++)
        ok = pickle_count(counts->items[i], &count) && count == zero->ranks;
    return ok || fail(zero->error, PARITY_BAD_FILE,
                      "it was saved by %" PRIu64
                      " ranks, but the folder has the optimizer files of %" PRIu64
                      "; copy the files of one whole save, or read them as they are with a pattern "
                      "such as '*.pt'",
                      count, zero->ranks);
}

static bool read_model(struct zero *zero, const struct zero_rank *rank, bool is_cut)
{
    const struct pickle *root = rank->file->root;
    return (zero->group_starts || list_parameters(zero, pickle_field(root, "param_shapes"))) &&
           (!is_cut || (check_ranks(zero, pickle_field(root, "dp_world_size")) &&
                        drop_placeholders(rank, zero->error) && add_frozen_shares(zero, rank))) &&
           walk_rest(rank, root, "", zero->error);
}

static bool read_optimizer(struct zero *zero, const struct zero_rank *rank)
{
    const struct pickle *root = rank->file->root,
                        *saved = pickle_field(root, "optimizer_state_dict");
    const struct pickle *wrapped = pickle_field(saved, "base_optimizer_state");
    const struct pickle *groups = pickle_field(
        wrapped ? wrapped : pickle_field(saved, "optimizer_state_dict"), "param_groups");
    bool ok = check_ranks(zero, pickle_field(saved, "partition_count")) &&
              zero_add_rank(zero, rank, saved) && walk_rest(rank, root, "", zero->error) &&
              walk_rest(rank, saved, "optimizer.", zero->error);
    for (size_t i = 0; ok && pickle_item(groups, i); i++) {
        char prefix[64];
        (void)snprintf(prefix, sizeof prefix, "optimizer.param_groups.%zu.", i);
        ok = walk_rest(rank, groups->items[i], prefix, zero->error);
    }
    return ok;
}

enum role { OTHER_FILE, WHOLE_MODEL, CUT_MODEL, OPTIMIZER_SHARE, ROLES };

/* "bf16_zero_pp_rank_3_mp_rank_00_optim_states.pt" */
static enum role role_of(const char *name, long *rank)
{
    *rank = 0;
    if (strcmp(name, MODEL + 1) == 0)
        return WHOLE_MODEL;
    const char *start = strstr(name, RANK);
    if (!start)
        return OTHER_FILE;
    char *tail;
    *rank = strtol(start + strlen(RANK), &tail, 10);
    return strcmp(tail, OPTIMIZER) == 0 ? OPTIMIZER_SHARE
           : strcmp(tail, MODEL) == 0   ? CUT_MODEL
                                        : OTHER_FILE;
}

static bool read_file(struct zero *zero, struct source *source, const char *name, enum role role,
                      int number)
{
    parity_error *error = zero->error;
    struct run *part = run_create(source->path, error);
    if (!part || !parts_keep(zero->run, part, error) || !source_give_file(source, part, error))
        return false;
    struct torch_file file;
    struct remarks remarks = remarks_start();
    struct zero_rank rank = {&file, &remarks, number};
    bool ok = torch_file_open(&file, part, extent_of(source->file), error) &&
              (role == OPTIMIZER_SHARE ? read_optimizer(zero, &rank)
                                       : read_model(zero, &rank, role == CUT_MODEL));
    torch_file_close(&file);
    return remarks_finish(&remarks, ok ? part : NULL, error) &&
           parts_take(zero->run, part, name, number, error);
}

static bool read_files(struct zero *zero, struct folder *folder, enum role role)
{
    bool ok = true;
    long rank, due = 0;
    for (size_t i = 0; ok && i < folder->chosen.count; i++) {
        const char *name = folder->chosen.items[i];
        if (role_of(name, &rank) != role)
            continue;
        if (rank != due++)
            return fail(zero->error, PARITY_BAD_FILE,
                        "a file of rank %ld is missing before %s; copy or download it", due - 1,
                        name);
        struct source source = {0};
        ok = folder_open_listed(folder, name, &source, zero->error) &&
             (read_file(zero, &source, name, role, (int)rank) ||
              fail_within(zero->error, "%s: ", name));
        source_free(&source);
    }
    return ok;
}

/* Stages 1 and 2 have one model file, and stage 3 has one for each rank. */
static bool load_by_parameter(struct run *run, struct folder *folder, const size_t counts[ROLES],
                              parity_error *error)
{
    if (counts[WHOLE_MODEL] + counts[CUT_MODEL] !=
        (counts[WHOLE_MODEL] ? 1 : counts[OPTIMIZER_SHARE]))
        return fail(error, PARITY_BAD_FILE,
                    "it has %zu of DeepSpeed's model files and %zu of its optimizer files, so some "
                    "are missing; copy the files of one whole save",
                    counts[WHOLE_MODEL] + counts[CUT_MODEL], counts[OPTIMIZER_SHARE]);
    struct zero zero = {.run = run, .ranks = counts[OPTIMIZER_SHARE], .error = error};
    run->format = "DeepSpeed ZeRO";
    bool ok = read_files(&zero, folder, counts[WHOLE_MODEL] ? WHOLE_MODEL : CUT_MODEL) &&
              read_files(&zero, folder, OPTIMIZER_SHARE);
    free(zero.parameters.items);
    parts_finish(run);
    /* What several files hold is known to be a replica, and every rank's file is there. */
    for (size_t i = 0; i < run->tensors.count; i++)
        run->tensors.items[i].in_parts = false;
    return ok;
}

bool deepspeed_load_folder(struct run *run, struct folder *folder, parity_error *error)
{
    size_t counts[ROLES] = {0};
    bool is_model_parallel = false;
    for (size_t i = 0; i < folder->chosen.count; i++) {
        enum role role = role_of(folder->chosen.items[i], &(long){0});
        counts[role]++;
        is_model_parallel |=
            role == OTHER_FILE && (string_ends_with(folder->chosen.items[i], "_model_states.pt") ||
                                   string_ends_with(folder->chosen.items[i], "_optim_states.pt"));
    }
    if (!counts[OPTIMIZER_SHARE] || !(counts[WHOLE_MODEL] + counts[CUT_MODEL]))
        return folder_load_parts(run, folder, error);
    if (!is_model_parallel)
        return load_by_parameter(run, folder, counts, error);
    return run_note(run, error,
                    "DeepSpeed's files are read as they are, since the model is split too; to "
                    "compare by parameter, convert them with ds_to_universal.py") &&
           folder_load_parts(run, folder, error);
}
