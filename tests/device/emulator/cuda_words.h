/* As much of CUDA C++ as our kernels use, for an ordinary C++ compiler. It offers no atomics on
 * floats, so a kernel of the library that used one would not build. */
#pragma once

#include "tests/device/emulator/emulator.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define __global__
#define __device__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__ inline
#define __launch_bounds__(...)
#define __shared__ __attribute__((section("emulated_shared")))
#define __syncthreads emulated_barrier
#define __shfl_down_sync emulated_shuffle_down

#define COUNT_SLOW_RESULT() emulated_slow_results++
#define NOTE_LOAD(address) (emulated_load_watcher ? emulated_load_watcher(address) : void())

#define threadIdx emulated_position.thread
#define blockIdx emulated_position.block
#define blockDim emulated_position.threads
#define gridDim emulated_position.blocks

inline bool __syncthreads_or(bool vote)
{
    static unsigned votes;
    const unsigned before = votes;
    __syncthreads();
    votes += vote;
    __syncthreads();
    return votes != before;
}

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

inline uint4 __ldg(const uint4 *address)
{
    if (reinterpret_cast<uintptr_t>(address) % 16 != 0)
        abort(); /* a GPU faults */
    NOTE_LOAD(address);
    return *address;
}

#define __ldca __ldg
#define __ldcs __ldg

template <class To, class From> To same_bits(From from)
{
    To to;
    static_assert(sizeof to == sizeof from, "a cast of bits keeps the size");
    memcpy(&to, &from, sizeof to);
    return to;
}

#define __uint_as_float same_bits<float, unsigned>
#define __float_as_uint same_bits<unsigned, float>
#define __longlong_as_double same_bits<double, long long>
#define __double_as_longlong same_bits<long long, double>
#define __ushort_as_half(bits) (bits)

inline float __half2float(unsigned short bits)
{
    const int field = bits >> 10 & 31, fraction = bits & 1023;
    const float magnitude = field == 31  ? (fraction ? NAN : INFINITY)
                            : field == 0 ? ldexpf(float(fraction), -24)
                                         : ldexpf(float(fraction + 1024), field - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

/* The bits of the nearest number in a format of 16 bits. Takes no NaN. */
template <int FRACTION> unsigned short round_to_16_bits(double value)
{
    const int lowest = 2 - (1 << (14 - FRACTION));
    const double infinity = 0x7fff >> FRACTION << FRACTION;
    const double size = fmin(fabs(value), 0x1p200);
    const int exponent = ilogb(fmax(size, ldexp(1, lowest)));
    const double bits =
        ldexp(exponent - lowest, FRACTION) + nearbyint(ldexp(size, FRACTION - exponent));
    return (unsigned short)(fmin(bits, infinity) + (signbit(value) ? 0x8000 : 0));
}

#define __double2half round_to_16_bits<10>
#define __double2bfloat16 round_to_16_bits<7>
#define __half_as_ushort(bits) (bits)
#define __bfloat16_as_ushort(bits) (bits)

inline int __clz(int word)
{
    return word ? __builtin_clz(unsigned(word)) : 32;
}

#define __popc __builtin_popcount

inline unsigned __usad(unsigned x, unsigned y, unsigned z)
{
    return (x > y ? x - y : y - x) + z;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift)
{
    return unsigned((uint64_t(high) << 32 | low) << shift % 32 >> 32);
}

/* Volatile keeps the operation between the two changes of mode. */
inline double fma_rounded(int mode, double x, double y, double z)
{
    volatile double held = x;
    fesetround(mode);
    held = fma(held, y, z);
    fesetround(FE_TONEAREST);
    return held;
}

inline double sqrt_rounded(int mode, double x)
{
    volatile double held = x;
    fesetround(mode);
    held = sqrt(held);
    fesetround(FE_TONEAREST);
    return held;
}

#define __dsqrt_rd(x) sqrt_rounded(FE_DOWNWARD, x)
#define __dsqrt_ru(x) sqrt_rounded(FE_UPWARD, x)
#define __fma_rn fma
#define __fma_rd(x, y, z) fma_rounded(FE_DOWNWARD, x, y, z)
#define __fma_ru(x, y, z) fma_rounded(FE_UPWARD, x, y, z)
#define __dadd_rd(x, y) __fma_rd(x, 1.0, y)
#define __dadd_ru(x, y) __fma_ru(x, 1.0, y)

/* No other thread runs meanwhile. */
template <class Word> Word atomicExch(Word *address, Word value)
{
    const Word old = *address;
    *address = value;
    return old;
}

inline unsigned long long atomicAdd(unsigned long long *address, unsigned long long amount)
{
    return atomicExch(address, *address + amount);
}

inline unsigned atomicAdd(unsigned *address, unsigned amount)
{
    return atomicExch(address, *address + amount);
}

inline unsigned long long atomicOr(unsigned long long *address, unsigned long long bits)
{
    return atomicExch(address, *address | bits);
}

template <class Word> Word atomicMax(Word *address, Word value)
{
    return atomicExch(address, value > *address ? value : *address);
}
