/* The lesser and the greater of two figures. */
#ifndef COMMON_BOUNDS_H
#define COMMON_BOUNDS_H

static inline long long lesser(long long one, long long other)
{
    return one < other ? one : other;
}

static inline long long greater(long long one, long long other)
{
    return one > other ? one : other;
}

static inline long long positive(long long figure)
{
    return greater(figure, 0);
}

#endif
