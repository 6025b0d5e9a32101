/* Which kernels this process runs. The end of a file's name says how it is compiled:
 *
 *   *_simd.c    for the target's vector instructions: AVX2, FMA and F16C on x86-64, NEON on aarch64
 *   *_avx2.c    for AVX2, FMA and F16C, on x86-64 only (where PARITY_HAVE_AVX2 is defined)
 *   *_avx512.c  likewise, with AVX-512 F, DQ, BW and VL
 *
 * A *_simd.c file defines SIMD(name), a header declares it, and callers use ISA_CHOOSE. */
#ifndef FRAMEWORK_BASE_ISA_H
#define FRAMEWORK_BASE_ISA_H

/* For a loop that is written once and compiled for each dtype that it is called with. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Each level includes those before it. A target has either AVX2 or NEON, so they share a level. */
enum isa { ISA_SCALAR, ISA_SIMD, ISA_AVX512, ISA_AVX2 = ISA_SIMD, ISA_NEON = ISA_SIMD };

#if defined(PARITY_HAVE_AVX2)
#define SIMD(name) name##_avx2
#define SIMD_BYTES 32
#elif defined(PARITY_HAVE_NEON)
#define SIMD(name) name##_neon
#define SIMD_BYTES 16
#else
#define SIMD(name) name##_not_built
#endif

/* `vector` where this process runs vector kernels, or else `scalar`. For example,
 * ISA_CHOOSE(&SIMD(kernels), &kernels_scalar). Other targets do not compile `vector`. */
#ifdef SIMD_BYTES
#define ISA_CHOOSE(vector, scalar) (isa_level() >= ISA_SIMD ? (vector) : (scalar))
#else
#define ISA_CHOOSE(vector, scalar) (scalar)
#endif

/* The best level that the CPU has, up to the one that NUMPARITY_ISA names. */
enum isa isa_level(void);

/* For tests and benchmarks. A level that the CPU lacks gives the best that it has. */
void isa_force(enum isa level);

const char *isa_name(enum isa level);

#endif
