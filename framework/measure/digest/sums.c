/* The digest of a box of a tensor, on the CPU. */
#include "framework/base/float_bits.h"
#include "framework/measure/digest/box.h"
#include "framework/measure/digest/squares.h"
#include "framework/measure/kernels/kernels.h"
#include "framework/tensor/convert.h"
#include "framework/tensor/digest.h"

enum { BLOCK_BYTES = 4 * DIGEST_HASHED_WORDS };

struct digest_pass {
    const struct statistics_kernels *kernels;
    parity_dtype dtype; /* of a value, so never complex */
    size_t size;        /* likewise */
    size_t parts;       /* values in an element */
    uint32_t width;
    uint32_t word_weights[DIGEST_HASHED_WORDS];
    struct digested_box box;
    struct digest *total;
};

/* Consecutive values of the whole tensor, from `index` on. Masked ones are zeros. */
struct digested_values {
    const char *stored;
    uint64_t index;
    size_t count;
    const unsigned char *presence; /* as in struct stretch: for each element, or NULL */
};

/* The digest follows, without its norm, and with ROW_OVERHANG more buckets in each row and
 * a copy of the rows. */
struct digest_sums {
    _Alignas(64) double squares[RANGES];
};

static struct digest *digest_of(struct digest_sums *sums)
{
    return (struct digest *)(sums + 1);
}

static size_t digest_sums_size(uint32_t buckets)
{
    return sizeof(struct digest_sums) + digest_size(2 * (uint64_t)rows_copy_start(buckets / 2));
}

static uint64_t hash_of(const struct digest_pass *pass, const char *bytes, uint64_t position,
                        size_t size)
{
    uint64_t hash = 0;
    for (uint64_t end = position + size, step; position < end; position += step, bytes += step) {
        uint64_t word = position / 4, in_block = BLOCK_BYTES - position % BLOCK_BYTES;
        step = (end - position < in_block ? end - position : in_block) / 4 * 4;
        if (position % 4 || !step) {
            step = 1;
            hash += digest_hash_term((unsigned char)*bytes, position);
        } else {
            const uint32_t *weights = pass->word_weights + word % DIGEST_HASHED_WORDS;
            hash +=
                digest_block_weight(word) * pass->kernels->weigh_words(bytes, weights, step / 4);
        }
    }
    return hash;
}

static void mark_seen(struct digest *digest, double value)
{
    uint32_t class = digest_magnitude_class(bits_of(value));
    digest->seen[class / 64] |= UINT64_C(1) << class % 64;
}

static void add_sample(struct digest *digest, double value)
{
    digest->sampled[digest_magnitude_class(bits_of(value))]++;
}

/* Adding +0 leaves one kind of zero. */
static void add_finite(struct digest *digest, double least, double greatest, size_t count)
{
    digest->least = digest->finite && digest->least < least ? digest->least : least + 0;
    digest->greatest =
        digest->finite && digest->greatest > greatest ? digest->greatest : greatest + 0;
    digest->finite += count;
}

static void add_to_sketch(struct digest_sums *sums, const struct digest_pass *pass,
                          const struct piece *piece, const struct piece_extremes *extremes)
{
    double largest = -extremes->least > extremes->greatest ? -extremes->least : extremes->greatest;
    if (largest == 0)
        return;
    mark_seen(digest_of(sums), largest);
    mark_seen(digest_of(sums), extremes->smallest);
    int which = range_of(largest);
    sums->squares[which] +=
        pass->kernels->sketch(piece, digest_of(sums)->sketch, pass->width, range_unit(which));
}

/* False, with nothing added, unless every value is finite. */
static bool add_plain_piece(struct digest_sums *sums, const struct digest_pass *pass,
                            const struct piece *piece)
{
    struct piece_extremes extremes;
    pass->kernels->find_extremes(piece, &extremes);
    if (!isfinite(extremes.least) || !isfinite(extremes.greatest))
        return false;
    add_finite(digest_of(sums), extremes.least, extremes.greatest, piece->count);
    for (size_t i = 0; i < extremes.sampled_count; i++)
        add_sample(digest_of(sums), extremes.sampled[i]);
    add_to_sketch(sums, pass, piece, &extremes);
    return true;
}

static void leave_out(struct digest *digest, bool is_masked, double value, uint64_t index)
{
    if (is_masked) {
        digest->masked++;
        digest->mask_places += digest_draw(DIGEST_STREAM_MASKED, index);
        return;
    }
    ++*(isnan(value) ? &digest->nan : &digest->infinite);
    digest->non_finite_places += digest_draw(isnan(value) ? DIGEST_STREAM_NAN
                                             : value > 0  ? DIGEST_STREAM_PLUS_INFINITY
                                                          : DIGEST_STREAM_MINUS_INFINITY,
                                             index);
}

