#include "framework/device/device.h"
#include "framework/digest/queue.h"
#include "framework/digest/record.h"
#include "framework/formats/recording/reuse.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/step_name.h"
#include "runner/api/entry.h"
#include "runner/api/machine.h"
#include "runner/api/view.h"

#include <numparity/recording.h>
#include <stdlib.h>

struct parity_recording {
    struct arena arena;
    struct recording stored;
    struct part_queue queue; /* its recorder is NULL once that has finished */
    int rank;
    int gpu;          /* that held a tensor, or DEVICE_HOST */
    uint32_t buckets; /* 0 to record elements */
    uint64_t clock, step;
    struct hardware hardware;
    parity_error failure; /* the first */
};

/* The path is made absolute, since a trainer may change its working folder. */
static bool start(parity_recording *recording, const char *folder,
                  const parity_recording_options *given, parity_error *error)
{
    parity_recording_options options;
    char path[PATH_MAX];
    if (!sized_struct_read(&options, sizeof options, given, "PARITY_RECORDING_OPTIONS", error))
        return false;
    int ranks = options.ranks ? options.ranks : 1;
    if (options.rank < 0 || options.rank >= ranks || ranks > RECORDING_MOST_RANKS)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "there is no rank %d of %d; ranks count from 0, and there are at most %d",
                    options.rank, ranks, RECORDING_MOST_RANKS);
    if (options.buckets && !digest_check_buckets(options.buckets, error))
        return false;
    recording->buckets = options.whole     ? 0
                         : options.buckets ? (uint32_t)options.buckets
                                           : DIGEST_USUAL_BUCKETS;
    struct recording *stored = &recording->stored;
    *stored =
        (struct recording){folder, arena_format(&recording->arena, "ranks=%d", ranks), ranks, 0};
    recording->rank = options.rank;
    recording->gpu = DEVICE_HOST;
    recording->queue.hardware = &recording->hardware;
    return (stored->layout || fail_no_memory(error)) &&
           recording_take_folder(stored, options.rank, options.refuses_steps, error) &&
           (realpath(folder, path) ||
            fail_errno(error, PARITY_SYSTEM_ERROR, "cannot resolve it")) &&
           ((stored->folder = arena_string(&recording->arena, path)) || fail_no_memory(error)) &&
           (recording->queue.recorder = recorder_create(stored, options.rank, error));
}

parity_recording *parity_recording_open(const char *folder, const parity_recording_options *options,
                                        parity_error *error)
{
    if (!folder || !*folder) {
        error_set(error, PARITY_BAD_ARGUMENT, "a recording needs the name of a folder");
        return NULL;
    }
    parity_recording *recording = calloc(1, sizeof *recording);
    if ((recording || fail_no_memory(error)) && start(recording, folder, options, error))
        return recording;
    error_prefix(error, "cannot record in %s: ", folder);
    parity_recording_destroy(recording);
    return NULL;
}

static parity_status status_of(const parity_recording *recording, parity_error *error)
{
    if (!recording)
        return refuse(error, PARITY_BAD_ARGUMENT,
                      "the recording is NULL; see why it could not be opened");
    if (recording->failure.status != PARITY_OK && error)
        *error = recording->failure;
    return recording->failure.status;
}

static bool is_usable(parity_recording *recording)
{
    return status_of(recording, NULL) == PARITY_OK &&
           (recording->queue.recorder ||
            fail(&recording->failure, PARITY_BAD_ARGUMENT, "the recording has finished already"));
}

static bool place(struct part *part, const struct viewed *viewed, const size_t *shape,
                  const size_t *offset, parity_error *error)
{
    part->dtype = viewed->dtype;
    part->one_based = viewed->one_based;
    part->shape = viewed->shape;
    for (int d = 0; d < part->shape.ndim; d++) {
        part->count[d] = viewed->shape.dims[d];
        part->offset[d] = offset ? offset[d] : 0;
        uint64_t length = part->shape.dims[d] = shape ? shape[d] : part->count[d];
        if (part->offset[d] > length || part->count[d] > length - part->offset[d])
            return fail(error, PARITY_BAD_ARGUMENT,
                        "in dimension %d, the part does not fit within the whole tensor", d);
    }
    return shape_is_valid(&part->shape) ||
           fail(error, PARITY_BAD_ARGUMENT, "a tensor has at most 2^56 elements");
}

static bool check_number(const struct viewed *viewed, const char *what, parity_error *error)
{
    return (viewed->shape.ndim == 0 && dtype_info(viewed->dtype)->kind == DTYPE_FLOAT) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "%s is a real floating-point number, with no dimensions", what);
}

