#include "framework/formats/torch/values.h"

#include "framework/base/hash.h"
#include "framework/base/number.h"
#include "framework/formats/numpy/pickled.h"
#include "framework/tensor/element.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NAMED = 16, LONGEST_SHOWN = 60, BYTES_AN_EFFORT = 64 };

struct number {
    parity_dtype dtype; /* PARITY_NO_DTYPE for what is no number */
    unsigned char bytes[PICKLED_SCALAR_BYTES];
};

static struct number number_of(const struct torch_file *file, const struct pickle *value)
{
    struct number number = {.dtype = pickle_is(value, PICKLE_FLOAT)     ? PARITY_F64
                                     : pickle_is(value, PICKLE_INTEGER) ? PARITY_I64
                                     : pickle_is(value, PICKLE_BOOL)    ? PARITY_BOOL
                                                                        : PARITY_NO_DTYPE};
    if (number.dtype) {
        memcpy(number.bytes, &value->integer, sizeof value->integer);
    } else if (strstr(pickle_callee(value), "builtin") &&
               strstr(pickle_callee(value), ".complex") &&
               pickle_is(pickle_argument(value, 0), PICKLE_FLOAT) &&
               pickle_is(pickle_argument(value, 1), PICKLE_FLOAT)) {
        double parts[] = {pickle_argument(value, 0)->real, pickle_argument(value, 1)->real};
        number.dtype = PARITY_C128;
        memcpy(number.bytes, parts, sizeof parts);
    } else {
        number.dtype = pickled_scalar(value, file->pickled, number.bytes);
    }
    return number;
}

/* One pass finds the dtype, and a second fills in the bytes. */
struct packing {
    const struct torch_file *file;
    struct numbers *numbers;
    size_t *effort, filled;
};

static bool is_real(parity_dtype dtype)
{
    return dtype && dtype_info(dtype)->kind != DTYPE_COMPLEX;
}

/* A mixture, as of 0 and 0.5, is held in f64 if that loses nothing. */
static bool take_number(struct packing *packing, struct number number)
{
    struct numbers *numbers = packing->numbers;
    if (!numbers->dtype)
        numbers->dtype = number.dtype;
    if (!number.dtype ||
        (number.dtype != numbers->dtype && !(is_real(number.dtype) && is_real(numbers->dtype))))
        return false;
    if (number.dtype != numbers->dtype) {
        double value = element_load(number.bytes, number.dtype, 0);
        if (dtype_info(number.dtype)->kind != DTYPE_FLOAT && (value >= 0x1p53 || value <= -0x1p53))
            return false;
        numbers->dtype = PARITY_F64;
        memcpy(number.bytes, &value, sizeof value);
    }
    size_t size = dtype_info(numbers->dtype)->size;
    if (numbers->bytes)
        memcpy((char *)numbers->bytes + packing->filled++ * size, number.bytes, size);
    return true;
}

static bool is_list(const struct pickle *value)
{
    return pickle_is(value, PICKLE_LIST) || pickle_is(value, PICKLE_TUPLE);
}

static bool pack(struct packing *packing, const struct pickle *value, int dim)
{
    const struct shape *shape = &packing->numbers->shape;
    if (dim == shape->ndim)
        return take_number(packing, number_of(packing->file, value));
    if (!is_list(value) || value->count != shape->dims[dim] || *packing->effort < value->count)
        return false;
    *packing->effort -= value->count;
    for (size_t i = 0; i < value->count; i++)
        if (!pack(packing, value->items[i], dim + 1))
            return false;
    return true;
}

bool numbers_read(const struct torch_file *file, const struct pickle *value, size_t *effort,
                  struct numbers *numbers)
{
    *numbers = (struct numbers){0};
    struct shape *shape = &numbers->shape;
    for (const struct pickle *first = value; is_list(first) && shape->ndim < PARITY_MAX_DIMS;
         first = pickle_item(first, 0))
        shape->dims[shape->ndim++] = first->count;
    if (shape->ndim && (!shape_is_valid(shape) || shape_elements(shape) <= MOST_NAMED))
        return false;
    if (!pack(&(struct packing){file, numbers, effort, 0}, value, 0))
        return false;
    numbers->bytes =
        arena_alloc(&file->run->arena, shape_elements(shape), dtype_info(numbers->dtype)->size);
    return numbers->bytes &&
           pack(&(struct packing){file, numbers, &(size_t){SIZE_MAX}, 0}, value, 0);
}

