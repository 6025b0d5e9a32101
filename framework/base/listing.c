#include "framework/base/listing.h"

#include "framework/base/number.h"

void listing_add(struct listing *listing, const char *format, ...)
{
    if (listing->count++ >= listing->most)
        return;
    if (listing->count > 1)
        text_append(&listing->text, ", ");
    TEXT_FORMAT_ARGUMENTS(&listing->text, format);
}

const char *listing_finish(struct listing *listing)
{
    if (listing->count > listing->most)
        text_format(&listing->text, " and %s more",
                    number_grouped(listing->count - listing->most).text);
    return text_string(&listing->text);
}
