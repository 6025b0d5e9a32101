#include "framework/formats/summation.h"

#include "framework/base/number.h"

/* One for each rank. */
enum { MOST_TERMS = 1 << 16 };

/* The magnitude is a string, since Jansson writes reals by the locale. */
bool summation_write(const struct summation *sum, json_t *described)
{
    return !sum->terms ||
           json_object_set_new(described, "sum",
                               json_pack("{s:I, s:s}", "terms", (json_int_t)sum->terms, "magnitude",
                                         number_exact(sum->magnitude).text)) == 0;
}

bool summation_read(const json_t *described, struct summation *sum)
{
    json_t *stored = json_object_get(described, "sum");
    json_int_t terms = 0;
    const char *magnitude = "0";
    if (stored && json_unpack(stored, "{s:I, s:s}", "terms", &terms, "magnitude", &magnitude))
        return false;
    sum->terms = (uint64_t)terms;
    return terms >= 0 && terms <= MOST_TERMS && number_parse(magnitude, &sum->magnitude) &&
           sum->magnitude >= 0;
}