static void spell_hash(uint64_t size, const char *unit, uint64_t hash, struct text *text)
{
    text_format(text, "%s %s with hash %016" PRIx64, number_grouped(size).text, unit, hash);
}

void numbers_spell(const struct numbers *numbers, struct text *text)
{
    const struct dtype_info *info = dtype_info(numbers->dtype);
    uint64_t count = shape_elements(&numbers->shape);
    if (numbers->shape.ndim || info->kind == DTYPE_COMPLEX)
        spell_hash(count, "numbers", hash_bytes(0, numbers->bytes, count * info->size), text);
    else if (info->kind == DTYPE_BOOL)
        text_append(text, *(const char *)numbers->bytes ? "True" : "False");
    else if (numbers->dtype == PARITY_I64)
        text_format(text, "%" PRId64, *(const int64_t *)numbers->bytes);
    else
        text_append(text, number_exact(element_load(numbers->bytes, numbers->dtype, 0)).text);
}

static bool spell_bytes(struct extent bytes, size_t *effort, struct text *text)
{
    if (bytes.size / BYTES_AN_EFFORT > *effort)
        return false;
    *effort -= bytes.size / BYTES_AN_EFFORT;
    uint64_t hash = 0;
    unsigned char piece[4096];
    for (uint64_t done = 0; done < bytes.size; done += sizeof piece) {
        size_t size = bytes.size - done < sizeof piece ? bytes.size - done : sizeof piece;
        if (!storage_read(bytes.storage, bytes.position + done, size, piece, NULL))
            return false;
        hash = hash_bytes(hash, piece, size);
    }
    spell_hash(bytes.size, "bytes", hash, text);
    return true;
}

bool setting_spell(const struct torch_file *file, const struct pickle *value, size_t *effort,
                   struct text *text)
{
    struct extent bytes;
    if (strcmp(pickle_callee(value), "_codecs.encode") == 0)
        return pickle_string(pickle_argument(value, 0), file->pickled, &bytes) &&
               spell_bytes(bytes, effort, text);
    if (pickle_is(value, PICKLE_NONE))
        text_append(text, "None");
    else if (pickle_is(value, PICKLE_GLOBAL))
        text_format(text, "%.200s", value->text);
    else if (pickle_is(value, PICKLE_TEXT) &&
             strnlen(value->text, LONGEST_SHOWN + 1) <= LONGEST_SHOWN)
        text_format(text, "'%s'", value->text);
    else
        return pickle_string(value, file->pickled, &bytes) && spell_bytes(bytes, effort, text);
    return true;
}

enum { MOST_KEY_DEPTH = 4 };

static bool spell_key(const struct pickle *key, int depth, struct text *text);

static bool spell_parts(const struct pickle *parts, int depth, struct text *text)
{
    bool ok = pickle_item(parts, 0) && depth < MOST_KEY_DEPTH;
    for (size_t i = 0; ok && i < parts->count && text->length < LONGEST_NAME; i++) {
        text_append(text, i ? "." : "");
        ok = spell_key(parts->items[i], depth + 1, text);
    }
    return ok;
}

static bool spell_key(const struct pickle *key, int depth, struct text *text)
{
    if (pickle_is(key, PICKLE_INTEGER) || pickle_is(key, PICKLE_BOOL))
        text_format(text, "%" PRId64, key->integer);
    else if (pickle_is(key, PICKLE_FLOAT))
        text_append(text, number_exact(key->real).text);
    else if (pickle_is(key, PICKLE_TEXT) || pickle_is(key, PICKLE_GLOBAL))
        text_append(text, key->text);
    else if (pickle_is(key, PICKLE_OBJECT))
        return !pickle_part(key, PICKLE_STATE) &&
               spell_parts(pickle_part(key, PICKLE_ARGUMENTS), depth, text);
    else
        return pickle_is(key, PICKLE_TUPLE) && spell_parts(key, depth, text);
    return true;
}

bool key_spell(const struct pickle *key, struct text *text)
{
    return spell_key(key, 0, text);
}

bool numbers_add(struct run *run, const char *name, const struct numbers *numbers,
                 parity_error *error)
{
    if (!run_add_buffer(run, name, numbers->dtype, &numbers->shape, numbers->bytes, error))
        return false;
    run_find(run, name)->kind = TENSOR_NUMBER;
    return true;
}
