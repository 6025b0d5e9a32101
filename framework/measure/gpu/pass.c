#include "framework/measure/gpu/pass.h"

#include "framework/measure/gpu/staging.h"
#include "framework/measure/presence.h"
#include "framework/tensor/tiling.h"

#include <stdlib.h>

static enum route route_of(const struct operand *operand, int gpu)
{
    const struct tensor *tensor = operand->tensor;
    for (size_t tile = 0; tile < tensor->tile_count; tile++)
        if (!operand_memory(operand, tile) || operand_memory(operand, tile)->gpu != gpu)
            return ROUTE_UPLOADED;
    const struct shard *shard = tile_shard(tensor, tensor->tiles, operand->replica);
    bool is_aligned =
        (uintptr_t)(operand_memory(operand, 0)->bytes + shard->position) % WIDE_LOAD == 0;
    return tensor->tile_count == 1 && !shard->stride && is_aligned ? ROUTE_IN_PLACE
                                                                   : ROUTE_GATHERED;
}

/* False if not even one block fits. */
static bool plan_stretches(struct gpu_pass *pass, struct pass_needs needs,
                           struct workspace_needs *room)
{
    for (size_t k = 0; k < pass->sources.count; k++) {
        pass->routes[k] = route_of(&pass->sources.items[k], pass->gpu);
        room->pinned |= pass->routes[k] == ROUTE_UPLOADED;
    }
    uint64_t longest = least_of(needs.longest ? needs.longest : UINT64_MAX, staging_capacity(pass));
    pass->longest = pass->elements <= longest ? pass->elements : longest - longest % BLOCK;
    room->staging = staging_bytes(pass);
    return pass->longest > 0;
}

static void find_masks(struct gpu_pass *pass)
{
    struct operands pair = *pass->operands;
    const struct operand items[] = {pair.items[0], pair.items[pass->candidate]};
    pair.items = items;
    pair.count = 2;
    pass->masks = operands_masks(&pair, pass->stored_masks);
}

/* A pass of several operands ends in a wait anyway, so the host waits for their other streams. */
static bool wait_for_producers(struct gpu_pass *pass)
{
    for (size_t k = 0; k < pass->sources.count; k++) {
        const struct operand *operand = &pass->sources.items[k];
        for (size_t i = 0; pass->routes[k] != ROUTE_UPLOADED && i < operand->tensor->tile_count;
             i++) {
            struct CUstream_st *stream = operand_memory(operand, i)->stream;
            if (!stream)
                return device_wait(&pass->error);
            if (stream != pass->stream && !device_wait_for(stream, &pass->error))
                return false;
        }
    }
    return true;
}

bool gpu_pass_begin(struct gpu_pass *pass, const struct operands *operands, struct pass_needs needs)
{
    uint64_t elements = shape_elements(&operands->items[0].tensor->shape);
    struct gpu_sources sources;
    if (!gpu_sources_find(operands, &sources))
        return false;
    *pass = (struct gpu_pass){
        .stretch = {.first = needs.first, .operands = (unsigned)operands->count},
        .operands = operands,
        .sources = sources,
        .candidate = operands->count == 2 ? 1 : needs.candidate,
        .elements = operands->limit && operands->limit < elements ? operands->limit : elements,
        .gpu = sources.leading->gpu,
        .stream = sources.leading->stream};
    find_masks(pass);
    struct workspace_needs room = {.scratch = needs.scratch};
    if (!plan_stretches(pass, needs, &room) || !gpu_enter(pass->gpu, &pass->previous_gpu, NULL))
        return false;
    if (!workspace_take(pass->gpu, pass->stream, room, &pass->workspace)) {
        gpu_leave(pass->gpu, pass->previous_gpu, NULL);
        return false;
    }
    pass->caller = float_env_enter();
    pass->failed = !wait_for_producers(pass);
    return true;
}

bool gpu_pass_next(struct gpu_pass *pass)
{
    struct gpu_stretch *stretch = &pass->stretch;
    stretch->first += stretch->count;
    if (stretch->count && !pass->failed)
        pass->failed = !engine_report(pass->operands, stretch->first, pass->elements, &pass->error);
    uint64_t left = pass->elements - stretch->first;
    stretch->count = (unsigned)(left < pass->longest ? left : pass->longest);
    if (stretch->count && !pass->failed)
        staging_prepare(pass);
    return stretch->count && !pass->failed;
}

void *gpu_pass_allocate(struct gpu_pass *pass, size_t bytes)
{
    void *memory = pass->failed ? NULL : malloc(bytes);
    if (!memory && !pass->failed)
        error_set_no_memory(&pass->error);
    pass->failed = !memory;
    return memory;
}

bool gpu_pass_end(struct gpu_pass *pass, parity_error *error)
{
    if (pass->failed)
        device_wait_for(pass->stream, NULL); /* otherwise a fetch has waited, or there is a mark */
    workspace_return(pass->gpu);
    float_env_leave(pass->caller);
    bool ok = gpu_leave(pass->gpu, pass->previous_gpu, pass->failed ? NULL : &pass->error) &&
              !pass->failed;
    if (!ok && error)
        *error = pass->error;
    return ok;
}

bool gpu_pass_leave(struct gpu_pass *pass, struct device_mark **mark, parity_error *error)
{
    pass->failed = pass->failed || !device_set_mark(mark, pass->stream, &pass->error) ||
                   !workspace_mark(pass->gpu, pass->stream, &pass->error);
    return gpu_pass_end(pass, error);
}
