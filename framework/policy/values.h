/* Reads a document's nodes as people type them. Every error has the file and the line. */
#ifndef FRAMEWORK_POLICY_VALUES_H
#define FRAMEWORK_POLICY_VALUES_H

#include "framework/base/array.h"
#include "framework/policy/document.h"

/* Sets values[i] to the map's value for names[i], in any letter case, or to NULL. Refuses any
 * other key, and one that is given twice. A null node is an empty map. `what` names the node in
 * messages, here and below. */
bool node_fields(const struct node *map, const char *what, const char *const *names, size_t count,
                 const struct node **values, parity_error *error);

/* The first value for that key, or NULL, also if the node is no map. */
const struct node *node_find(const struct node *map, const char *key);

/* Refuses the 5 of {a: 1,5}, which to YAML is a key without a value. */
bool node_check_key(const struct node *key, parity_error *error);

/* Never empty or blank. */
bool node_text(const struct node *node, const char *what, const char **text, parity_error *error);

/* One text, or a list of at least one. The items lie in the arena. */
bool node_texts(const struct node *node, const char *what, struct arena *arena,
                struct strings *texts, parity_error *error);

/* Finite and not negative. A count is whole, and at most 2^53. */
bool node_number(const struct node *node, const char *what, bool may_be_percentage, double *value,
                 parity_error *error);
bool node_count(const struct node *node, const char *what, double *value, parity_error *error);

bool node_flag(const struct node *node, const char *what, bool *value, parity_error *error);

/* YYYY-MM-DD, so that dates compare as strings. */
bool node_date(const struct node *node, const char *what, const char **date, parity_error *error);

#endif