/* `first` is the piece's among the values. */
static void add_any_piece(struct digest_sums *sums, const struct digest_pass *pass,
                          struct piece piece, const struct digested_values *values, size_t first)
{
    struct digest *digest = digest_of(sums);
    double loaded[LONGEST_PIECE];
    elements_load(loaded, piece.values, piece.dtype, piece.count);
    piece.values = (const char *)loaded;
    piece.dtype = PARITY_F64;
    if (!values->presence && add_plain_piece(sums, pass, &piece))
        return;
    for (uint32_t i = 0; i < piece.count; i++) {
        bool is_masked = values->presence && values->presence[(first + i) / pass->parts];
        if (is_masked || !isfinite(loaded[i])) {
            leave_out(digest, is_masked, loaded[i], values->index + first + i);
            loaded[i] = 0;
            continue;
        }
        add_finite(digest, loaded[i], loaded[i], 1);
        if (digest_is_sampled(&piece.stretch, piece.within + i))
            add_sample(digest, loaded[i]);
    }
    struct piece_extremes extremes;
    pass->kernels->find_extremes(&piece, &extremes);
    add_to_sketch(sums, pass, &piece, &extremes);
}

static void add_values(struct digest_sums *sums, const struct digest_pass *pass,
                       const struct digested_values *values)
{
    parity_dtype dtype = pass->dtype;
    bool is_plain = !values->presence && kernels_read(dtype);
    uint32_t longest = pass->width < LONGEST_PIECE ? pass->width : LONGEST_PIECE;
    struct piece piece = {.dtype = dtype};
    for (size_t first = 0; first < values->count; first += piece.count) {
        uint64_t index = values->index + first;
        uint32_t room = longest - (uint32_t)(index & (longest - 1));
        piece.values = values->stored + first * pass->size;
        piece.count = values->count - first < room ? (uint32_t)(values->count - first) : room;
        piece.stretch = digest_stretch_at(index >> __builtin_ctz(pass->width));
        piece.within = (uint32_t)(index & (pass->width - 1));
        digest_of(sums)->hash +=
            hash_of(pass, piece.values, index * pass->size, piece.count * pass->size);
        if (!is_plain || !add_plain_piece(sums, pass, &piece))
            add_any_piece(sums, pass, piece, values, first);
    }
}

static void add_stretch(const void *context, void *partial, const struct stretch *stretch)
{
    const struct digest_pass *pass = context;
    for (size_t done = 0, count; done < stretch->count; done += count) {
        uint64_t first = stretch->first + done;
        count = least_of(pass->box.adjoining - first % pass->box.adjoining, stretch->count - done);
        struct digested_values values = {
            .stored = stretch->stored[0] + done * pass->parts * pass->size,
            .index = index_in_whole(&pass->box, first) * pass->parts,
            .count = count * pass->parts,
            .presence = stretch->presence ? stretch->presence + done : NULL};
        add_values(partial, pass, &values);
    }
}

static void merge_part(void *context, void *partial)
{
    struct digest_sums *sums = partial;
    struct digest *total = ((struct digest_pass *)context)->total;
    struct digest *digest = digest_of(sums);
    size_t width = total->buckets / 2;
    const double *copy = digest->sketch + rows_copy_start((uint32_t)width);
    for (size_t i = 0; i < 2 * (width + ROW_OVERHANG); i++)
        digest->sketch[i] += copy[i];
    for (size_t row = 0; row < 2; row++) {
        double *buckets = digest->sketch + row * (width + ROW_OVERHANG);
        for (size_t i = 0; i < ROW_OVERHANG; i++)
            buckets[i] += buckets[width + i];
        memmove(digest->sketch + row * width, buckets, width * sizeof *buckets);
    }
    digest->norm = norm_of_ranges(sums->squares);
    digest_add(total, digest);
    memset(sums, 0, digest_sums_size((uint32_t)total->buckets));
}

bool cpu_digest(const struct operands *box, const struct shape *whole, const uint64_t *offset,
                struct digest *digest, parity_error *error)
{
    const struct tensor *tensor = box->items[0].tensor;
    parity_dtype dtype = dtype_info(tensor->dtype)->component;
    struct digest_pass pass = {.kernels = statistics_kernels(),
                               .dtype = dtype,
                               .size = dtype_info(dtype)->size,
                               .parts = values_per_element(tensor),
                               .width = (uint32_t)digest->buckets / 2,
                               .box = digested_box_of(&tensor->shape, whole, offset),
                               .total = digest};
    for (size_t word = 0; word < DIGEST_HASHED_WORDS; word++)
        pass.word_weights[word] = digest_word_weight(word);
    digest_clear(digest);
    size_t size = digest_sums_size((uint32_t)digest->buckets);
    return engine_run(box, &(struct statistic){&pass, size, add_stretch, merge_part, NULL}, error);
}
