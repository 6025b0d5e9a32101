/* Feeds any bytes to a parser, and uses what comes out as the product would. A target aborts when a
 * promise is broken, so that libFuzzer and a plain replay both notice. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "framework/base/text.h"
#include "framework/results/results.h"
#include "framework/tensor/run.h"

/* Whether the parser accepted the input, which is followed by a zero byte. */
typedef bool fuzz_target(const struct text *input);

fuzz_target fuzz_digests, fuzz_files, fuzz_hdf5, fuzz_layout, fuzz_pairs, fuzz_policy, fuzz_results,
    fuzz_views;

/* Exits if there is none of that name. */
fuzz_target *fuzz_start(const char *name);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_abort(const char *condition, const char *file, int line);

/* Checks that a refusal names a cause. Returns false. */
bool fuzz_refused(const parity_error *error);

/* Empties this process's scratch folder and enters it. */
void fuzz_clear_folder(void);

void fuzz_write(const char *path, const char *bytes, size_t size);

/* Writes the files that a bundle holds; see bundle.c. Returns the path to open. */
const char *bundle_unpack(const struct text *bundle, struct arena *arena);

/* Reads its elements, judges it against itself, and frees it. */
void fuzz_use_run(struct run *run);

/* Renders every report, and checks that no text became markup or a control sequence. */
void fuzz_render(const struct results *results);

#endif