static bool store_magnitude(parity_recording *recording, const parity_view *view, struct run *owner,
                            parity_error *error)
{
    struct viewed viewed;
    return view_read(view, owner, &viewed, error) && check_number(&viewed, "a magnitude", error) &&
           queue_add_magnitude(&recording->queue, viewed.dtype, &viewed.shard, error);
}

static bool store(parity_recording *recording, struct part *part, const struct viewed *viewed,
                  parity_error *error)
{
    if (viewed->gpu != DEVICE_HOST)
        recording->gpu = viewed->gpu;
    part->buckets = digest_suits(part, recording->buckets) ? recording->buckets : 0;
    return (!part->is_averaged || check_number(viewed, "a mean", error)) &&
           queue_add_part(&recording->queue, part, &viewed->shard, error);
}

static parity_status add(parity_recording *recording, struct part part, const parity_view *view,
                         const size_t *shape, const size_t *offset, const parity_view *magnitude,
                         parity_error *error)
{
    if (!is_usable(recording))
        return status_of(recording, error);
    parity_error *failure = &recording->failure;
    part.name = part.name ? part.name : "";
    part.clock = ++recording->clock;
    part.next_replica = recording->rank;
    struct caller_state caller = caller_state_save();
    struct run *owner = run_create(NULL, failure); /* of the views' storages */
    struct viewed viewed;
    if (!owner || !view_read(view, owner, &viewed, failure) ||
        !place(&part, &viewed, shape, offset, failure) ||
        (part.summation.terms && !store_magnitude(recording, magnitude, owner, failure)) ||
        !store(recording, &part, &viewed, failure))
        error_prefix(failure, "cannot record \"%.200s\": ", part.name);
    run_free(owner);
    caller_state_restore(caller);
    return status_of(recording, error);
}

parity_status parity_recording_add(parity_recording *recording, const char *name,
                                   const parity_view *view, const size_t *shape,
                                   const size_t *offset, parity_error *error)
{
    return add(recording, (struct part){.name = name}, view, shape, offset, NULL, error);
}

parity_status parity_recording_add_change(parity_recording *recording, const char *name,
                                          const parity_view *view, const size_t *shape,
                                          const size_t *offset, const parity_view *magnitude,
                                          parity_error *error)
{
    return add(recording, (struct part){.name = name, .summation.terms = 2}, view, shape, offset,
               magnitude, error);
}

parity_status parity_recording_add_mean(parity_recording *recording, const char *name,
                                        const parity_view *number, parity_error *error)
{
    return add(recording, (struct part){.name = name, .is_averaged = true}, number, NULL, NULL,
               NULL, error);
}

/* By now it is known where the run starts, and which GPU it uses. */
static bool settle_start(parity_recording *recording, uint64_t first, parity_error *error)
{
    return recording_start_at(&recording->stored, recording->rank, first, error) &&
           machine_describe(recording->gpu, &recording->hardware, error) &&
           hardware_format(&recording->hardware, "ranks", error, "%d", recording->stored.ranks);
}

static bool end_step(parity_recording *recording, uint64_t step, parity_error *error)
{
    if (step <= recording->step || step > STEP_LAST)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "steps must rise, so the next is %" PRIu64 " or more, with at most %d digits",
                    recording->step + 1, STEP_MOST_DIGITS);
    bool ok = (recording->step || settle_start(recording, step, error)) &&
              queue_end_step(&recording->queue, step, error);
    recording->step = step;
    return ok;
}

parity_status parity_recording_step(parity_recording *recording, uint64_t step, parity_error *error)
{
    if (is_usable(recording) && !end_step(recording, step, &recording->failure))
        error_prefix(&recording->failure, "cannot record step %" PRIu64 " in %s: ", step,
                     recording->stored.folder);
    return status_of(recording, error);
}

static bool finish(parity_recording *recording, parity_error *error)
{
    if (!recording->step)
        return fail(error, PARITY_BAD_ARGUMENT, "no step was recorded");
    bool ok = queue_flush(&recording->queue, error) &&
              recorder_finish(recording->queue.recorder, &recording->hardware, error) &&
              recording_seal_if_whole(&recording->stored, error);
    recorder_free(recording->queue.recorder);
    recording->queue.recorder = NULL;
    return ok;
}

parity_status parity_recording_finish(parity_recording *recording, parity_error *error)
{
    if (is_usable(recording) && !finish(recording, &recording->failure))
        error_prefix(&recording->failure, "cannot finish %s: ", recording->stored.folder);
    return status_of(recording, error);
}

void parity_recording_destroy(parity_recording *recording)
{
    if (!recording)
        return;
    queue_close(&recording->queue);
    recorder_free(recording->queue.recorder);
    hardware_free(&recording->hardware);
    arena_free(&recording->arena);
    free(recording);
}
