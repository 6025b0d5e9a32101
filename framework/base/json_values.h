/* Jansson's values, in the forms that several of our files use. NULL stands for a failure, and a
 * function that takes over a value takes NULL too. */
#ifndef FRAMEWORK_BASE_JSON_VALUES_H
#define FRAMEWORK_BASE_JSON_VALUES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* False unless the value is an array of at most `most` whole numbers. */
bool json_counts(const json_t *value, uint64_t *counts, int most, int *count);

json_t *json_of_counts(const uint64_t *counts, int count);

/* Takes over the value, and gives its JSON as a string, since safetensors' metadata holds no more.
 */
json_t *json_as_string(json_t *value);

/* Takes over the value. Reals get four digits. Escapes also the characters that could control a
 * terminal or hide in it, and '<', so that the text can stand in HTML. False without memory. */
bool json_print(FILE *stream, json_t *value);

#endif
