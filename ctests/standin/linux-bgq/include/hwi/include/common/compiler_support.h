/* Stands in for the Blue Gene/Q driver's compiler_support.h, as V1R2M2 is under Clang. */
#ifndef STANDIN_COMPILER_SUPPORT_H
#define STANDIN_COMPILER_SUPPORT_H

#ifndef __INLINE__
#define __INLINE__ static inline
#endif

#endif
