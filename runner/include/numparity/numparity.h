/* All that a suite needs. Link with `pkg-config --libs numparity-main`, which brings main(). */
#ifndef NUMPARITY_NUMPARITY_H
#define NUMPARITY_NUMPARITY_H

#include <numparity/close.h>
#include <numparity/collectives.h>
#include <numparity/compare.h>
#include <numparity/cuda.h>
#include <numparity/dtype.h>
#include <numparity/nccl.h>
#include <numparity/recording.h>
#include <numparity/reduce.h>
#include <numparity/run.h>
#include <numparity/status.h>
#include <numparity/suite.h>

#endif
