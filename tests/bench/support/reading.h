/* The fastest ways we know to bring every byte of two cached files into the CPU, in bounded
 * memory. `paths` is an array of two; the files have one size, a multiple of 64 bytes. */
#ifndef TESTS_BENCH_SUPPORT_READING_H
#define TESTS_BENCH_SUPPORT_READING_H

void read_both_mapped(void *paths);
void read_both_copied(void *paths);

#endif
